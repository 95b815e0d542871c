mod exact;
mod faults;
mod layouts;
mod logs;
mod properties;
mod reading;
mod traces;

use super::{Catalogue, Intensity, Options, Rtk};
use crate::block::{Block, Kind};
use crate::engines::{BlockEngine, Context, Loss, Rewrite};
use crate::testing::assert_shows;

/// What the engine makes of `text` of a given kind, from a program that has no filter.
fn rewrite(text: &str, kind: Kind, intensity: Intensity, may_cut: bool) -> Rewrite {
    let block = Block { kind, ..Block::from_shell("./run", text) };
    let context = Context { block: &block, may_cut, principal: "local" };
    let rewrite = Rtk::new(Options { intensity }, Catalogue::empty().into()).rewrite(text, &context).unwrap();
    rewrite.unwrap_or_else(|| Rewrite { text: text.to_owned(), ..Rewrite::default() })
}

fn shrink(text: &str) -> String {
    rewrite(text, Kind::Log, Intensity::Standard, true).text
}

fn lossless(text: &str, kind: Kind) -> String {
    let rewrite = rewrite(text, kind, Intensity::Standard, false);
    assert_eq!(rewrite.loss, Loss::None);
    rewrite.text
}

/// `count` lines, each made from its number.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// A different word of letters for each number.
fn name(number: usize) -> String {
    format!("{number:03}").bytes().flat_map(|digit| [char::from(digit + 58), 'o']).collect()
}

fn clock(second: usize) -> String {
    format!("2025-03-01 {:02}:{:02}:{:02}", second / 3600 % 24, second / 60 % 60, second % 60)
}
