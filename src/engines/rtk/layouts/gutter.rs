//! Removes the padding before line numbers that a tool added.

use crate::block::{Block, Kind};
use crate::document::{Edit, Line, Part, Violation};
use crate::text::{runs, split_gutter};

/// The number of a line that starts as `cat -n` or a read tool starts one.
fn number(line: &Line<'_>) -> Option<u64> {
    split_gutter(line.text)?.0.trim_ascii_start().parse().ok()
}

/// Removes it, unless some of the numbers may be a file's own text.
pub fn trim(part: &mut Part<'_>, block: &Block) -> Result<(), Violation> {
    let most_listings = block.origin.producer().numbered_listings(&block.body);
    if most_listings == 0 || !matches!(block.kind, Kind::Source | Kind::Diff | Kind::Search | Kind::Log) {
        return Ok(());
    }
    let lines = part.lines();
    let numbers: Vec<_> = lines.iter().map(number).collect();
    let follows = |a: Option<u64>, b: Option<u64>| a.is_some() && a == b.and_then(|b| b.checked_sub(1));
    let (mut previous, mut listings) = (None, 0);
    let is_padded = |at: usize| {
        let (current, next) = (numbers[at], numbers.get(at + 1).copied().flatten());
        // Only a number that counts on from a neighbour's is a line number.
        let is_padded = lines[at].text.starts_with(' ') && (follows(previous, current) || follows(current, next));
        listings += usize::from(is_padded && (listings == 0 || current <= previous));
        previous = current.or(previous);
        is_padded
    };
    let edits: Vec<_> = runs(lines.len(), is_padded).map(Edit::trim_gutter).collect();
    if listings <= most_listings { part.apply("gutter", edits) } else { Ok(()) }
}
