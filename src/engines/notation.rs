//! The bracketed lines that RTK and its filters write. `docs/engines.md` has the table of all notations.

use std::fmt::Display;

const NOTE_START: &str = "[… ";

/// The note that stands where `what` was cut.
pub fn note(what: impl Display) -> String {
    format!("{NOTE_START}{what}]")
}

pub fn is_note(line: &str) -> bool {
    line.trim_ascii_start().starts_with(NOTE_START)
}

/// If `line` is a [`repeat`], how many of the lines above it is about.
pub fn lines_repeated(line: &str) -> Option<usize> {
    let (subject, rest) = line.trim_ascii_end().strip_prefix('[')?.split_once(" above: ")?;
    rest.strip_suffix(']')?.trim_end_matches('s').strip_suffix(" more time")?;
    if subject == "line" { Some(1) } else { subject.strip_suffix(" lines")?.parse().ok() }
}

/// If `line` is a heading that says how to read what follows, how many lines it takes: a table's title goes with its header.
pub fn heading_lines(line: &str) -> Option<usize> {
    let words = line.trim_ascii_end().strip_prefix('[')?.strip_suffix(']')?;
    let is_shared = words.starts_with("each ") && words.contains(" below ");
    if words.ends_with("as a table") { Some(2) } else { is_shared.then_some(1) }
}
