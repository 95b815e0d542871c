//! Byte-pair encoding of one piece: join the two neighbours that make the lowest-ranked token, until none make one.

use super::layout::NO_RANK;
use super::vocabulary::{self, LONGEST};

/// A longer piece is merged this many bytes at a time.
const WINDOW: usize = 8 * LONGEST;
/// A candidate is a rank above a position, so the least is the lowest rank and, among equals, the leftmost.
const POSITION_BITS: u32 = 32;
const NO_CANDIDATE: u64 = (NO_RANK as u64) << POSITION_BITS;

/// Working memory, kept from one piece to the next.
#[derive(Default)]
pub struct Merger {
    /// At the first and at the last byte of each token, its length.
    lengths: Vec<u8>,
    /// A tournament tree. Its leaves are the candidates for joining the token at each position to the next.
    candidates: Vec<u64>,
}

impl Merger {
    /// How many tokens the piece is that is the first `length` bytes of `text`.
    pub fn count(&mut self, text: &[u8], length: usize) -> usize {
        match length {
            1 => 1,
            2 => 1 + usize::from(vocabulary::pair_rank(text[0], text[1]) == NO_RANK),
            _ if vocabulary::rank(text, length) != NO_RANK => 1,
            ..=WINDOW => self.merge(text, length),
            _ => self.count_in_windows(&text[..length]),
        }
    }

    /// A row of tokens is the encoding of its bytes exactly when each two neighbours are the encoding of theirs. So
    /// two windows' rows join at a token that both have in the same place, and each window starts a little way back
    /// in the one before to find it.
    fn count_in_windows(&mut self, piece: &[u8]) -> usize {
        let mut row: Vec<u8> = Vec::new();
        let mut merged: &[u8] = &[];
        let mut start = 0;
        let mut end = 0;
        let mut overlap = 1;
        while start < piece.len() {
            let mut shared = None;
            for length in row.drain(row.len().saturating_sub(overlap)..).rev() {
                start -= usize::from(length);
                shared = Some(length);
            }
            end = end.max(piece.len().min(start + WINDOW));
            // In a run of one character, each window is the same as the last.
            if merged != &piece[start..end] {
                merged = &piece[start..end];
                self.merge(merged, merged.len());
            }
            if row.is_empty() || shared == Some(self.lengths[0]) {
                overlap = 2;
                while start < end {
                    let length = self.lengths[merged.len() - (end - start)];
                    row.push(length);
                    start += usize::from(length);
                }
            } else {
                overlap *= 2;
            }
        }
        row.len()
    }

    /// Encodes the first `length` bytes of `text` into `self.lengths`, and says how many tokens they are.
    fn merge(&mut self, text: &[u8], length: usize) -> usize {
        self.lengths.clear();
        self.lengths.resize(length, 1);
        self.candidates.clear();
        self.candidates.resize(2 * length, NO_CANDIDATE);
        let (lengths, tree) = (&mut self.lengths[..], &mut self.candidates[..]);
        for start in 0..length - 1 {
            tree[length + start] = candidate(vocabulary::pair_rank(text[start], text[start + 1]), start);
        }
        for node in (1..length).rev() {
            tree[node] = tree[2 * node].min(tree[2 * node + 1]);
        }

        let mut count = length;
        while tree[1] < NO_CANDIDATE {
            let start = tree[1] as u32 as usize;
            let middle = start + lengths[start] as usize;
            let end = middle + lengths[middle] as usize;
            lengths[start] = (end - start) as u8;
            lengths[end - 1] = (end - start) as u8;
            count -= 1;

            let with_next = if end < length { joined(text, start, end + lengths[end] as usize) } else { NO_CANDIDATE };
            if start > 0 {
                let previous = start - lengths[start - 1] as usize;
                replace(tree, length + previous, joined(text, previous, end));
            }
            replace(tree, length + middle, NO_CANDIDATE);
            replace(tree, length + start, with_next);
        }
        count
    }
}

#[inline(always)]
fn joined(text: &[u8], start: usize, end: usize) -> u64 {
    candidate(vocabulary::rank(&text[start..], end - start), start)
}

#[inline(always)]
fn candidate(rank: u32, position: usize) -> u64 {
    (rank as u64) << POSITION_BITS | position as u64
}

#[inline(always)]
fn replace(tree: &mut [u64], mut node: usize, mut least: u64) {
    while node > 1 {
        tree[node] = least;
        least = least.min(tree[node ^ 1]);
        node /= 2;
    }
    tree[1] = least;
}
