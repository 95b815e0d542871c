//! Decides which lines of a run go, and writes the reference that stands for them.

use std::ops::Range;

use super::lines::{Mark, View};
use super::runs::Run;
use crate::block::Kind;
use crate::engines::trouble::reports_failure;
use crate::text::split_gutter;

/// A line with this much content can be found again in the target.
const RECOGNISABLE: usize = 10;
/// A longer line is more likely a dump of some value.
const LONGEST_FAILURE: usize = 500;

/// The lines that stay whatever is known of them.
pub fn essentials(new: View<'_>, kind: Kind) -> Vec<usize> {
    match kind {
        Kind::Log => verdict(new),
        // The names of the columns.
        Kind::Json | Kind::Table if new.len() > 1 => vec![0],
        _ => Vec::new(),
    }
}

/// The lines of a program's output that say how it ended: its first and last failure, and its last line.
fn verdict(new: View<'_>) -> Vec<usize> {
    // A line that ends in a colon, as a traceback's first does, only leads up to the one that says what failed.
    let says_failure =
        |line: &str| line.len() <= LONGEST_FAILURE && !line.trim_end().ends_with(':') && reports_failure(line);
    let fails = |index: &usize| says_failure(new.content(*index));
    let first = (0..new.len()).find(fails);
    let last = first.and_then(|_| (0..new.len()).rfind(fails));
    let end = (0..new.len()).rfind(|&index| !new.content(index).trim().is_empty());
    [first, last, end].into_iter().flatten().collect()
}

/// The lines of `run` without which those after it would be misread, as hits would under another file's name.
pub fn needed_below(run: &Run, new: View<'_>, kind: Kind) -> Vec<usize> {
    let is_row = |index: usize| new.get(index).is_some_and(|line| line.mark != Mark::None || line.number.is_some());
    let starts = |index: usize, start: &str| !is_row(index) && new.content(index).starts_with(start);
    let last = |test: &dyn Fn(usize) -> bool| run.lines.clone().rfind(|&index| test(index));
    let next = run.lines.end;
    if next == new.len() {
        return Vec::new();
    }
    // Equal search hits share a line, as in `3,9<tab>text`.
    let is_merged_hit = |index: usize| {
        let numbers = new.content(index).split_once('\t').map(|(numbers, _)| numbers);
        numbers.is_some_and(|numbers| numbers.split(',').all(|number| number.parse::<u32>().is_ok()))
    };
    let is_nested =
        |index: usize| is_row(index) || is_merged_hit(index) || new.content(index).starts_with([' ', '\t', ':']);
    let is_heading = |index: usize| !is_nested(index) && !matches!(new.content(index).trim_end(), "" | "--");
    // Other engines write notes in brackets: on the lines below, on the line above, or with `[…` on what they cut.
    let is_note = |index: usize| new.content(index).ends_with(']') && !starts(index, "[…");
    let looks_back =
        |index: usize| is_note(index) && ["above", "[same"].iter().any(|word| new.content(index).contains(word));
    let is_legend = |index: usize| is_note(index) && starts(index, "[") && !looks_back(index);
    let found = match kind {
        Kind::Diff if !starts(next, "diff ") => {
            vec![last(&|index| starts(index, "diff ")), last(&|index| starts(index, "@@")).filter(|_| is_row(next))]
        }
        Kind::Source | Kind::Diff => Vec::new(),
        _ => {
            vec![last(&is_heading).filter(|_| !is_heading(next)), last(&is_legend), looks_back(next).then(|| next - 1)]
        }
    };
    found.into_iter().flatten().collect()
}

/// The parts of `run` between the lines that must stay.
pub fn around(run: &Run, mut staying: Vec<usize>) -> Vec<Run> {
    staying.sort_unstable();
    let mut start = run.lines.start;
    let ends = staying.into_iter().filter(|line| run.lines.contains(line)).chain([run.lines.end]);
    let parts = ends.map(|end| std::mem::replace(&mut start, end + 1)..end);
    parts.filter(|lines| !lines.is_empty()).map(|lines| run.part(lines)).collect()
}

/// A text's lines, without their line numbers.
pub fn printed_lines(text: &str) -> foldhash::HashSet<&str> {
    text.lines().map(unnumbered).collect()
}

/// The lines of `run` that the target does not show just as the tool printed them. With no hash to fall back on, the
/// model is not asked to piece a line together from another layout.
pub fn inexact(run: &Run, new: View<'_>, old: View<'_>, printed: &foldhash::HashSet<&str>) -> Vec<usize> {
    let is_exact = |here: usize, there: usize| {
        let line = unnumbered(new.slice(here..here + 1));
        // A line with no end goes on in the client's wrapper.
        new.slice(here..here + 1).ends_with('\n')
            && printed.contains(line)
            && (line == unnumbered(old.slice(there..there + 1)) || line == old.content(there))
    };
    run.lines
        .clone()
        .zip(run.lines_there())
        .filter(|&(here, there)| !is_exact(here, there))
        .map(|(here, _)| here)
        .collect()
}

fn unnumbered(line: &str) -> &str {
    let line = line.trim_end_matches(['\r', '\n']);
    split_gutter(line).map_or(line, |(_, text)| text)
}

/// `run` without the `before` lines at its start and the `after` lines at its end.
///
/// Where the target has no line numbers, a line stays at the start by which the model can find the place.
pub fn without_context(run: &Run, new: View<'_>, old: View<'_>, before: usize, after: usize) -> Option<Run> {
    let Range { mut start, end } = run.lines;
    let is_located = run.from == 0 || old.numbers(run.lines_there()).is_some();
    let to_landmark = || (start..end).position(|line| new.content(line).trim().len() >= RECOGNISABLE);
    start += if is_located { before } else { before.max(to_landmark()? + 1) };
    let lines = start..end.checked_sub(after)?;
    (!lines.is_empty()).then(|| run.part(lines))
}

/// The reference to `run`. Without a `target`, it has the same one as the reference before.
pub fn write(run: &Run, new: View<'_>, old: View<'_>, target: Option<&str>) -> String {
    let (here, there) = (new.numbers(run.lines.clone()), old.numbers(run.lines_there()));
    let all = |mark: Mark| run.lines.clone().all(|line| new.line(line).mark == mark);
    let sign = [(Mark::Added, "added "), (Mark::Removed, "removed "), (Mark::Kept, "context ")];
    let sign = sign.iter().find(|(mark, _)| all(*mark)).map_or("", |(_, word)| word);
    let what = match (here, run.lines.len()) {
        (Some(numbers), _) => span(numbers),
        (None, 1) => format!("1 {sign}line"),
        (None, count) => format!("{count} {sign}lines"),
    };
    let place = target.map_or_else(|| "there".to_owned(), |target| format!("in {target}"));
    match (there, target) {
        (Some(numbers), _) if there != here => format!("[{what} same as {} {place}]", span(numbers)),
        (None, Some(target)) if run.from == 0 && old.get(run.lines.len()).is_some() => {
            format!("[{what} same as start of {target}]")
        }
        _ => format!("[{what} same as {place}]"),
    }
}

fn span((first, last): (u32, u32)) -> String {
    if first == last { format!("line {first}") } else { format!("lines {first}-{last}") }
}
