//! The text in which two versions of a document differ, so that only that is counted again.

use super::text::Document;

/// Some stretches of the old version, and what the new one has in their place. Each stretch starts where the tokenizer
/// always splits, so the totals differ by exactly as much as the counts of these two.
#[derive(Debug, Default)]
pub(crate) struct Difference {
    pub removed: String,
    pub added: String,
}

impl Document {
    /// How this differs from `old`. Both ends are always included, for the caller to put a wrapper and a marker around.
    /// `None` where so much differs that counting all of this version is quicker.
    pub(crate) fn difference(&self, old: &Self) -> Option<Difference> {
        let bytes = |document: &Self, lines: std::ops::Range<usize>| -> usize {
            document.slots[lines].iter().map(|slot| slot.bytes().len() + 1).sum()
        };
        let mut room = bytes(self, 0..self.len());
        let mut stretches = Vec::new();
        // Where the present stretch starts in each version, and whether it has a change in it.
        let (mut start, mut is_changed, mut next_old) = ((0, 0), true, 0);
        for (at, slot) in self.slots.iter().enumerate() {
            if slot.buffer as usize >= old.buffers.len() {
                is_changed = true;
                continue;
            }
            // Lines keep their order, and a trimmed one keeps its end.
            let found = (next_old..old.len())
                .find(|&it| (old.slots[it].buffer, old.slots[it].end) == (slot.buffer, slot.end))?;
            let text = self.view(slot).text;
            let is_same = std::ptr::eq(text, old.line(found).text);
            is_changed |= !is_same || found > next_old;
            next_old = found + 1;
            if is_same && at > 0 && found > 0 && starts_a_piece(text) {
                if is_changed {
                    room = room.checked_sub(bytes(old, start.0..found) + bytes(self, start.1..at))?;
                    stretches.push((start.0..found, start.1..at));
                }
                (start, is_changed) = ((found, at), false);
            }
        }
        room.checked_sub(bytes(old, start.0..old.len()) + bytes(self, start.1..self.len()))?;
        stretches.push((start.0..old.len(), start.1..self.len()));
        let mut difference = Difference::default();
        for (before, after) in stretches {
            difference.removed.push_str(&old.render(before));
            difference.added.push_str(&self.render(after));
        }
        Some(difference)
    }
}

/// Whether the tokenizer splits before `line`, whatever the line above holds. A piece that ends a line goes on through
/// blank lines, and through slashes if it is punctuation.
fn starts_a_piece(line: &str) -> bool {
    !line.starts_with('/') && line.trim_start_matches([' ', '\t']).starts_with(|first: char| !first.is_whitespace())
}
