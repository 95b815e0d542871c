//! What stays of a very long text, for RTK's truncation and for offloading: its ends, its failures, its rare lines, its
//! changes after a long calm, its extreme numbers and its top levels.
//! Each line that stays keeps its headings, and each gap has a note.
//!
//! It reads a text in the tool's own layout, so that no line depends on a heading that an engine wrote.

mod long_line;
mod rarity;

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use super::{headings, notable, template};
use crate::document::failure::reports_failure;
use crate::text::{self, runs};

/// Failures may take this many times the room of one end, and rare lines and top levels this many each.
const FAILURE_ROOM: usize = 6;
const OTHER_ROOM: usize = 2;
/// A paragraph of up to this many lines is a record, which stays whole around a failure or a rare line.
const RECORD_LINES: usize = 12;
/// A gap of fewer bytes costs less than its note.
const SHORTEST_GAP: usize = 40;

/// A text's lines, in four bytes each, since there may be millions.
struct Lines<'a> {
    text: &'a str,
    /// Where each starts, and where the last one ends.
    starts: Vec<u32>,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Option<Self> {
        u32::try_from(text.len()).ok()?;
        let ends = text::lines(text).scan(0, |end, line| {
            *end += line.len() as u32;
            Some(*end)
        });
        Some(Self { text, starts: [0].into_iter().chain(ends).collect() })
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// With their line ends.
    fn slice(&self, lines: Range<usize>) -> &'a str {
        &self.text[self.starts[lines.start] as usize..self.starts[lines.end] as usize]
    }

    fn get(&self, at: usize) -> &'a str {
        self.slice(at..at + 1).trim_ascii_end()
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = &'a str> {
        (0..self.len()).map(|at| self.get(at))
    }

    fn depth(&self, at: usize) -> usize {
        headings::depth(self.get(at), at == 0 || self.get(at - 1).is_empty())
    }

    /// The short paragraph that a line is in, or else the line and its neighbours.
    fn around(&self, at: usize) -> Range<usize> {
        let is_filled = |line: &usize| !self.get(*line).is_empty();
        let start = at - (0..at).rev().take(RECORD_LINES).take_while(is_filled).count();
        let end = at + (at..self.len()).take(RECORD_LINES + 1).take_while(is_filled).count();
        if end - start <= RECORD_LINES { start..end.max(at + 1) } else { at.saturating_sub(1)..self.len().min(at + 2) }
    }
}

/// The lines that stay so far.
struct Choice<'a> {
    lines: Lines<'a>,
    kept: Vec<bool>,
    /// Bytes kept from each end.
    end: usize,
}

/// The preview of `text`, with about `end` bytes from each end.
pub fn of(text: &str, end: usize) -> String {
    let Some(lines) = Lines::of(text) else { return text.to_owned() };
    let failures: Vec<_> = (0..lines.len()).filter(|&at| reports_failure(lines.get(at))).collect();
    let mut choice = Choice { kept: vec![false; lines.len()], lines, end };
    let all = 0..choice.kept.len();
    choice.keep_while_room(all.clone().map(|at| at..at + 1), end);
    choice.keep_while_room(all.rev().map(|at| at..at + 1), end);
    choice.keep_failures(&failures);
    let rare: Vec<_> = rarity::rare_lines(&choice.lines).into_iter().map(|at| choice.lines.around(at)).collect();
    choice.keep_while_room(rare.into_iter(), OTHER_ROOM * end);
    let changes = notable::changes(choice.lines.iter()).into_iter().map(|at| at - 1..at + 1);
    let extremes = notable::extremes(choice.lines.iter()).into_iter().map(|at| at..at + 1);
    choice.keep_while_room(changes.chain(extremes), end);
    choice.keep_top_levels();
    choice.keep_headings();
    choice.write(&failures)
}

