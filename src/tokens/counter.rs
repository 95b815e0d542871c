//! Counts a text piece by piece, and remembers the pieces' counts. An entry holds its whole piece, so what is
//! remembered changes only the speed.

use std::hash::BuildHasher;

use super::layout::mix;
use super::merge::Merger;
use super::{ascii, pieces};

/// A piece of up to this many bytes fits in an entry, with a last byte for its length and its count.
const SHORT: usize = 15;
const LENGTH_SHIFT: u32 = 120;
const COUNT_SHIFT: u32 = 124;
/// The table of short pieces starts small, since fresh pages would cost a brief run more than they save it.
const FIRST_ENTRIES: usize = 1 << 11;
const MOST_ENTRIES: usize = 1 << 15;
/// Longer pieces, such as rules and indents, are remembered up to this length.
const LONG: usize = 256;
const LONG_ENTRIES: usize = 256;

/// For each length, the bits of an entry that are the piece.
static PIECE_BITS: [u128; SHORT + 1] = {
    let mut masks = [0; SHORT + 1];
    let mut length = 0;
    while length <= SHORT {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// A counter stays under a megabyte: a new piece takes the place of the one that was in its entry.
pub struct Counter {
    short: Vec<u128>,
    misses: usize,
    long: Vec<(Vec<u8>, usize)>,
    merger: Merger,
}

impl Default for Counter {
    fn default() -> Self {
        let long = vec![Default::default(); LONG_ENTRIES];
        Self { short: vec![0; FIRST_ENTRIES], misses: 0, long, merger: Merger::default() }
    }
}

impl Counter {
    pub fn count(&mut self, text: &str) -> usize {
        let bytes = text.as_bytes();
        let mut count = 0;
        let mut start = 0;
        while start < bytes.len() {
            let mut ends = match bytes[start..].first_chunk::<{ ascii::WIDTH }>() {
                Some(window) if window[..4].is_ascii() => ascii::piece_ends(window),
                _ => 0,
            };
            let window_start = start;
            if ends == 0 {
                start = pieces::end(text, start);
                count += self.count_piece(&bytes[window_start..], start - window_start);
            }
            while ends != 0 {
                let end = window_start + ends.trailing_zeros() as usize;
                count += self.count_piece(&bytes[start..], end - start);
                start = end;
                ends &= ends - 1;
            }
        }
        count
    }

    /// The piece is the first `length` bytes of `rest`. Reading past it and masking saves a branch on its length.
    #[inline(always)]
    fn count_piece(&mut self, rest: &[u8], length: usize) -> usize {
        if length > SHORT {
            return self.count_long(rest, length);
        }
        let piece = match rest.first_chunk() {
            Some(bytes) => u128::from_le_bytes(*bytes),
            None => padded(rest),
        };
        let key = piece & PIECE_BITS[length] | (length as u128) << LENGTH_SHIFT;
        let entry = self.short[self.index(key)];
        if without_count(entry) == key { (entry >> COUNT_SHIFT) as usize } else { self.learn(key, rest, length) }
    }

    #[inline(always)]
    fn index(&self, key: u128) -> usize {
        mix(key as u64, (key >> 64) as u64) as usize & (self.short.len() - 1)
    }

    #[cold]
    fn learn(&mut self, key: u128, rest: &[u8], length: usize) -> usize {
        if self.short.len() < MOST_ENTRIES {
            self.misses += 1;
            if self.misses > self.short.len() {
                // An entry's new index is its old one in one of the copies.
                self.short = self.short.repeat(4);
            }
        }
        let count = self.merger.count(rest, length);
        let index = self.index(key);
        self.short[index] = key | (count as u128) << COUNT_SHIFT;
        count
    }

    #[cold]
    fn count_long(&mut self, rest: &[u8], length: usize) -> usize {
        if length > LONG {
            return self.merger.count(rest, length);
        }
        let piece = &rest[..length];
        let index = foldhash::fast::FixedState::default().hash_one(piece) as usize % LONG_ENTRIES;
        let (known, count) = &mut self.long[index];
        if known != piece {
            *count = self.merger.count(rest, length);
            piece.clone_into(known);
        }
        *count
    }
}

#[inline(always)]
fn without_count(entry: u128) -> u128 {
    entry & ((1 << COUNT_SHIFT) - 1)
}

#[cold]
fn padded(bytes: &[u8]) -> u128 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u128::from(byte))
}
