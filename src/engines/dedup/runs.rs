//! Finds the runs of a new text's lines that earlier texts show.

use std::ops::Range;

use foldhash::HashMap;

use super::lines::{Line, Mark, View};

/// How many sightings of one fingerprint are tried: the first, and the latest few. It bounds the work for a line.
const SIGHTINGS: usize = 12;
/// A run with fewer bytes is not worth a reference.
const SHORTEST_RUN: usize = 70;
/// How many lines a run may reach back into the one before.
const LOOK_BACK: usize = 16;

/// A line of an entry.
#[derive(Debug, Clone, Copy, Default)]
struct Sighting {
    entry: u32,
    line: u32,
    /// The place of the same fingerprint's sighting before this one. The first has its own.
    previous: u32,
}

/// The places in [`Index::sightings`] of a fingerprint's first and latest sighting.
#[derive(Clone, Copy)]
struct Ends {
    first: u32,
    last: u32,
}

/// Where the lines of the new texts were seen. Only they are indexed: the history, which is far longer, is scanned.
#[derive(Default)]
pub struct Index {
    ends: HashMap<u32, Option<Ends>>,
    /// Most fingerprints are seen once, so their sightings share one list.
    sightings: Vec<Sighting>,
}

/// Lines of a new text, and the same lines in an earlier entry.
#[derive(Debug, Clone)]
pub struct Run {
    pub lines: Range<usize>,
    pub target: usize,
    /// The target's line for `lines.start`.
    pub from: usize,
}

impl Run {
    /// A part of this run.
    pub fn part(&self, lines: Range<usize>) -> Self {
        Self { from: self.from + lines.start - self.lines.start, lines, target: self.target }
    }

    pub fn lines_there(&self) -> Range<usize> {
        self.from..self.from + self.lines.len()
    }
}

impl Index {
    pub fn look_for(&mut self, new: View<'_>) {
        self.ends.extend(new.lines.seeds.iter().map(|&(seed, _)| (seed, None)));
    }

    pub fn scan(&mut self, entry: usize, text: View<'_>) {
        for (seed, line) in &text.lines.seeds {
            if let Some(ends) = self.ends.get_mut(seed) {
                let at = self.sightings.len() as u32;
                let Ends { last, .. } = ends.get_or_insert(Ends { first: at, last: at });
                self.sightings.push(Sighting {
                    entry: entry as u32,
                    line: *line,
                    previous: std::mem::replace(last, at),
                });
            }
        }
    }

    /// A fingerprint's first sighting and its latest few, oldest first.
    fn to_try(&self, Ends { first, mut last }: Ends) -> impl Iterator<Item = Sighting> + use<> {
        let (mut chosen, mut start) = ([Sighting::default(); SIGHTINGS], SIGHTINGS - 1);
        while start > 0 && last != first {
            chosen[start] = self.sightings[last as usize];
            (last, start) = (chosen[start].previous, start - 1);
        }
        chosen[start] = self.sightings[first as usize];
        chosen.into_iter().skip(start)
    }

    /// The longest runs, in order and without overlap. Of two as long, the later target wins. `earlier` gives an
    /// entry's text, unless that may not be a target.
    pub fn runs<'a>(&self, new: View<'_>, earlier: impl Fn(usize) -> Option<View<'a>>) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for &(seed, line) in &new.lines.seeds {
            let (line, taken) = (line as usize, runs.last().map_or(0, |run| run.lines.end));
            let Some(&Some(ends)) = (line >= taken).then(|| self.ends.get(&seed)).flatten() else {
                continue;
            };
            // A longer run may take the place of a short one before it.
            let floor = runs.last().map_or(0, |run| run.lines.start.max(taken.saturating_sub(LOOK_BACK)));
            let places = self.to_try(ends).map(|seen| (seen.entry as usize, seen.line as usize));
            let pairs = places.filter_map(|(target, there)| Some((target, there, earlier(target)?)));
            let candidates = pairs.flat_map(|(target, there, old)| {
                let pair = Pair { new, old, line, there };
                [Likeness::Content, Likeness::Literal].map(|likeness| {
                    let lines = pair.extent(likeness, floor);
                    Run { from: there + lines.start - line, lines, target }
                })
            });
            let Some(run) = candidates.max_by_key(|run| (run.lines.end, run.lines.len())) else { continue };
            if run.lines.end <= line || new.slice(run.lines.clone()).len() < SHORTEST_RUN {
                continue;
            }
            runs.pop_if(|last| last.lines.start >= run.lines.start);
            runs.push(run.part(runs.last().map_or(0, |last| last.lines.end).max(run.lines.start)..run.lines.end));
        }
        runs
    }
}

/// What makes two lines with the same content the same, for the length of a run.
#[derive(Clone, Copy)]
enum Likeness {
    /// Their numbers and marks are equal too.
    Literal,
    /// Each side's numbers and marks follow from its first line's, so that a reference can state them.
    Content,
}

/// A line of the new text and a line of an old one, from which a run may grow.
struct Pair<'a> {
    new: View<'a>,
    old: View<'a>,
    line: usize,
    there: usize,
}

impl Pair<'_> {
    fn extent(&self, likeness: Likeness, floor: usize) -> Range<usize> {
        let holds = |offset: &isize| self.holds(likeness, *offset).unwrap_or(false);
        let ahead = (0..).take_while(holds).count();
        let behind =
            if ahead == 0 { 0 } else { (1..).map(|back| -back).take(self.line - floor).take_while(holds).count() };
        self.line - behind..self.line + ahead
    }

    fn holds(&self, likeness: Likeness, offset: isize) -> Option<bool> {
        let (here, there) = (self.line.checked_add_signed(offset)?, self.there.checked_add_signed(offset)?);
        let (new, old) = (self.new.get(here)?, self.old.get(there)?);
        let follows = |line: Line, first: Line| {
            line.number.map(i64::from) == first.number.map(|first| i64::from(first) + offset as i64)
        };
        let is_alike = match likeness {
            Likeness::Literal => (new.number, new.mark) == (old.number, old.mark),
            Likeness::Content => {
                let first = self.new.line(self.line);
                let is_search = |line: Line| matches!(line.mark, Mark::Hit | Mark::NearHit);
                new.mark == first.mark
                    && old.mark != Mark::Removed
                    && (is_search(new) || !is_search(old))
                    && follows(new, first)
                    && follows(old, self.old.line(self.there))
            }
        };
        // A reference means something else in another place, so it is never referred to.
        Some(
            is_alike
                && new.mark != Mark::Reference
                && old.mark != Mark::Reference
                && self.new.content(here) == self.old.content(there),
        )
    }
}
