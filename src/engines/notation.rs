//! The bracketed lines that RTK and its filters write. `docs/engines.md` has the table of all notations.

use std::fmt::Display;

const NOTE_START: &str = "[… ";

/// The note that stands where `what` was cut.
pub fn note(what: impl Display) -> String {
    format!("{NOTE_START}{what}]")
}

/// The note for what was cut in too many places to mark each.
pub fn whole_output_note(what: impl Display) -> String {
    note(format_args!("left out in places above: {what}"))
}

pub fn is_note(line: &str) -> bool {
    line.trim_ascii_start().starts_with(NOTE_START)
}

/// Follows `lines` lines that came `again` more times.
pub fn repeat(lines: usize, again: usize) -> String {
    let subject = if lines == 1 { "line".to_owned() } else { format!("{lines} lines") };
    format!("[{subject} above: {again} more time{}]", if again == 1 { "" } else { "s" })
}

/// If `line` is a [`repeat`], how many of the lines above it is about.
pub fn lines_repeated(line: &str) -> Option<usize> {
    let (subject, rest) = line.trim_ascii_end().strip_prefix('[')?.split_once(" above: ")?;
    rest.strip_suffix(']')?.trim_end_matches('s').strip_suffix(" more time")?;
    if subject == "line" { Some(1) } else { subject.strip_suffix(" lines")?.parse().ok() }
}

/// The heading of lines that are shown without the `start` and the `end` that they share. Either may be empty.
pub fn shared_ends(lines: usize, start: &str, end: &str) -> String {
    let shared = match (start, end) {
        (_, "") => format!("start with \"{start}\""),
        ("", _) => format!("end with \"{end}\""),
        _ => format!("start with \"{start}\" and end with \"{end}\""),
    };
    format!("[the {lines} indented lines below each {shared}]")
}

/// The heading of search hits whose files are named without the directory that they share.
pub fn shared_directory(directory: &str) -> String {
    format!("[each file name below starts with \"{directory}\"]")
}

/// The title of a table of `count` records, under one that is shown as it was printed.
pub fn more_like(count: usize, unit: &str) -> String {
    format!("[reformatted as a table: {count} more like the {unit} above]")
}

/// If `line` is a heading that says how to read what follows, how many lines it takes: a table's title goes with its header.
pub fn heading_lines(line: &str) -> Option<usize> {
    let words = line.trim_ascii_end().strip_prefix('[')?.strip_suffix(']')?;
    let is_shared = words.starts_with("each ") && words.contains(" below ");
    if words.ends_with("as a table") { Some(2) } else { is_shared.then_some(1) }
}
