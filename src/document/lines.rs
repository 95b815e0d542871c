//! One line of a document, as engines see it and as it is held.

use std::ops::Range;

/// What a line is, which decides the edits that may touch it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A program's output, as it printed it.
    Plain,
    /// A line of a file.
    Exact,
    /// A line of a patch's hunk, or the `@@` line above one.
    Hunk,
    /// A line of a file that a search found. What follows its path and number is exact.
    Hit,
    /// The lines below it cannot be read without it: a file's name above its hits, or a table's header.
    Heading,
    /// A line in an engine's layout, such as a table's row.
    Row,
    /// A bracketed line that an engine wrote for the model.
    Note(Note),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Note {
    /// Says what was cut, as in `[… 120 passing tests]`.
    Omitted,
    /// Counts the repeats of the lines above it.
    Repeat,
    /// Says how to read the lines below it, as in `[JSON, reformatted]`.
    Title,
    /// Stands for lines that are visible earlier.
    Reference,
}

impl Role {
    /// Whether the agent may copy the line into an edit, so that it must keep every character.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Exact | Self::Hunk)
    }

    pub fn is_note(self) -> bool {
        matches!(self, Self::Note(_))
    }
}

/// A line as an engine reads it.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// Without its line feed. A carriage return before that is part of it.
    pub text: &'a str,
    pub role: Role,
}

impl Line<'_> {
    pub fn is_plain(&self) -> bool {
        self.role == Role::Plain
    }

    /// Whether it says that something failed. An engine that cuts by a loose rule leaves such a line.
    pub fn reports_failure(&self) -> bool {
        super::failure::reports_failure(self.text)
    }
}

/// A line as a document holds it. There may be millions, so it is small and owns nothing.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slot {
    /// Which of the document's buffers has its text, and where.
    pub buffer: u32,
    pub start: u32,
    pub end: u32,
    /// The lines of the original that it stands for, from 0. The lines of one layout all have the same.
    pub from: (u32, u32),
    /// Its index in the document's parts.
    pub part: u8,
    /// Its place in a structure that is known: it is under the nearest earlier line of a lower depth.
    pub depth: Option<u8>,
    pub role: Role,
}

impl Slot {
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether `next` comes straight after it in one buffer, so that both can be copied at once.
    pub fn adjoins(&self, next: &Self) -> bool {
        self.buffer == next.buffer && self.end + 1 == next.start
    }
}
