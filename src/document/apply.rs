//! Makes the edits that have passed the rules, and writes their notes.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::edit::{Change, Edit, NewLine};
use super::failure::reports_failure;
use super::lines::{Note, Role, Slot};
use super::text::Document;
use crate::text::{indent, shared};

/// The lines of the next version of a document.
struct Writer<'a> {
    old: &'a Document,
    slots: Vec<Slot>,
    /// The text of the new lines, each with a line feed after it.
    buffer: String,
}

/// `part` is the one that a line belongs to if it replaces none.
pub(super) fn apply(document: &mut Document, edits: Vec<Edit>, part: u8) {
    let mut writer = Writer { old: document, slots: Vec::with_capacity(document.len()), buffer: String::new() };
    let (mut done, mut is_cut, mut samples, mut targets) = (0, false, Vec::new(), Vec::new());
    for edit in edits {
        writer.slots.extend_from_slice(&document.slots[done..edit.lines.start]);
        writer.write(&edit, part);
        done = edit.lines.end;
        match edit.change {
            Change::Sample(_, originals) => samples.extend(originals),
            Change::Reference { target, .. } => targets.push(target),
            _ => is_cut |= edit.is_cut(),
        }
    }
    writer.slots.extend_from_slice(&document.slots[done..]);
    let Writer { slots, buffer, .. } = writer;
    (document.slots, document.rendered) = (Arc::new(slots), OnceLock::new());
    document.buffers.push(shared(buffer.into()));
    document.is_cut |= is_cut;
    document.samples.extend(samples);
    document.targets.extend(targets);
    document.targets.sort_unstable();
    document.targets.dedup();
}

/// The text that an edit puts in place of its lines, with line feeds.
pub(super) fn preview(document: &Document, edit: &Edit) -> String {
    let mut writer = Writer { old: document, slots: Vec::new(), buffer: String::new() };
    writer.write(edit, 0);
    let text = |slot: &Slot| match document.buffers.get(slot.buffer as usize) {
        Some(buffer) => &buffer[slot.bytes()],
        None => &writer.buffer[slot.bytes()],
    };
    writer.slots.iter().flat_map(|slot| [text(slot), "\n"]).collect()
}

impl Writer<'_> {
    fn write(&mut self, edit: &Edit, part: u8) {
        let old = &self.old.slots[edit.lines()];
        let next_line = self.slots.last().map_or(0, |above| above.from.1);
        let from =
            old.first().zip(old.last()).map_or((next_line, next_line), |(first, last)| (first.from.0, last.from.1));
        let place = (from, old.first().map_or(part, |first| first.part));
        match &edit.change {
            Change::Layout(new) | Change::Cut(new) | Change::Sample(new, _) => {
                new.iter().for_each(|line| self.push(line, place));
            }
            Change::Restyle(text) => {
                for (slot, text) in old.iter().zip(text.split('\n')) {
                    let is_same = self.old.view(slot).text == text;
                    let slot = if is_same { *slot } else { self.store(text, *slot) };
                    self.slots.push(slot);
                }
            }
            Change::TrimGutter => {
                let trim = |slot: &Slot| Slot { start: slot.start + indent(self.old.view(slot).text) as u32, ..*slot };
                self.slots.extend(old.iter().map(trim));
            }
            &Change::Repeat { period } => {
                // The count is under the lines that it counts, so that they stay for as long as it does.
                for (level, slot) in (0..).zip(&old[..period]) {
                    let depth = NewLine::new("", Role::Heading).at_level(level).depth;
                    self.slots.push(Slot { role: Role::Heading, depth, ..*slot });
                }
                let note = NewLine::new(repeat_note(period, old.len() / period - 1), Role::Note(Note::Repeat));
                self.push(&note.at_level(period as u8), ((old[period].from.0, from.1), place.1));
            }
            Change::Reference { note, .. } => self.push(&NewLine::new(note, Role::Note(Note::Reference)), place),
            Change::Confirmation(text) => self.push(&NewLine::new(text, Role::Plain), place),
            Change::Omit(what) => self.push(&NewLine::omitted(what), place),
            Change::Gap => self.push(&NewLine::omitted(gap_note(self.old, edit.lines())), place),
            Change::Summary(what) => {
                self.push(&NewLine::omitted(format_args!("left out in places above: {what}")), place)
            }
        }
    }

    fn push(&mut self, line: &NewLine, (from, part): ((u32, u32), u8)) {
        let slot = Slot { buffer: 0, start: 0, end: 0, from, part, depth: line.depth, role: line.role };
        for text in line.text.strip_suffix('\n').unwrap_or(&line.text).split('\n') {
            let slot = self.store(text, slot);
            self.slots.push(slot);
        }
    }

    /// `slot`, with `text` as its text.
    fn store(&mut self, text: &str, slot: Slot) -> Slot {
        let start = self.buffer.len() as u32;
        self.buffer.push_str(text);
        self.buffer.push('\n');
        Slot { buffer: self.old.buffers.len() as u32, start, end: start + text.len() as u32, ..slot }
    }
}

fn repeat_note(period: usize, again: usize) -> String {
    let subject = if period == 1 { "line".to_owned() } else { format!("{period} lines") };
    format!("[{subject} above: {again} more time{}]", if again == 1 { "" } else { "s" })
}

/// The lines' numbers in the original, so that one retrieval gets them, and how many report a failure.
fn gap_note(document: &Document, lines: Range<usize>) -> String {
    let slots = &document.slots;
    let (first, last) = (slots[lines.start].from.0 + 1, slots[lines.end - 1].from.1);
    // The lines of a layout share their numbers, so a gap that starts or ends inside one has none of its own.
    let is_edge = |at: usize| at == 0 || at == slots.len() || slots[at - 1].from.1 <= slots[at].from.0;
    let place = match document.has_line_numbers && is_edge(lines.start) && is_edge(lines.end) {
        true if first == last => format!("line {first} of the full text"),
        true => format!("lines {first}-{last} of the full text"),
        false => format!("{} line{}", lines.len(), if lines.len() == 1 { "" } else { "s" }),
    };
    match lines.filter(|&at| reports_failure(document.line(at).text)).count() {
        0 => place,
        failures => format!("{place}, {failures} with a failure"),
    }
}
