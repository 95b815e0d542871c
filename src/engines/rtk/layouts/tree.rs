//! Trees drawn with branches. Each entry stays in its column, and spaces take the place of the drawing.

use std::ops::Range;

use crate::document::{Edit, Line, NewLine, Role};
use crate::text::runs;

const FEWEST_LINES: usize = 5;

/// A line's entry, if a branch leads to it.
fn entry(text: &str) -> Option<&str> {
    let fork = text.trim_start_matches([' ', '│', '|', '\u{a0}']);
    let is_ascii_fork = || text[..text.len() - fork.len()].ends_with('|');
    let twig = fork.strip_prefix(['├', '└', '╰', '+', '`', '\\']).or_else(|| is_ascii_fork().then_some(fork))?;
    let entry = twig.strip_prefix(['─', '-'])?.trim_start_matches(['─', '┬', '-']).strip_prefix(' ')?;
    entry.starts_with(|first: char| !first.is_whitespace()).then_some(entry)
}

pub fn indent(lines: &[Line<'_>]) -> Vec<Edit> {
    // A line that only carries the stems on keeps its place too, so the drawing may change around it.
    let branch = |index: usize| {
        let line = &lines[index];
        (line.is_plain() && line.text.trim_ascii_start().starts_with(['│', '|', '├', '└', '╰', '+', '`', '\\']))
            .then(|| entry(line.text))?
    };
    let is_tree = |run: &Range<usize>| {
        // ASCII branches look like a patch's lines, until one of them closes.
        let closes = |line: &Line<'_>| line.text.contains('─') || line.text.contains("`-") || line.text.contains("\\-");
        run.len() >= FEWEST_LINES && lines[run.clone()].iter().any(closes)
    };
    let row = |index: usize| {
        let (text, entry) = (lines[index].text, branch(index)?);
        let indented = " ".repeat(text[..text.len() - entry.len()].chars().count()) + entry;
        Some(Edit::layout(index..index + 1, vec![NewLine::new(indented, Role::Plain)]))
    };
    runs(lines.len(), |index| branch(index).is_some()).filter(is_tree).flatten().filter_map(row).collect()
}
