//! A text's lines, what the rules have decided for each, and the text that results.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::ops::Range;

use super::pattern::{Captures, Line};
use super::rule::{Note, Patterns, Place};
use crate::text::lines;

pub struct Sheet<'a> {
    /// The filter at work, by a number of the caller's.
    pub filter: usize,
    rows: Vec<Row<'a>>,
    tallies: Vec<Tally<'a>>,
    /// The tallies that gather lines from all over the text. They are few, however many others there are.
    shared: Vec<usize>,
    /// The text of every [`Fate::Replaced`].
    written: String,
}

struct Row<'a> {
    /// With its line ending.
    raw: &'a str,
    /// What the rules see.
    line: Line<'a>,
    has_prefix: bool,
    fate: Fate,
    /// The note that accounts for the change. Without one, the change loses nothing.
    tally: Option<usize>,
    /// The filter that made the change.
    filter: usize,
}

enum Fate {
    Open,
    Exact,
    Gone,
    Replaced(Range<usize>),
}

/// All that one note stands for.
struct Tally<'a> {
    note: &'a Note,
    count: usize,
    /// From the first line that it covers to the last.
    span: Range<usize>,
    saved_bytes: isize,
}

/// When an omission is worth its note.
#[derive(Debug, Clone, Copy)]
pub enum Worth {
    Always,
    /// When it covers this many items and as many as its rule asks for, and saves more than the note takes.
    IfItPays {
        least: usize,
        /// The same for a rule with a `least` of its own, which guards names.
        least_named: usize,
    },
}

impl<'a> Sheet<'a> {
    /// A patch may have lost its head, so it is taken to start inside a hunk.
    pub fn new(text: &'a str, is_patch: bool) -> Self {
        let mut in_hunk = is_patch;
        let row = |raw: &'a str| {
            // A hunk is file contents, whichever tool printed it.
            in_hunk = raw.starts_with("@@ -")
                || raw.starts_with("@@@ -")
                || in_hunk && raw.starts_with(['+', '-', ' ', '\\', '\n']);
            let fate = if in_hunk { Fate::Exact } else { Fate::Open };
            Row { raw, line: Line::new(raw), has_prefix: false, fate, tally: None, filter: 0 }
        };
        Self {
            filter: 0,
            rows: lines(text).map(row).collect(),
            tallies: Vec::new(),
            shared: Vec::new(),
            written: String::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn line(&self, at: usize) -> Line<'a> {
        self.rows[at].line
    }

    /// Whether no rule has changed the line, and one may.
    pub fn is_open(&self, at: usize) -> bool {
        matches!(self.rows[at].fate, Fate::Open)
    }

    /// Whether the rules see only a part of the line, so that writing it anew would lose the rest.
    pub fn has_prefix(&self, at: usize) -> bool {
        self.rows[at].has_prefix
    }

    /// Lets the rules see what follows `prefix` as a line of its own.
    pub fn look_past(&mut self, prefix: &'a Patterns) {
        let mut captures = Captures::new();
        for row in self.rows.iter_mut().filter(|row| matches!(row.fate, Fate::Open)) {
            captures.clear();
            if prefix.capture(row.line, &mut captures)
                && let Some((_, inner)) = captures.iter().find(|(name, _)| *name == "line")
            {
                (row.line, row.has_prefix) = (Line::new(inner), true);
            }
        }
    }

    /// Removes `lines`, which count as one item of `note`, and puts `text` in their place if there is one.
    pub fn replace(&mut self, lines: Range<usize>, text: Option<&str>, note: Option<&'a Note>) {
        let tally = note.map(|note| self.tally(note, lines.start));
        let mut saved_bytes = 0;
        for row in &mut self.rows[lines.clone()] {
            saved_bytes += row.raw.len().cast_signed();
            (row.fate, row.tally, row.filter) = (Fate::Gone, tally, self.filter);
        }
        if let Some(text) = text {
            let start = self.written.len();
            self.written.push_str(text);
            self.rows[lines.start].fate = Fate::Replaced(start..self.written.len());
            saved_bytes -= text.len().cast_signed() + 1;
        }
        if let Some(tally) = tally.map(|index| &mut self.tallies[index]) {
            tally.count += 1;
            tally.span = tally.span.start.min(lines.start)..tally.span.end.max(lines.end);
            tally.saved_bytes += saved_bytes;
        }
    }

