//! Finds the filters that have a `detect` or an `opens` line in a text, trying only a few patterns on each line.

use super::entry::{Entry, LazyPattern};
use super::pattern::{Pattern, Trimmed};

/// Gives the patterns of a filter that a [`Detector`] looks for.
pub type Patterns = fn(&Entry) -> &[LazyPattern];

/// Some of the catalogue's patterns, filed by the byte that a matching line must start or end with.
#[derive(Debug)]
pub struct Detector {
    patterns: Patterns,
    by_first_byte: Vec<Vec<Candidate>>,
    by_last_byte: Vec<Vec<Candidate>>,
    /// Patterns with a hole at both ends, which every line must try.
    others: Vec<Candidate>,
}

#[derive(Debug)]
struct Candidate {
    entry: usize,
    pattern: usize,
    start: Affix,
    end: Affix,
}

/// Up to eight bytes at one end of a line, packed so that one comparison tests them.
#[derive(Debug, Clone, Copy)]
struct Affix {
    bytes: u64,
    mask: u64,
}

impl Affix {
    /// `bytes` run from the end of the line inwards.
    fn new(bytes: impl Iterator<Item = u8>) -> Self {
        bytes.take(8).enumerate().fold(Self { bytes: 0, mask: 0 }, |affix, (at, byte)| Self {
            bytes: affix.bytes | u64::from(byte) << (8 * at),
            mask: affix.mask | 0xff << (8 * at),
        })
    }

    fn is_in(self, line: Self) -> bool {
        line.bytes & self.mask == self.bytes
    }
}

impl Detector {
    pub fn new(entries: &[Entry], patterns: Patterns) -> Self {
        let table = || (0..=u8::MAX).map(|_| Vec::new()).collect();
        let mut detector = Self { patterns, by_first_byte: table(), by_last_byte: table(), others: Vec::new() };
        for (entry, own) in entries.iter().map(patterns).enumerate() {
            for (pattern, (start, end)) in own.iter().map(|lazy| Pattern::ends(&lazy.source)).enumerate() {
                let list = match (start.bytes().next(), end.bytes().next_back()) {
                    (Some(first), _) => &mut detector.by_first_byte[usize::from(first)],
                    (_, Some(last)) => &mut detector.by_last_byte[usize::from(last)],
                    _ => &mut detector.others,
                };
                list.push(Candidate {
                    entry,
                    pattern,
                    start: Affix::new(start.bytes()),
                    end: Affix::new(end.bytes().rev()),
                });
            }
        }
        detector
    }

    /// For each of `entries`, whether one of its patterns matches one of `lines`.
    pub fn find<'a>(&self, entries: &[Entry], lines: impl Iterator<Item = Trimmed<'a>>) -> Vec<bool> {
        let mut found = vec![false; entries.len()];
        for line in lines {
            let bytes = line.bare.as_bytes();
            let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) else { continue };
            let lists = [&self.by_first_byte[usize::from(first)], &self.by_last_byte[usize::from(last)], &self.others];
            if lists.iter().all(|list| list.is_empty()) {
                continue;
            }
            let (start, end) = (Affix::new(bytes.iter().copied()), Affix::new(bytes.iter().rev().copied()));
            for candidate in lists.into_iter().flatten().filter(|it| it.start.is_in(start) && it.end.is_in(end)) {
                let is_found = &mut found[candidate.entry];
                *is_found = *is_found || (self.patterns)(&entries[candidate.entry])[candidate.pattern].matches(line);
            }
        }
        found
    }
}
