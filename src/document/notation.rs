//! The wording of a note, on a line of its own or within one, and how to know it in what was sent in earlier turns.

use std::fmt::Display;

const NOTE_START: &str = "[… ";

/// The note that stands where `what` was cut.
pub fn note(what: impl Display) -> String {
    format!("{NOTE_START}{what}]")
}

pub fn is_note(line: &str) -> bool {
    line.trim_ascii_start().starts_with(NOTE_START)
}
