//! Counts a text piece by piece, and remembers the pieces' counts. An entry holds its whole piece, so what is
//! remembered changes only the speed.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::layout::mix;
use super::merge::Merger;
use super::{ascii, pieces};
use crate::text::widen;

/// A piece of up to this many bytes fits in one atomic word with its count, so all threads can share what they learn.
const TINY: usize = 7;
const TINY_ENTRIES: usize = 1 << 15;
static TINY_COUNTS: [AtomicU64; TINY_ENTRIES] = [const { AtomicU64::new(0) }; TINY_ENTRIES];
/// Masks an index into that table. Only its start is used until that fills up, for the reason at [`FIRST_ENTRIES`].
static TINY_MASK: AtomicUsize = AtomicUsize::new(FIRST_ENTRIES - 1);
/// A piece of up to this many bytes fits in a counter's own entry, with a last byte for its count.
const SHORT: usize = 15;
const COUNT_SHIFT: usize = 8 * SHORT;
/// A window, and room to read a whole entry from its last byte.
const REACH: usize = ascii::WIDTH + SHORT + 1;
/// The table of short pieces starts small, since fresh pages would cost a brief run more than they save it.
const FIRST_ENTRIES: usize = 1 << 11;
const MOST_ENTRIES: usize = 1 << 13;
/// Longer pieces, such as rules and indents, are remembered up to this length.
const LONG: usize = 256;
const LONG_ENTRIES: usize = 256;

/// For each length, what pads a piece to an entry's size. No text has a byte of all ones.
static PADDING: [u128; SHORT + 1] = {
    let mut padding = [0; SHORT + 1];
    let mut length = 0;
    while length <= SHORT {
        padding[length] = u128::MAX << (8 * length);
        length += 1;
    }
    padding
};

/// Brings the shared table's pages in, which the first counts would otherwise do one fault at a time.
pub fn prepare() {
    TINY_MASK.store(TINY_ENTRIES - 1, Ordering::Relaxed);
    TINY_COUNTS.iter().step_by(512).for_each(|entry| entry.store(0, Ordering::Relaxed));
}

/// A counter stays under a megabyte: a new piece takes the place of the one that was in its entry.
pub struct Counter {
    short: Vec<u128>,
    misses: usize,
    tiny_misses: usize,
    long: Vec<(Vec<u8>, usize)>,
    merger: Merger,
}

impl Default for Counter {
    fn default() -> Self {
        let long = vec![Default::default(); LONG_ENTRIES];
        Self { short: vec![PADDING[0]; FIRST_ENTRIES], misses: 0, tiny_misses: 0, long, merger: Merger::default() }
    }
}

impl Counter {
    pub fn count(&mut self, text: &str) -> usize {
        let bytes = text.as_bytes();
        let mut count = 0;
        let mut start = 0;
        while start < bytes.len() {
            let rest = &bytes[start..];
            let (mut length, mut tokens) = match rest.first_chunk() {
                Some(window) => self.count_ascii(window),
                None => (0, 0),
            };
            if length == 0 {
                length = pieces::end(text, start) - start;
                tokens = self.count_piece(rest, length);
            }
            start += length;
            count += tokens;
        }
        count
    }

    /// Counts as many pieces as `ascii` can find: how many bytes, and how many tokens.
    #[inline(never)]
    fn count_ascii(&mut self, window: &[u8; REACH]) -> (usize, usize) {
        let ascii::Split { ends, digits } = match window.first_chunk() {
            Some(window) if window[..4].is_ascii() => ascii::split(window),
            _ => return (0, 0),
        };
        let Some(length) = ends.checked_ilog2() else { return (0, 0) };
        let starts = (ends | 1) & !(1 << length);
        // Half of all pieces are one byte or up to three digits, and each of those is one token.
        let plain = starts & (ends >> 1 | digits);
        let ends_soon = (1..=TINY).fold(0, |mask, bytes| mask | ends >> bytes);
        let piece = |start: usize| (&window[start..], (ends >> start >> 1).trailing_zeros() as usize + 1);

        let mut count = plain.count_ones() as usize;
        for (rest, length) in set_bits(starts & !plain & ends_soon).map(piece) {
            count += self.count_tiny(rest, length);
        }
        for (rest, length) in set_bits(starts & !ends_soon).map(piece) {
            count += self.count_piece(rest, length);
        }
        (length as usize, count)
    }

    /// As [`count_piece`](Self::count_piece), for up to [`TINY`] bytes with at least one more after them.
    #[inline(always)]
    fn count_tiny(&mut self, rest: &[u8], length: usize) -> usize {
        let key =
            u64::from_le_bytes(*rest.first_chunk().expect("a window has room after it")) | u64::MAX << (8 * length);
        // The entry's last byte is the count, which is 0 until one is stored.
        let entry = &TINY_COUNTS[(mix(key, 0) as usize & TINY_MASK.load(Ordering::Relaxed)) % TINY_ENTRIES];
        let found = entry.load(Ordering::Relaxed);
        if found << 8 == key << 8 && found != 0 {
            return (found >> (8 * TINY)) as usize;
        }
        self.learn_tiny(entry, key, rest, length)
    }

    #[cold]
    fn learn_tiny(&mut self, entry: &AtomicU64, key: u64, rest: &[u8], length: usize) -> usize {
        self.tiny_misses += 1;
        if self.tiny_misses == FIRST_ENTRIES {
            TINY_MASK.store(TINY_ENTRIES - 1, Ordering::Relaxed);
        }
        let count = self.merger.count(rest, length);
        entry.store(key << 8 >> 8 | (count as u64) << (8 * TINY), Ordering::Relaxed);
        count
    }

    /// The piece is the first `length` bytes of `rest`. Reading past it and padding saves a branch on its length.
    #[inline(always)]
    fn count_piece(&mut self, rest: &[u8], length: usize) -> usize {
        if length > SHORT {
            return self.count_long(rest, length);
        }
        let key = rest.first_chunk().map_or_else(|| widen(rest), |bytes| u128::from_le_bytes(*bytes)) | PADDING[length];
        let entry = self.short[self.index(key)];
        if entry | PADDING[SHORT] == key { (entry >> COUNT_SHIFT) as usize } else { self.learn(key, rest, length) }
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
        self.short[index] = key & !PADDING[SHORT] | (count as u128) << COUNT_SHIFT;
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

/// The places of the bits that are set, lowest first.
#[inline(always)]
fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize % ascii::WIDTH)?;
        mask &= mask - 1;
        Some(place)
    })
}