    fn tally(&mut self, note: &'a Note, at: usize) -> usize {
        let is_same = |tally: &Tally<'_>| tally.note.place == note.place && tally.note.label == note.label;
        let found = if note.place == Place::Each {
            at.checked_sub(1).and_then(|above| self.rows[above].tally).filter(|&index| is_same(&self.tallies[index]))
        } else {
            self.shared.iter().copied().find(|&index| is_same(&self.tallies[index]))
        };
        found.unwrap_or_else(|| {
            self.shared.extend((note.place != Place::Each).then_some(self.tallies.len()));
            self.tallies.push(Tally { note, count: 0, span: at..at, saved_bytes: 0 });
            self.tallies.len() - 1
        })
    }

    /// Puts back the omissions that are not `worth` a note, and gives the filters whose changes remain.
    pub fn settle(&mut self, worth: Worth) -> BTreeSet<usize> {
        let mut filters = BTreeSet::new();
        for row in &mut self.rows {
            if row.tally.is_some_and(|index| !self.tallies[index].is(worth)) {
                (row.fate, row.tally) = (Fate::Open, None);
            } else if matches!(row.fate, Fate::Gone | Fate::Replaced(_)) && filters.last() != Some(&row.filter) {
                filters.insert(row.filter);
            }
        }
        filters
    }

    /// Whether the new text leaves something out.
    pub fn is_cut(&self) -> bool {
        self.rows.iter().any(|row| row.tally.is_some())
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        let (mut notes, mut closing_notes) = (Vec::new(), Vec::new());
        let mut after_gap = false;
        for (at, row) in self.rows.iter().enumerate() {
            if let Some(tally) = row.tally.map(|index| &self.tallies[index]).filter(|tally| tally.span.start == at) {
                if tally.note.place == Place::End { &mut closing_notes } else { &mut notes }.push(tally);
            }
            let is_blank = || row.raw.trim_ascii().is_empty() && matches!(row.fate, Fate::Open);
            let doubles_a_break = || !notes.is_empty() || out.is_empty() || out.ends_with("\n\n");
            if matches!(row.fate, Fate::Gone) || after_gap && is_blank() && doubles_a_break() {
                after_gap = true;
                continue;
            }
            after_gap = false;
            write_notes("", &mut notes, at, &mut out);
            match &row.fate {
                Fate::Replaced(range) => out.extend([self.written[range.clone()].trim_ascii_end(), "\n"]),
                _ => out.push_str(row.raw),
            }
        }
        write_notes("", &mut notes, self.rows.len(), &mut out);
        write_notes(" left out:", &mut closing_notes, self.rows.len(), &mut out);
        if self.rows.last().is_some_and(|row| !row.raw.ends_with('\n')) && out.ends_with('\n') {
            out.pop();
        }
        out
    }
}

impl Tally<'_> {
    fn is(&self, worth: Worth) -> bool {
        let Worth::IfItPays { least, least_named } = worth else { return true };
        let least = if self.note.least > 1 { least.max(least_named) } else { least };
        // A line of its own costs brackets and a break, which the closing notes share.
        let note_bytes = self.note.label.len() + if self.note.place == Place::End { 8 } else { 20 };
        self.count >= least.max(self.note.least) && self.saved_bytes > note_bytes.cast_signed()
    }
}

/// Writes the notes that have gathered above line `at` as one line.
fn write_notes(opening: &str, notes: &mut Vec<&Tally<'_>>, at: usize, out: &mut String) {
    if notes.is_empty() {
        return;
    }
    if !out.is_empty() && !out.ends_with('\n') {
        out.push('\n');
    }
    out.extend(["[…", opening]);
    for Tally { note, count, span, .. } in notes.drain(..) {
        if note.place != Place::End || note.label.contains("(s)") {
            let _ = write!(out, " {count}");
        }
        let label = note.label.replace("(s)", if *count == 1 { "" } else { "s" });
        out.extend([" ", &label, if span.end > at { " omitted in all," } else { "," }]);
    }
    out.pop();
    out.push_str("]\n");
}
