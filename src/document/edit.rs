//! What an engine may propose.

use std::fmt::Display;
use std::ops::Range;

use super::classify::PATCH_DEPTHS;
use super::headings::BODY;
use super::lines::{Note, Role};
use super::notation::note;
use crate::ccr::Original;

/// A change to some lines of a [`Part`](super::Part), which are counted from its first.
#[derive(Debug, Clone)]
pub struct Edit {
    pub(super) lines: Range<usize>,
    pub(super) change: Change,
}

#[derive(Debug, Clone)]
pub(super) enum Change {
    Layout(Vec<NewLine>),
    Restyle(String),
    TrimGutter,
    Confirmation(String),
    Repeat { period: usize },
    Reference { note: String, target: usize },
    Omit(String),
    Gap,
    Cut(Vec<NewLine>),
    Sample(Vec<NewLine>, Vec<Original>),
    Summary(String),
}

/// A line that an engine writes, or several with line feeds between them.
#[derive(Debug, Clone)]
pub struct NewLine {
    pub(super) text: String,
    pub(super) role: Role,
    pub(super) depth: Option<u8>,
}

impl NewLine {
    pub fn new(text: impl Into<String>, role: Role) -> Self {
        Self { text: text.into(), role, depth: None }
    }

    /// A line that says what was cut where it stands.
    pub fn omitted(what: impl Display) -> Self {
        Self::new(note(what), Role::Note(Note::Omitted))
    }

    /// The line that opens a file in a patch. Its hunks are under it.
    pub(crate) fn patch_header(text: String) -> Self {
        Self { text, role: Role::Heading, depth: Some(PATCH_DEPTHS[0]) }
    }

    /// Puts it in a structure, in which a line is under the nearest earlier one of a lower level. While it stays, so does
    /// that one. A table has its title at level 0, its header at 1 and its rows at 2.
    pub fn at_level(self, level: u8) -> Self {
        Self { depth: Some(level.saturating_add(BODY as u8)), ..self }
    }
}

impl Edit {
    /// The same in other words, which a reader can undo from what is visible. It needs no marker.
    pub fn layout(lines: Range<usize>, new: Vec<NewLine>) -> Self {
        Self { lines, change: Change::Layout(new) }
    }

    /// The lines without what only a terminal needs. `text` has one line for each, and they keep their roles.
    pub fn restyle(lines: Range<usize>, text: String) -> Self {
        Self { lines, change: Change::Restyle(text) }
    }

    /// Removes the spaces before the number that each line starts with.
    pub fn trim_gutter(lines: Range<usize>) -> Self {
        Self { lines, change: Change::TrimGutter }
    }

    /// Shortens an editor's own confirmation, which is no line of the file although the file's lines may follow it.
    pub(crate) fn confirmation(lines: Range<usize>, text: String) -> Self {
        Self { lines, change: Change::Confirmation(text) }
    }

    /// The lines are one group of `period` lines, over and over. The first group stays, above a count of the others.
    pub fn repeat(lines: Range<usize>, period: usize) -> Self {
        Self { lines, change: Change::Repeat { period } }
    }

    /// The lines are visible in the conversation's entry `target`, and `note` says where.
    pub fn reference(lines: Range<usize>, note: String, target: usize) -> Self {
        Self { lines, change: Change::Reference { note, target } }
    }

    /// Cuts lines that are known to be noise. `[… what]` takes their place.
    pub fn omit(lines: Range<usize>, what: impl Into<String>) -> Self {
        Self { lines, change: Change::Omit(what.into()) }
    }

    /// Cuts lines from a long output, for a note with their line numbers. Exact lines among them stay, and so do the
    /// headings of later lines.
    pub fn gap(lines: Range<usize>) -> Self {
        Self { lines, change: Change::Gap }
    }

    /// Puts `new` in place of the lines, which says less. It holds its own notes, or a [`summary`](Self::summary) follows.
    pub fn cut(lines: Range<usize>, new: Vec<NewLine>) -> Self {
        Self { lines, change: Change::Cut(new) }
    }

    /// Puts `new` in place of the lines. It holds the markers of `originals`, which have all that it leaves out.
    pub fn sample(lines: Range<usize>, new: Vec<NewLine>, originals: Vec<Original>) -> Self {
        Self { lines, change: Change::Sample(new, originals) }
    }

    /// A note before line `at`, for what was cut above it in too many places to mark each.
    pub fn summary(at: usize, what: impl Into<String>) -> Self {
        Self { lines: at..at, change: Change::Summary(what.into()) }
    }

    /// The lines that it replaces.
    pub fn lines(&self) -> Range<usize> {
        self.lines.clone()
    }

    /// Whether it leaves out something that must be retrievable.
    pub fn is_cut(&self) -> bool {
        matches!(self.change, Change::Omit(_) | Change::Gap | Change::Cut(_) | Change::Sample(..) | Change::Summary(_))
    }
}
