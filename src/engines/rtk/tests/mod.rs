mod decode;
mod exact;
mod layouts;
mod logs;
mod reports;
mod reversible;
mod snapshots;
mod terminal;
mod traces;

use super::{Catalogue, Intensity, Options, Rtk};
use crate::block::{Block, Kind};
use crate::engines::{BlockEngine, Context, Loss, Rewrite};
use crate::testing::{assert_shows, lines, name};

fn run(block: &Block, options: Options, catalogue: Catalogue, may_cut: bool) -> Rewrite {
    let context = Context { block, may_cut, principal: "local" };
    let rewrite = Rtk::new(options, catalogue.into()).rewrite(&block.body, &context).unwrap();
    rewrite.unwrap_or_else(|| Rewrite { text: block.body.to_string(), ..Rewrite::default() })
}

/// What the engine makes of `text` of a given kind, from a program that has no filter.
fn rewrite(text: &str, kind: Kind, intensity: Intensity, may_cut: bool) -> Rewrite {
    let command = if kind == Kind::Search { "grep -rn x" } else { "./run" };
    let options = Options { intensity, ..Options::default() };
    run(&Block { kind, ..Block::from_shell(command, text) }, options, Catalogue::empty(), may_cut)
}

fn shrink(text: &str) -> String {
    rewrite(text, Kind::Log, Intensity::Standard, true).text
}

fn lossless(text: &str, kind: Kind) -> String {
    let rewrite = rewrite(text, kind, Intensity::Standard, false);
    assert_eq!(rewrite.loss, Loss::None);
    rewrite.text
}

/// What the model sees of a command's output, with the built-in filters.
fn after(command: &str, text: &str) -> String {
    run(&Block::from_shell(command, text), Options::default(), Catalogue::builtin(), true).text
}

#[track_caller]
fn assert_unchanged(text: &str) {
    assert_eq!(shrink(text), text);
}

fn clock(second: usize) -> String {
    format!("2025-03-01 {:02}:{:02}:{:02}", second / 3600 % 24, second / 60 % 60, second % 60)
}
