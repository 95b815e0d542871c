//! Which lines of a long output can go: the one method for folding a log and for truncating very long output.
//!
//! Both ends stay, and so do the [unusual](crate::document::unusual) lines, as far as there is room. The gaps between
//! them are few and large. The lines must be as the tool printed them, and not in another engine's layout.

mod kinds;
mod long_line;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use self::kinds::Kinds;
use crate::document::failure::reports_failure;
use crate::document::headings;
use crate::document::unusual::{failures_by_kind, in_turn};
use crate::text::runs;

/// Failures may take this many units of room, and so may rare lines. Other unusual lines get less.
const LARGE_ROOM: usize = 6;
const SMALL_ROOM: usize = 2;
/// An end is at most this part of the text, but has this many lines if they fit in half a unit of room.
const END_SHARE: usize = 24;
const END_LINES: usize = 10;
/// A paragraph of up to this many lines is a record, which stays whole around a failure or a rare line.
const RECORD_LINES: usize = 12;
/// A gap of fewer bytes is not worth a reader's doubt.
const SHORTEST_GAP: usize = 300;
/// Beyond this many gaps, the smallest are filled while there is room.
const MOST_GAPS: usize = 24;
/// How many of one sort of failure are shown where there is no room for all.
const FLOOD_EXAMPLES: usize = 3;

/// What stands for a long output.
pub(crate) struct Preview {
    /// The ranges of lines to leave out, in order.
    pub gaps: Vec<Range<usize>>,
    /// The lines that stay as examples, and how many lines are like each.
    pub examples: BTreeMap<usize, usize>,
}

/// Chooses the `lines` that stay. `cut_from_tokens` is the size from which output counts as long, and
/// scales what stays.
pub(crate) fn of(lines: &[&str], cut_from_tokens: usize) -> Preview {
    let mut choice = Choice { lines, kept: vec![false; lines.len()], room: room(cut_from_tokens) };
    let middle = choice.keep_ends();
    choice.keep_failures();
    let mut kinds = Kinds::of(lines, LARGE_ROOM * choice.room);
    let rare = kinds.rare_lines();
    choice.keep(rare.iter().map(|&at| at..at + 1).chain(rare.iter().map(|&at| around(lines, at))), LARGE_ROOM);
    choice.keep(kinds.unusual_values(lines, &middle).map(|at| at..at + 1), SMALL_ROOM);
    choice.keep_top_levels();
    kinds.keep_openers(&mut choice.kept);
    Preview { examples: kinds.examples(&choice.kept, &middle), gaps: choice.gaps() }
}

/// `line`, or if it is huge, its ends and its failures. `cut_from_tokens` is as for [`of`].
pub(crate) fn shorten_line(line: &str, cut_from_tokens: usize) -> Cow<'_, str> {
    long_line::shorten(line, room(cut_from_tokens) / 2)
}

/// The unit, in bytes, of the room for lines that stay.
fn room(cut_from_tokens: usize) -> usize {
    cut_from_tokens.saturating_mul(2).clamp(200, 1 << 28)
}

/// The short paragraph that a line is in, or else the line and its neighbours.
fn around(lines: &[&str], at: usize) -> Range<usize> {
    let is_filled = |line: &&&str| !line.trim_ascii().is_empty();
    let start = at - lines[..at].iter().rev().take(RECORD_LINES).take_while(is_filled).count();
    let end = at + lines[at..].iter().take(RECORD_LINES + 1).take_while(is_filled).count();
    if end - start <= RECORD_LINES { start..end.max(at + 1) } else { at.saturating_sub(1)..lines.len().min(at + 2) }
}

/// The lines that stay so far.
struct Choice<'a> {
    lines: &'a [&'a str],
    kept: Vec<bool>,
    room: usize,
}

