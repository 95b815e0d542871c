//! Finds the filters that a command names, and those whose `detect` lines are in a text, trying only a few of each.

use super::entry::Entry;
use super::pattern::{Line, Pattern};
use crate::block::Origin;
use crate::text::fingerprint;

/// The catalogue's signs, filed by the byte that a matching line must start or end with.
#[derive(Debug)]
pub struct Detector {
    /// A hash of each program that an entry names, and that entry.
    programs: Vec<(u64, usize)>,
    by_first_byte: Vec<Vec<Candidate>>,
    by_last_byte: Vec<Vec<Candidate>>,
    /// Signs with a hole at both ends, which every line must try.
    others: Vec<Candidate>,
}

#[derive(Debug)]
struct Candidate {
    entry: usize,
    sign: usize,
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
    pub fn new(entries: &[Entry]) -> Self {
        let table = || (0..=u8::MAX).map(|_| Vec::new()).collect();
        let programs =
            entries.iter().enumerate().flat_map(|(at, entry)| entry.programs().map(move |it| (fingerprint([it]), at)));
        let mut detector =
            Self { programs: programs.collect(), by_first_byte: table(), by_last_byte: table(), others: Vec::new() };
        for (entry, signs) in entries.iter().map(|entry| &entry.signs).enumerate() {
            for (sign, (start, end)) in signs.iter().map(|sign| Pattern::ends(&sign.source)).enumerate() {
                let list = match (start.bytes().next(), end.bytes().next_back()) {
                    (Some(first), _) => &mut detector.by_first_byte[usize::from(first)],
                    (_, Some(last)) => &mut detector.by_last_byte[usize::from(last)],
                    _ => &mut detector.others,
                };
                list.push(Candidate {
                    entry,
                    sign,
                    start: Affix::new(start.bytes()),
                    end: Affix::new(end.bytes().rev()),
                });
            }
        }
        detector
    }

    /// For each of `entries`, whether the call names it by its tool or its command.
    pub fn named_by(&self, entries: &[Entry], origin: &Origin) -> Vec<bool> {
        let mut named: Vec<_> = entries.iter().map(|entry| entry.is_for_tool(&origin.tool)).collect();
        let run: foldhash::HashSet<_> = origin.invocations().map(|it| fingerprint([&it.program])).collect();
        for &(_, at) in self.programs.iter().filter(|(program, _)| run.contains(program)) {
            named[at] = named[at] || entries[at].is_named_by(origin);
        }
        named
    }

    /// Sets `chosen` for each of `entries` that has a sign among `lines`.
    pub fn choose<'a>(&self, entries: &[Entry], lines: impl Iterator<Item = Line<'a>>, chosen: &mut [bool]) {
        for line in lines {
            let bytes = line.trimmed.as_bytes();
            let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) else { continue };
            let (start, end) = (Affix::new(bytes.iter().copied()), Affix::new(bytes.iter().rev().copied()));
            for list in [&self.by_first_byte[usize::from(first)], &self.by_last_byte[usize::from(last)], &self.others] {
                for candidate in
                    list.iter().filter(|candidate| candidate.start.is_in(start) && candidate.end.is_in(end))
                {
                    let is_chosen = &mut chosen[candidate.entry];
                    *is_chosen = *is_chosen || entries[candidate.entry].signs[candidate.sign].matches(line);
                }
            }
        }
    }
}
