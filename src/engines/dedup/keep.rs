//! The repeated lines that stay all the same.

use foldhash::HashSet;

use super::lines::{Mark, View};
use super::runs::Run;
use crate::block::Kind;
use crate::document::failure::reports_failure;
use crate::document::{Document, Line, Note, Role};
use crate::rows::has_a_cut;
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

/// The lines that stand for something left out, by an engine or by the client. What they hide may have changed, so an
/// equal line elsewhere does not say the same.
pub fn cuts(document: &Document) -> impl Iterator<Item = usize> {
    let hides = |line: &Line<'_>| {
        line.role == Role::Note(Note::Omitted) || has_a_cut(line.text) || line.text.ends_with(" truncated] ...")
    };
    document.lines().enumerate().filter(move |(_, line)| hides(line)).map(|(at, _)| at)
}

/// The lines of `runs` that a line outside them is under, in order. `new` is a view of `document`.
pub fn headings<'r>(document: &Document, new: View<'_>, runs: impl Iterator<Item = &'r Run> + Clone) -> Vec<usize> {
    let mut goes = vec![false; document.len()];
    runs.clone().for_each(|run| goes[run.lines.clone()].fill(true));
    let mut headings = document.headings_among(&goes);
    // A search may itself print a file's name above its numbered hits, where no engine has marked it as a heading.
    let is_name = |&line: &usize| !new.is_row(line) && !matches!(new.content(line).trim(), "" | "--");
    let above_rows =
        runs.filter(|run| run.lines.end < document.len() && !goes[run.lines.end] && new.is_row(run.lines.end));
    headings.extend(above_rows.filter_map(|run| run.lines.clone().rfind(is_name)));
    headings.sort_unstable();
    headings
}

/// The parts of `run` between the lines that stay, which are in order.
pub fn around(run: &Run, staying: &[usize]) -> Vec<Run> {
    let mut start = run.lines.start;
    let inside =
        staying[staying.partition_point(|&line| line < start)..].iter().take_while(|&&line| line < run.lines.end);
    let parts = inside.copied().chain([run.lines.end]).map(|end| std::mem::replace(&mut start, end + 1)..end);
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
            && (line == unnumbered(old.slice(there..there + 1))
                || line == old.content(there) && !matches!(old.line(there).mark, Mark::Kept | Mark::Added))
    };
    let pairs = run.lines.clone().zip(run.lines_there());
    pairs.filter(|&(here, there)| !is_exact(here, there)).map(|(here, _)| here).collect()
}

fn unnumbered(line: &str) -> &str {
    let line = line.trim_end_matches(['\r', '\n']);
    split_gutter(line).map_or(line, |(_, text)| text)
}
