//! The repeated lines that stay all the same.

use foldhash::HashSet;

use super::lines::{Mark, View};
use super::runs::Run;
use crate::block::Kind;
use crate::document::failure::reports_failure;
use crate::document::headings;
use crate::engines::notation::{heading_lines, lines_repeated};
use crate::text::split_gutter;

/// A longer line is more likely a dump of some value than a report of a failure.
const LONGEST_FAILURE: usize = 500;

/// The lines that stay whatever is around them, in order: a program's failures and last line, and a table's header.
pub fn essentials(new: View<'_>, kind: Kind) -> Vec<usize> {
    match kind {
        Kind::Log => {
            let last = (0..new.len()).rfind(|&index| !new.content(index).trim().is_empty());
            let fails = |line: &str| line.len() <= LONGEST_FAILURE && reports_failure(line);
            (0..new.len()).filter(|&index| Some(index) == last || fails(new.content(index))).collect()
        }
        Kind::Json | Kind::Table if new.len() > 1 => vec![0],
        _ => Vec::new(),
    }
}

/// The lines of `run` without which the line after it would be misread, as a hit would be under another file's name.
pub fn needed_below(run: &Run, new: View<'_>, kind: Kind) -> Vec<usize> {
    let next = run.lines.end;
    if next == new.len() {
        return Vec::new();
    }
    let starts =
        |index: usize, start: &str| new.line(index).mark == Mark::None && new.content(index).starts_with(start);
    let last = |start: &str| run.lines.clone().rfind(|&index| starts(index, start));
    let hunk = || last("diff ").into_iter().chain(last("@@").filter(|_| !starts(next, "@@")));
    let mut needed: Vec<_> = match kind {
        Kind::Source | Kind::Diff if starts(next, "diff ") => Vec::new(),
        Kind::Diff => hunk().collect(),
        // A compound command may print a diff or search hits beside a file.
        Kind::Source if new.is_row(next) => run.lines.clone().rfind(|&index| !new.is_row(index)).into_iter().collect(),
        Kind::Source => last("diff --git ").into_iter().flat_map(|_| hunk()).collect(),
        Kind::Json => run.lines.clone().filter(|&index| new.content(index).contains("; columns")).collect(),
        _ => headings(run, new),
    };
    let notation = |index: usize| Some(index..index + heading_lines(new.content(index))?);
    needed.extend(run.lines.clone().filter_map(notation).flatten());
    let repeated = lines_repeated(new.content(next)).unwrap_or(0);
    needed.extend(next.saturating_sub(repeated).max(run.lines.start)..next);
    needed
}

/// The lines of `run` that the next line after it stands under.
fn headings(run: &Run, new: View<'_>) -> Vec<usize> {
    let depth =
        |index: usize| if new.is_row(index) { headings::BODY + 1 } else { headings::depth(new.content(index), false) };
    // `--` only parts groups of hits.
    let next = (run.lines.end..new.len()).take(4).find(|&index| !matches!(new.content(index).trim(), "" | "--"));
    let mut inner = next.map_or(0, depth);
    let is_outer = |&index: &usize| {
        let outer = inner;
        inner = inner.min(if new.content(index) == "--" { inner } else { depth(index) });
        inner < outer
    };
    run.lines.clone().rev().filter(is_outer).collect()
}

/// The parts of `run` between the lines that stay.
pub fn around(run: &Run, mut staying: Vec<usize>) -> Vec<Run> {
    staying.sort_unstable();
    let mut start = run.lines.start;
    let ends = staying.into_iter().filter(|line| run.lines.contains(line)).chain([run.lines.end]);
    let parts = ends.map(|end| std::mem::replace(&mut start, end + 1)..end);
    parts.filter(|lines| !lines.is_empty()).map(|lines| run.part(lines)).collect()
}

/// A text's lines, without their line numbers.
pub fn printed_lines(text: &str) -> HashSet<&str> {
    text.lines().map(unnumbered).collect()
}

/// The lines of `run` that the target does not show just as the tool printed them. With no hash to fall back on, the
/// model is not asked to piece a line together from another layout.
pub fn inexact(run: &Run, new: View<'_>, old: View<'_>, printed: &HashSet<&str>) -> Vec<usize> {
    let is_exact = |here: usize, there: usize| {
        let line = unnumbered(new.slice(here..here + 1));
        // A line with no end goes on in the client's wrapper.
        new.slice(here..here + 1).ends_with('\n')
            && printed.contains(line)
            && (line == unnumbered(old.slice(there..there + 1)) || line == old.content(there))
    };
    let pairs = run.lines.clone().zip(run.lines_there());
    pairs.filter(|&(here, there)| !is_exact(here, there)).map(|(here, _)| here).collect()
}

fn unnumbered(line: &str) -> &str {
    let line = line.trim_end_matches(['\r', '\n']);
    split_gutter(line).map_or(line, |(_, text)| text)
}
