//! The source excerpts that compilers, linters and test runners print around a fault.

use std::ops::Range;

use super::Limits;
use super::sheet::{Edit, Line, Role, noted, runs};
use crate::text::split_number;

const BARS: [char; 3] = ['|', '│', '┃'];

#[derive(Clone, Copy, PartialEq)]
enum Row<'a> {
    /// `12 | source`, and whether a `>` points at it.
    Source { pointed: bool },
    /// `   | ^^^ label`, without its bar.
    Marks(&'a str),
}

fn row<'a>(line: &'a Line<'_>) -> Option<Row<'a>> {
    let text = line.text.trim_ascii();
    if let Some(marks) = text.strip_prefix(BARS) {
        let row = if step_of_a_path(text).is_some() { Row::Source { pointed: true } } else { Row::Marks(marks) };
        return (line.indent() > 0).then_some(row);
    }
    let (_, rest) = split_number(text.trim_start_matches('>'))?;
    rest.strip_prefix(' ')?.starts_with(BARS).then_some(Row::Source { pointed: text.starts_with('>') })
}

/// `12 | source` behind the further bar with which an analyser draws a path through a program.
fn step_of_a_path(text: &str) -> Option<&str> {
    let step = text.strip_prefix("|  ").filter(|step| !step.ends_with('|'))?.trim_ascii_start();
    split_number(step)?.1.starts_with(" |").then_some(step)
}

/// Only an underline tells an excerpt from a table whose first column is a number.
fn excerpts<'a>(lines: &'a [Line<'_>]) -> impl Iterator<Item = (Range<usize>, Vec<Row<'a>>)> {
    runs(lines.len(), |index| row(&lines[index]).is_some()).filter_map(|run| {
        let rows: Vec<_> = lines[run.clone()].iter().filter_map(row).collect();
        let has_source = rows.iter().any(|row| matches!(row, Row::Source { .. }));
        (has_source && rows.iter().any(is_underline)).then_some((run, rows))
    })
}

fn is_underline(row: &Row<'_>) -> bool {
    matches!(row, Row::Marks(marks) if marks.trim_start_matches([' ', '|', '_']).starts_with(['^', '~', '-', '+']))
}

/// Leaves out the lines of an excerpt that nothing points at. The line numbers show where.
pub fn context(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (run, rows) in excerpts(lines).filter(|_| limits.context <= 1) {
        // A bar beside the source marks a span of several lines.
        let in_span = |at: usize| {
            let source = lines[run.start + at].text.split_once(BARS).map_or("", |(_, source)| source);
            source.starts_with(" |") || source.starts_with(" /")
        };
        let is_marked = |at: usize| matches!(rows.get(at + 1), Some(Row::Marks(marks)) if !marks.is_empty());
        let is_idle = |at: usize| rows[at] == Row::Source { pointed: false } && !is_marked(at) && !in_span(at);
        edits.extend(runs(rows.len(), is_idle).map(|idle| Edit::remove(run.start + idle.start..run.start + idle.end)));
    }
    noted(edits, lines, "left out: unmarked source lines")
}

/// Drops underlines and empty gutters, and keeps their labels.
pub fn carets(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut excerpts = excerpts(lines).flat_map(|(run, rows)| run.zip(rows)).peekable();
    for (index, line) in lines.iter().enumerate() {
        let text = line.text.trim_ascii();
        let remove = || Edit::remove(index..index + 1);
        edits.push(match excerpts.next_if(|(at, _)| *at == index).map(|(_, row)| row) {
            Some(Row::Source { .. }) => {
                let source = line.text.trim_ascii_start();
                Edit::change(index, step_of_a_path(source).unwrap_or(source).to_owned(), Role::Code)
            }
            Some(Row::Marks(marks)) => {
                label(marks).map_or_else(remove, |label| Edit::change(index, label, Role::Plain))
            }
            // A lone caret may be all that says where the fault is.
            None if line.indent() > 0 && text.len() > 1 && text.bytes().all(|byte| b"^~".contains(&byte)) => remove(),
            None if text.starts_with("^-") => match label(text) {
                Some(label) => Edit::change(index, label, Role::Plain),
                None => continue,
            },
            None => continue,
        });
    }
    edits
}

fn label(marks: &str) -> Option<String> {
    let words = marks.find(|c| !" ^~-+|_".contains(c))?;
    // A label may start with one of the marks, as `->` and `--flag` do.
    Some(marks[marks[..words].rfind(' ').map_or(0, |space| space + 1)..].to_owned())
}
