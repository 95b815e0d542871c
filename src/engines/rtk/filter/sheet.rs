//! A text's lines, what the rules have decided for each, and the text that results.

use std::collections::BTreeSet;
use std::ops::Range;

use super::pattern::{Captures, Line};
use super::rule::{Note, Patterns, Place};
use crate::engines::notation;
use crate::text::lines;

/// Lines that were cut in more places than this share one note at the end, which says that it covers the whole output.
const MOST_LOCAL_NOTES: usize = 6;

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
    /// Whether it is the first line of an item that the note counts.
    is_counted: bool,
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
    saved_bytes: isize,
    /// Whether its note goes at the end.
    is_closing: bool,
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
            // After a carriage return comes another record, which a pattern's last hole would take too.
            let line = Line::new(raw);
            let fate = if in_hunk || memchr::memchr(b'\r', line.trimmed.as_bytes()).is_some() {
                Fate::Exact
            } else {
                Fate::Open
            };
            Row { raw, line, has_prefix: false, fate, tally: None, is_counted: false, filter: 0 }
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
        self.rows[lines.start].is_counted = true;
        if let Some(text) = text {
            let start = self.written.len();
            self.written.push_str(text);
            self.rows[lines.start].fate = Fate::Replaced(start..self.written.len());
            saved_bytes -= text.len().cast_signed() + 1;
        }
        if let Some(tally) = tally.map(|index| &mut self.tallies[index]) {
            tally.count += 1;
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
            self.tallies.push(Tally::new(note));
            self.tallies.len() - 1
        })
    }

    /// Puts back the omissions that are not `worth` a note, and gives the filters whose changes remain.
    pub fn settle(&mut self, worth: Worth) -> BTreeSet<usize> {
        self.restore(|tally| !tally.is(worth));
        self.localise();
        self.restore(|tally| matches!(worth, Worth::IfItPays { .. }) && !tally.pays());
        let changed = self.rows.iter().filter(|row| matches!(row.fate, Fate::Gone | Fate::Replaced(_)));
        changed.map(|row| row.filter).collect()
    }

    fn restore(&mut self, is_restored: impl Fn(&Tally<'_>) -> bool) {
        for row in self.rows.iter_mut().filter(|row| row.tally.is_some_and(|index| is_restored(&self.tallies[index]))) {
            (row.fate, row.tally) = (Fate::Open, None);
        }
    }

    /// Gives each gap a tally of its own, so that its note is true of the lines that stood there. Lines of one kind that
    /// were cut in many gaps keep their one tally, for the closing note.
    fn localise(&mut self) {
        let mut gaps: Vec<Vec<usize>> = vec![Vec::new(); self.tallies.len()];
        for (gap, row) in gaps_of(&self.rows).zip(&self.rows) {
            row.tally
                .map(|index| &mut gaps[index])
                .filter(|own| own.last() != Some(&gap))
                .into_iter()
                .for_each(|own| own.push(gap));
        }
        let mut firsts = vec![None; gaps.len()];
        for (index, own) in gaps.iter().enumerate() {
            let note = self.tallies[index].note;
            self.tallies[index].is_closing |= note.place == Place::Runs && own.len() > MOST_LOCAL_NOTES;
            if !self.tallies[index].is_closing && own.len() > 1 {
                firsts[index] = Some(self.tallies.len());
                self.tallies.extend(own.iter().map(|_| Tally::new(note)));
            }
        }
        for (gap, row) in gaps_of(&self.rows).collect::<Vec<_>>().into_iter().zip(&mut self.rows) {
            let Some((index, first)) = row.tally.and_then(|index| Some((index, firsts[index]?))) else { continue };
            let local = first + gaps[index].partition_point(|earlier| *earlier < gap);
            row.tally = Some(local);
            self.tallies[local].count += usize::from(row.is_counted);
            self.tallies[local].saved_bytes += row.raw.len().cast_signed();
        }
    }

    /// Whether the new text leaves something out.
    pub fn is_cut(&self) -> bool {
        self.rows.iter().any(|row| row.tally.is_some())
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        let (mut notes, mut closing_notes) = (Vec::new(), Vec::new());
        let mut is_noted = vec![false; self.tallies.len()];
        let mut follows_a_cut = false;
        for row in &self.rows {
            if let Some(index) = row.tally.filter(|&index| !std::mem::replace(&mut is_noted[index], true)) {
                let tally = &self.tallies[index];
                if tally.is_closing { &mut closing_notes } else { &mut notes }.push(tally.words());
            }
            let doubles_a_break = || !notes.is_empty() || out.is_empty() || out.ends_with("\n\n");
            if matches!(row.fate, Fate::Gone) || follows_a_cut && row.is_blank() && doubles_a_break() {
                follows_a_cut |= row.tally.is_some();
                continue;
            }
            follows_a_cut = false;
            write_note(notation::note, &mut notes, &mut out);
            match &row.fate {
                Fate::Replaced(range) => out.extend([self.written[range.clone()].trim_ascii_end(), "\n"]),
                _ => out.push_str(row.raw),
            }
        }
        write_note(notation::note, &mut notes, &mut out);
        write_note(notation::whole_output_note, &mut closing_notes, &mut out);
        if self.rows.last().is_some_and(|row| !row.raw.ends_with('\n')) && out.ends_with('\n') {
            out.pop();
        }
        out
    }
}

impl Row<'_> {
    fn is_blank(&self) -> bool {
        matches!(self.fate, Fate::Open) && self.raw.trim_ascii().is_empty()
    }
}

/// For each row, a number that is the same for the rows of one gap: how many lines with text stay before it.
fn gaps_of(rows: &[Row<'_>]) -> impl Iterator<Item = usize> {
    rows.iter().scan(0, |staying, row| {
        *staying += usize::from(!matches!(row.fate, Fate::Gone) && !row.is_blank());
        Some(*staying)
    })
}

impl<'a> Tally<'a> {
    fn new(note: &'a Note) -> Self {
        Self { note, count: 0, saved_bytes: 0, is_closing: note.place == Place::End }
    }

    fn is(&self, worth: Worth) -> bool {
        let Worth::IfItPays { least, least_named } = worth else { return true };
        let least = if self.note.least > 1 { least.max(least_named) } else { least };
        self.count >= least.max(self.note.least) && self.pays()
    }

    fn pays(&self) -> bool {
        // A line of its own costs brackets and a break, which the closing notes share.
        let note_bytes = self.note.label.len() + if self.is_closing { 8 } else { 40 };
        self.saved_bytes > note_bytes.cast_signed()
    }

    /// `3 passing tests`, or `hints`.
    fn words(&self) -> String {
        let label = self.note.label.replace("(s)", if self.count == 1 { "" } else { "s" });
        let has_count = self.note.place != Place::End || self.note.label.contains("(s)");
        if has_count { format!("{} {label}", self.count) } else { label }
    }
}

/// Writes the notes that have gathered as one line.
fn write_note(form: fn(String) -> String, notes: &mut Vec<String>, out: &mut String) {
    if notes.is_empty() {
        return;
    }
    if !out.is_empty() && !out.ends_with('\n') {
        out.push('\n');
    }
    out.extend([&form(std::mem::take(notes).join(", ")), "\n"]);
}
