mod decode;
mod evidence;
mod exact;
mod layouts;
mod logs;
mod pages;
mod reversible;
mod terminal;

use super::{Catalogue, Intensity, Options, Rtk};
use crate::block::{Block, Kind};
use crate::engines::{Loss, Rewrite};
use crate::testing::{assert_shows, edit, lines, name};

fn run(block: &Block, options: Options, catalogue: Catalogue, may_cut: bool) -> Rewrite {
    let rewrite = edit(&Rtk::new(options, catalogue.into()), block, may_cut);
    rewrite.unwrap_or_else(|| Rewrite { text: block.body.to_string(), ..Rewrite::default() })
}

/// What the engine makes of `text` of a given kind, from a program that has no filter.
fn rewrite(text: &str, kind: Kind, intensity: Intensity, may_cut: bool) -> Rewrite {
    let block = match kind {
        Kind::Search => Block::from_shell("grep -rn x", "a.py:1:x"),
        Kind::Diff => Block::from_shell("git diff", "@@ -1 +1 @@"),
        _ => Block::from_shell("./run", ""),
    };
    let options = Options { intensity, ..Options::default() };
    run(&Block { kind, body: text.into(), ..block }, options, Catalogue::empty(), may_cut)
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
