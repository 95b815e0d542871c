//! An engine's way into a document: the lines that one program printed, and the one function that changes them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::apply;
use super::edit::Edit;
use super::lines::Line;
use super::rules::{self, Violation};
use super::text::Document;
use crate::block::Block;
use crate::tokens;

/// Ordinary text has fewer bytes to a token than this. It spares counting what is plainly long.
const MOST_BYTES_A_TOKEN: usize = 16;

/// What one step of a compound command printed, or else a whole document.
pub struct Part<'a> {
    document: &'a mut Document,
    /// Its index in the document's parts. `None` is all of them.
    index: Option<u8>,
    may_cut: bool,
}

impl Document {
    /// All of it, to be edited. `may_cut` says whether the model can retrieve.
    pub fn whole(&mut self, may_cut: bool) -> Part<'_> {
        Part { document: self, index: None, may_cut }
    }

    /// Gives `edit` each part in turn, with its own origin, kind and evidence.
    pub(crate) fn each_part<E>(
        &mut self,
        may_cut: bool,
        mut edit: impl FnMut(&mut Part<'_>, &Arc<Block>) -> Result<(), E>,
    ) -> Result<(), E> {
        let parts = self.parts.clone();
        let mut blocks = (0..).zip(parts.iter()).filter_map(|(index, block)| Some((index, block.as_ref()?)));
        blocks.try_for_each(|(index, block)| edit(&mut Part { document: self, index: Some(index), may_cut }, block))
    }

    /// If the lines in `goes` went, those among them that a line which stays is under, in order. A reference must leave
    /// these, and [`Part::apply`] refuses one that takes the heading of a table, of a file's hits or of a hunk.
    pub fn headings_among(&self, goes: &[bool]) -> Vec<usize> {
        rules::needed_headings(self, goes, true).into_iter().rev().collect()
    }
}

impl Part<'_> {
    /// Its lines among the document's.
    fn range(&self) -> Range<usize> {
        let slots = &self.document.slots;
        let Some(index) = self.index else { return 0..slots.len() };
        slots.partition_point(|slot| slot.part < index)..slots.partition_point(|slot| slot.part <= index)
    }

    /// The document that it is a part of.
    pub fn document(&self) -> &Document {
        self.document
    }

    pub fn len(&self) -> usize {
        self.range().len()
    }

    pub fn is_empty(&self) -> bool {
        self.range().is_empty()
    }

    pub fn lines(&self) -> Vec<Line<'_>> {
        self.document.slots[self.range()].iter().map(|slot| self.document.view(slot)).collect()
    }

    /// The lines of the document that follow it.
    pub fn lines_after(&self) -> impl Iterator<Item = Line<'_>> + Clone {
        self.document.slots[self.range().end..].iter().map(|slot| self.document.view(slot))
    }

    /// Its lines with their line feeds, for an engine that parses them together, as JSON is. Text that no engine has
    /// changed is not copied.
    pub fn text(&self) -> Cow<'_, str> {
        match self.document.rendered.get() {
            Some(text) if self.range().len() == self.document.len() => Cow::Borrowed(text),
            _ => self.document.render(self.range()),
        }
    }

    /// Whether `edits` save at least this many tokens, their notes included.
    pub fn saves(&self, edits: &[Edit], least: usize) -> bool {
        let start = self.range().start;
        let (mut before, mut after) = (String::new(), String::new());
        for edit in edits {
            let edit = Edit { lines: start + edit.lines.start..start + edit.lines.end, change: edit.change.clone() };
            before.push_str(&self.document.render(edit.lines()));
            after.push_str(&apply::preview(self.document, &edit));
        }
        let bytes = before.len().saturating_sub(after.len());
        bytes > least.saturating_mul(MOST_BYTES_A_TOKEN).max(before.len() / 8)
            || bytes > 0 && tokens::count(&before) >= tokens::count(&after) + least
    }

    /// Makes `edits`, which are in order and do not overlap, under the name of a technique.
    ///
    /// # Errors
    /// If they break a [rule](super). The document is then as it was.
    pub fn apply(&mut self, technique: &str, mut edits: Vec<Edit>) -> Result<(), Violation> {
        let Range { start, end } = self.range();
        let mut done = start;
        for Edit { lines, .. } in &mut edits {
            *lines = start + lines.start..start + lines.end;
            if lines.start < done || lines.end < lines.start || lines.end > end {
                return Err(Violation::Range);
            }
            done = lines.end;
        }
        let edits = rules::check(self.document, edits, self.may_cut)?;
        if !edits.is_empty() {
            let last_part = self.document.slots.last().map_or(0, |slot| slot.part);
            apply::apply(self.document, edits, self.index.unwrap_or(last_part));
            self.document.credit(technique);
        }
        Ok(())
    }

    /// Has the block's original stored and the text closed with its marker, for edits that did not ask for that
    /// themselves: a sample that also cuts strings, or references to lines in another layout.
    ///
    /// # Errors
    /// If the model cannot retrieve.
    pub fn keep_original(&mut self) -> Result<(), Violation> {
        self.document.is_cut |= self.may_cut;
        if self.may_cut { Ok(()) } else { Err(Violation::CannotRetrieve) }
    }

    /// Names one more technique that the last edits used.
    pub fn credit(&mut self, technique: &str) {
        self.document.credit(technique);
    }
}