impl Choice<'_> {
    /// The bytes that some lines take, once the huge ones are shortened.
    fn bytes(&self, lines: impl IntoIterator<Item = usize>) -> usize {
        lines.into_iter().map(|at| self.lines[at].len().min(2 * self.room) + 1).sum()
    }

    /// Keeps ranges of lines until they fill this many units of room.
    fn keep(&mut self, ranges: impl Iterator<Item = Range<usize>>, units: usize) {
        let mut left = units * self.room;
        for range in ranges {
            left = left.saturating_sub(self.bytes(range.clone().filter(|&at| !self.kept[at])));
            self.kept[range].fill(true);
            if left == 0 {
                break;
            }
        }
    }

    /// Gives the lines between the ends.
    fn keep_ends(&mut self) -> Range<usize> {
        let all = 0..self.lines.len();
        let share = self.bytes(all.clone()) / END_SHARE;
        let count = |order: &mut dyn Iterator<Item = usize>| {
            let mut bytes = 0;
            let fits = |&(count, at): &(usize, usize)| {
                let before = bytes;
                bytes += self.bytes([at]);
                before < self.room / 2 && (before < share || count < END_LINES)
            };
            order.enumerate().take_while(fits).count()
        };
        let start = count(&mut all.clone());
        let end = all.end - count(&mut (start..all.end).rev());
        self.kept[..start].fill(true);
        self.kept[end..].fill(true);
        start..end
    }

    /// One of each sort comes first, so that a flood of one failure hides no other. Then come the lines around those,
    /// and then the rest.
    fn keep_failures(&mut self) {
        let lines = self.lines;
        let mut sorts = failures_by_kind(lines.iter().copied().enumerate().filter(|(_, line)| reports_failure(line)));
        let room = LARGE_ROOM * self.room;
        if self.bytes(sorts.iter().flatten().copied()) > room {
            let floods = sorts.iter_mut().filter(|same| self.bytes(same.iter().copied()) > room / LARGE_ROOM);
            floods.for_each(|same| same.truncate(FLOOD_EXAMPLES));
        }
        let failures: Vec<_> = in_turn(sorts.iter().map(|same| same.iter().copied())).collect();
        let (firsts, others) = failures.split_at(sorts.len());
        let ranges = [firsts, others].into_iter().flat_map(|failures| {
            failures.iter().map(|&at| at..at + 1).chain(failures.iter().map(|&at| around(lines, at)))
        });
        self.keep(ranges, LARGE_ROOM);
    }

    /// Keeps the shallowest levels of an outline or a tree, as far as each fits whole. The deepest is the body.
    fn keep_top_levels(&mut self) {
        let lines = self.lines;
        let depth = |at: usize| headings::depth(lines[at], at == 0 || lines[at - 1].trim_ascii().is_empty());
        let mut levels = BTreeMap::<usize, usize>::new();
        for at in (1..lines.len()).filter(|&at| !lines[at].trim_ascii().is_empty()) {
            *levels.entry(depth(at)).or_default() += self.bytes([at]) + SHORTEST_GAP / 8;
        }
        levels.pop_last();
        let mut total = 0;
        let fitting = levels.into_iter().take_while(|(_, bytes)| {
            total += bytes;
            total <= SMALL_ROOM * self.room
        });
        if let Some((deepest, _)) = fitting.last() {
            (0..lines.len()).for_each(|at| self.kept[at] |= depth(at) <= deepest);
        }
    }

    fn gaps(&self) -> Vec<Range<usize>> {
        let gaps = runs(self.kept.len(), |at| !self.kept[at]).map(|gap| (self.bytes(gap.clone()), gap));
        let mut gaps: Vec<_> = gaps.filter(|(bytes, _)| *bytes >= SHORTEST_GAP).collect();
        gaps.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
        let mut left = SMALL_ROOM * self.room;
        while gaps.len() > MOST_GAPS
            && let Some((bytes, _)) = gaps.pop_if(|(bytes, _)| *bytes <= left)
        {
            left -= bytes;
        }
        gaps.sort_by_key(|(_, gap)| gap.start);
        gaps.into_iter().map(|(_, gap)| gap).collect()
    }
}