impl Choice<'_> {
    /// Keeps ranges of lines until they fill `room` bytes, and gives the room that is left.
    fn keep_while_room(&mut self, ranges: impl Iterator<Item = Range<usize>>, mut room: usize) -> usize {
        for range in ranges {
            if room == 0 {
                break;
            }
            for at in range {
                let is_new = !std::mem::replace(&mut self.kept[at], true);
                room =
                    room.saturating_sub(if is_new { self.lines.slice(at..at + 1).len().min(2 * self.end) } else { 0 });
            }
        }
        room
    }

    /// One of each kind comes first, so that a flood of one failure hides no other. Then come the lines around those,
    /// and then the rest.
    fn keep_failures(&mut self, failures: &[usize]) {
        let mut seen: HashMap<u64, usize> = HashMap::default();
        let mut rank = |at: usize| *seen.entry(template::of(self.lines.get(at))).and_modify(|n| *n += 1).or_default();
        let mut ranked: Vec<_> = failures.iter().map(|&at| (rank(at), at)).collect();
        ranked.sort_unstable();
        let (firsts, others) = ranked.split_at(ranked.partition_point(|(rank, _)| *rank == 0));
        let contexts: Vec<_> = firsts.iter().map(|&(_, at)| self.lines.around(at)).collect();
        let alone = |&(_, at): &(usize, usize)| at..at + 1;
        let room = self.keep_while_room(firsts.iter().map(alone).chain(contexts), FAILURE_ROOM * self.end);
        // Of failures that are too many to show, a few will do.
        let all: usize = others.iter().map(|&(_, at)| self.lines.get(at).len()).sum();
        let shown = others.iter().take_while(|(rank, _)| all <= room || *rank < 3);
        let contexts: Vec<_> = shown.clone().map(|&(_, at)| self.lines.around(at)).collect();
        self.keep_while_room(shown.map(alone).chain(contexts), room);
    }

    /// Keeps the shallowest levels of an outline, as far as each fits whole.
    fn keep_top_levels(&mut self) {
        let mut levels = std::collections::BTreeMap::<usize, usize>::new();
        for at in 0..self.lines.len() {
            *levels.entry(self.lines.depth(at)).or_default() += self.lines.get(at).len() + SHORTEST_GAP;
        }
        let totals = levels.into_iter().scan(0, |total, (depth, bytes)| {
            *total += bytes;
            Some((depth, *total))
        });
        if let Some((deepest, _)) = totals.take_while(|(_, total)| *total <= OTHER_ROOM * self.end).last() {
            (0..self.lines.len()).for_each(|at| self.kept[at] |= self.lines.depth(at) <= deepest);
        }
    }

    fn keep_headings(&mut self) {
        let mut wanted = 0;
        for at in (0..self.lines.len()).rev().filter(|&at| !self.lines.get(at).is_empty()) {
            let depth = self.lines.depth(at);
            self.kept[at] |= depth < wanted;
            wanted = if self.kept[at] { depth } else { wanted };
        }
    }

    fn write(&self, failures: &[usize]) -> String {
        let (mut out, mut done) = (String::new(), 0);
        let copy = |lines: Range<usize>, out: &mut String| {
            out.extend(text::lines(self.lines.slice(lines)).map(|line| long_line::shorten(line, self.end / 2)));
        };
        for gap in runs(self.kept.len(), |at| !self.kept[at]) {
            let hidden = self.lines.slice(gap.clone());
            if hidden.len() < SHORTEST_GAP {
                continue;
            }
            copy(done..gap.start, &mut out);
            // A note among them stands for more lines.
            let over = if hidden.contains("[… ") { "over " } else { "" };
            let _ = write!(out, "[… {over}{} line{}", gap.len(), if gap.len() == 1 { "" } else { "s" });
            let count = failures.partition_point(|&at| at < gap.end) - failures.partition_point(|&at| at < gap.start);
            if count > 0 {
                let _ = write!(out, ", {count} with a failure");
            }
            out.push_str("]\n");
            done = gap.end;
        }
        copy(done..self.kept.len(), &mut out);
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_shows, lines, name};

    #[test]
    fn a_flood_of_one_failure_is_counted_and_hides_no_other() {
        let line = |n| match n {
            15_001 => "Killed (OOM)".to_owned(),
            _ if n % 4 == 0 => format!("ERROR shard {n} is offline"),
            _ => format!("step {n}"),
        };
        let preview = of(&lines(20_000, line), 2_000);
        assert!(preview.starts_with("ERROR shard 0 ") && preview.ends_with("step 19999\n") && preview.len() < 6_000);
        assert_shows(&preview, &["\nKilled (OOM)\n", " with a failure]"]);
        let shown = preview.matches("ERROR").count();
        let counted = preview.lines().filter_map(|line| line.strip_suffix(" with a failure]")?.rsplit(' ').next());
        assert_eq!(shown + counted.map(|count| count.parse::<usize>().unwrap()).sum::<usize>(), 5_000);
    }

    #[test]
    fn a_line_that_stays_keeps_its_section_file_and_record() {
        let finding = |file: usize, n: usize| if (file, n) == (40, 30) { "cannot parse" } else { "long line" };
        let file = |file| format!("src/{}.js\n{}", name(file), lines(60, |n| format!("  {n}:1 {}", finding(file, n))));
        let preview = of(&format!("{}=== second run ===\n{}", lines(20, file), lines(700, |n| file(n + 20))), 500);
        assert_shows(
            &preview,
            &["=== second run ===\n", &format!("src/{}.js\n[… 29 lines]\n  29:1 long line\n  30:1 c", name(40))],
        );
        let first_of_tail = preview.rsplit("lines]\n").nth(1).unwrap();
        assert!(first_of_tail.contains(&name(719)), "{preview}");

        let record = |n| {
            format!(
                "Cores: 4\nName: {}\nDisk: 9\nZone: 1\nState: {}\n",
                name(n),
                if n == 500 { "Failed" } else { "Up" }
            )
        };
        assert_shows(&of(&lines(999, record), 500), &[&record(500)]);
    }

    #[test]
    fn an_odd_line_stays_among_lines_that_each_have_a_name() {
        let line = |n| {
            if n == 4_000 {
                "Förderband steht".to_owned()
            } else {
                format!("Paket {} liegt bei {}", name(n), name(n * 7))
            }
        };
        assert_shows(&of(&lines(9_000, line), 500), &[&format!("{}\nFörderband steht\n", line(3_999))]);
    }

    #[test]
    fn the_line_where_a_steady_value_changes_stays_with_the_one_before() {
        let row = |n| format!("row {n} {} amount={} drift={}", name(n), n * 37 % 900, if n < 1_234 { 0 } else { 738 });
        assert_shows(&of(&lines(3_000, row), 2_000), &[&format!("]\n{}\n{}\n[… ", row(1_233), row(1_234))]);
    }

    #[test]
    fn the_least_and_greatest_of_a_column_stay() {
        let row = |n: usize| format!("{} size={} loss={}.5", name(n), 9_000 - n.abs_diff(1_200), 2 + n.abs_diff(1_700));
        assert_shows(&of(&lines(3_000, row), 2_000), &[&row(1_200), &row(1_700)]);
    }

    #[test]
    fn a_tree_keeps_its_top_level() {
        let branch =
            |n| format!("├── {}\n{}", name(n), lines(300, |leaf| format!("│   ├── {}", name(leaf))).trim_end());
        assert_shows(
            &of(&lines(20, branch), 2_000),
            &[&format!("\n├── {}\n", name(9)), &format!("\n├── {}\n", name(10))],
        );
    }

    #[test]
    fn one_huge_line_is_cut_between_characters_and_keeps_its_failure() {
        let preview = of(&format!("{0} fatal: 磁盘已满{0}", "東京".repeat(50_000)), 6_000);
        assert!(preview.contains("fatal: 磁盘已满") && preview.len() < 8_000);
    }
}
