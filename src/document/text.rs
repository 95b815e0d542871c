//! The document itself: its lines, the buffers that hold their text, and what has been done to it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytestring::ByteString;

use super::classify;
use super::lines::{Line, Slot};
use crate::block::{Block, Kind, part_of};
use crate::ccr::Original;
use crate::text::shared;

/// A block's body, as the stages so far have left it. A clone copies no text and no lines.
#[derive(Debug, Clone)]
pub struct Document {
    block: Arc<Block>,
    /// The output of each step of a compound command, or else the one block. `None` is a heading that was echoed.
    pub(super) parts: Arc<[Option<Arc<Block>>]>,
    /// The text that was split, and then the text that each set of edits wrote.
    pub(super) buffers: Vec<ByteString>,
    pub(super) slots: Arc<Vec<Slot>>,
    pub(super) ends_in_newline: bool,
    /// Whether [`Slot::from`] numbers the lines of the text that a marker retrieves.
    pub(super) has_line_numbers: bool,
    pub(super) rendered: OnceLock<ByteString>,
    pub(super) is_cut: bool,
    pub(super) samples: Vec<Original>,
    pub(super) targets: Vec<usize>,
    pub(super) techniques: Vec<String>,
}

impl Document {
    /// Splits a block into its parts and lines.
    pub fn new(block: Arc<Block>) -> Self {
        let Some(found) = block.parts() else {
            return Self { has_line_numbers: !block.was_escaped(), ..Self::of_text(block.body.clone(), block) };
        };
        let (mut parts, mut slots, mut done) = (Vec::new(), Vec::new(), 0);
        let mut add = |bytes: Range<usize>, part: Option<Block>| {
            let kind = part.as_ref().map_or(Kind::Source, |part| part.kind);
            classify::split(&block.body[bytes.clone()], bytes.start as u32, kind, parts.len() as u8, &mut slots);
            parts.push(part.map(Arc::new));
        };
        for (bytes, part) in found {
            add(std::mem::replace(&mut done, bytes.end)..bytes.start, None);
            add(bytes, Some(part));
        }
        add(done..block.body.len(), None);
        Self { has_line_numbers: true, ..Self::of_slots(block.body.clone(), slots, parts.into(), block) }
    }

    fn of_text(text: ByteString, block: Arc<Block>) -> Self {
        let mut slots = Vec::new();
        classify::split(&text, 0, block.kind, 0, &mut slots);
        Self::of_slots(text, slots, [Some(block.clone())].into(), block)
    }

    fn of_slots(text: ByteString, slots: Vec<Slot>, parts: Arc<[Option<Arc<Block>>]>, block: Arc<Block>) -> Self {
        Self {
            block,
            parts,
            ends_in_newline: text.ends_with('\n'),
            has_line_numbers: false,
            buffers: vec![text.clone()],
            slots: Arc::new(slots),
            rendered: text.into(),
            is_cut: false,
            samples: Vec::new(),
            targets: Vec::new(),
            techniques: Vec::new(),
        }
    }

    /// This document with all of its text written anew, by an engine that works on text. The roles of its lines are lost.
    pub(crate) fn rewritten(&self, text: String, is_cut: bool, samples: Vec<Original>, targets: Vec<usize>) -> Self {
        Self {
            is_cut: self.is_cut || is_cut,
            samples: [self.samples.clone(), samples].concat(),
            targets: [self.targets.clone(), targets].concat(),
            ..Self::of_text(shared(text.into()), self.block.clone())
        }
    }

    pub fn block(&self) -> &Arc<Block> {
        &self.block
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn line(&self, at: usize) -> Line<'_> {
        self.view(&self.slots[at])
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = Line<'_>> + ExactSizeIterator + Clone {
        self.slots.iter().map(|slot| self.view(slot))
    }

    pub(super) fn view(&self, slot: &Slot) -> Line<'_> {
        Line { text: &self.buffers[slot.buffer as usize][slot.bytes()], role: slot.role }
    }

    /// All of it, with its notes and without the closing marker. It is rendered when it is first asked for.
    pub fn text(&self) -> &ByteString {
        self.rendered.get_or_init(|| {
            let first_buffer = self.slots.first().map_or(0, |slot| slot.buffer as usize);
            part_of(&self.buffers[first_buffer], self.render(0..self.len()))
        })
    }

    /// Some lines with their line feeds. They are not copied if they lie together.
    pub(super) fn render(&self, lines: Range<usize>) -> Cow<'_, str> {
        let has_last_newline = lines.end < self.len() || self.ends_in_newline;
        let slots = &self.slots[lines];
        let runs = || slots.chunk_by(Slot::adjoins).map(|run| (&run[0], run[run.len() - 1].end as usize));
        if let Some((first, end)) = runs().next().filter(|_| runs().nth(1).is_none())
            && let Some(text) =
                self.buffers[first.buffer as usize].get(first.start as usize..end + usize::from(has_last_newline))
        {
            return text.into();
        }
        let mut text = String::with_capacity(slots.iter().map(|slot| slot.bytes().len() + 1).sum());
        for (first, end) in runs() {
            text.push_str(&self.buffers[first.buffer as usize][first.start as usize..end]);
            text.push('\n');
        }
        if !has_last_newline {
            text.pop();
        }
        text.into()
    }

    pub(crate) fn ends_in_newline(&self) -> bool {
        self.ends_in_newline && !self.is_empty()
    }

    /// Whether it leaves out something that only the block's own original has, and so needs the closing marker.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// The originals whose markers stand in the text, such as those of sampled arrays.
    pub fn samples(&self) -> &[Original] {
        &self.samples
    }

    /// The entries of the conversation that its references point at.
    pub fn targets(&self) -> &[usize] {
        &self.targets
    }

    /// Names a technique for `techniquesUsed`. [`apply`](super::Part::apply) does so itself.
    pub fn credit(&mut self, technique: &str) {
        if !self.techniques.iter().any(|known| known == technique) {
            self.techniques.push(technique.to_owned());
        }
    }

    pub(crate) fn has_new_techniques(&self) -> bool {
        !self.techniques.is_empty()
    }

    /// The techniques that have changed it since this was last called.
    pub(crate) fn take_techniques(&mut self) -> Vec<String> {
        std::mem::take(&mut self.techniques)
    }
}
