//! What the rules have decided for each line, and the edits that result.

use std::collections::BTreeSet;
use std::ops::Range;

use super::pattern::{Captures, Trimmed};
use super::rule::{Note, Patterns, Place};
use crate::document::{Edit, Line, NewLine, Role};

/// Lines that were cut in more places than this share one note at the end, which says that it covers the whole output.
const MOST_LOCAL_NOTES: usize = 6;

pub struct Verdicts<'a> {
    /// The filter at work, by a number of the caller's.
    pub filter: usize,
    /// For each line, whether that filter's tool printed it. Empty if it printed them all.
    pub own: Vec<bool>,
    rows: Vec<Row<'a>>,
    tallies: Vec<Tally<'a>>,
    /// The tallies that gather lines from all over the text. They are few, however many others there are.
    shared: Vec<usize>,
    /// The text of every [`Fate::Replaced`] and [`Fate::Annotated`].
    written: String,
}

struct Row<'a> {
    raw: &'a str,
    /// What the rules see.
    line: Trimmed<'a>,
    has_prefix: bool,
    /// What its prefix calls the task that printed it.
    task: &'a str,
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
    /// With the lines before `end`, it gives way to this text.
    Replaced {
        text: Range<usize>,
        end: usize,
    },
    /// It stays, and this note follows it, if it is not empty.
    Annotated(Range<usize>),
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

impl<'a> Verdicts<'a> {
    pub fn new(lines: &[Line<'a>]) -> Self {
        let row = |original: &Line<'a>| {
            let line = Trimmed::new(original.text);
            // After a carriage return comes another record, which a pattern's last hole would take too.
            let is_open = original.is_plain() && memchr::memchr(b'\r', line.bare.as_bytes()).is_none();
            let fate = if is_open { Fate::Open } else { Fate::Exact };
            Row {
                raw: original.text,
                line,
                has_prefix: false,
                task: "",
                fate,
                tally: None,
                is_counted: false,
                filter: 0,
            }
        };
        let (own, tallies, shared, written) = Default::default();
        Self { filter: 0, own, rows: lines.iter().map(row).collect(), tallies, shared, written }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn line(&self, at: usize) -> Trimmed<'a> {
        self.rows[at].line
    }

    /// Whether no rule has changed the line, and one may.
    pub fn is_open(&self, at: usize) -> bool {
        matches!(self.rows[at].fate, Fate::Open) && self.is_own(at)
    }

    pub fn is_own(&self, at: usize) -> bool {
        self.own.get(at) != Some(&false)
    }

    pub fn is_gone(&self, at: usize) -> bool {
        matches!(self.rows[at].fate, Fate::Gone)
    }

    pub fn task(&self, at: usize) -> &'a str {
        self.rows[at].task
    }

    pub fn has_carriage_return(&self, at: usize) -> bool {
        self.rows[at].raw.ends_with('\r')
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
            let is_match = prefix.capture(row.line, &mut captures);
            let capture = |wanted: &str| captures.iter().find(|(name, _)| *name == wanted).map(|(_, text)| *text);
            if let Some(inner) = capture("line").filter(|_| is_match) {
                (row.line, row.has_prefix, row.task) = (Trimmed::new(inner), true, capture("task").unwrap_or(row.task));
            }
        }
    }

    /// Removes `lines`, which count as one item of `note`, and puts `text` in their place if there is one.
    pub fn replace(&mut self, lines: Range<usize>, text: Option<&str>, note: Option<&'a Note>) {
        let tally = note.map(|note| self.tally(note, lines.start));
        let mut saved_bytes = 0;
        for row in &mut self.rows[lines.clone()] {
            saved_bytes += row.raw.len().cast_signed() + 1;
            (row.fate, row.tally, row.filter) = (Fate::Gone, tally, self.filter);
        }
        self.rows[lines.start].is_counted = true;
        if let Some(text) = text {
            self.rows[lines.start].fate = Fate::Replaced { text: self.write(text), end: lines.end };
            saved_bytes -= text.len().cast_signed() + 1;
        }
        if let Some(tally) = tally.map(|index| &mut self.tallies[index]) {
            tally.count += 1;
            tally.saved_bytes += saved_bytes;
        }
    }

    /// Removes `lines` for the sake of `note`, which does not count them.
    pub fn remove_uncounted(&mut self, lines: Range<usize>, note: &'a Note) {
        let tally = Some(self.tally(note, lines.start));
        self.rows[lines]
            .iter_mut()
            .for_each(|row| (row.fate, row.tally, row.filter) = (Fate::Gone, tally, self.filter));
    }

    /// Keeps `lines` from other rules, and puts `[… words]` after them for as long as the omissions of `note` are made.
    pub fn annotate(&mut self, lines: Range<usize>, words: &str, note: &'a Note) {
        let tally = self.tally(note, lines.start);
        self.tallies[tally].saved_bytes -= words.len().cast_signed();
        for at in lines.clone() {
            let text = self.write(if at + 1 == lines.end { words } else { "" });
            (self.rows[at].fate, self.rows[at].tally) = (Fate::Annotated(text), Some(tally));
        }
    }

    fn write(&mut self, text: &str) -> Range<usize> {
        self.written.push_str(text);
        self.written.len() - text.len()..self.written.len()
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
        // What was just put back may have parted a gap in two.
        self.localise();
        let changed = self.rows.iter().filter(|row| matches!(row.fate, Fate::Gone | Fate::Replaced { .. }));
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
            self.tallies[local].saved_bytes += row.raw.len().cast_signed() + 1;
        }
    }

    /// The edits that leave the lines as the rules have decided, with a note for each omission.
    pub fn edits(&self) -> Vec<Edit> {
        let (mut edits, mut notes, mut closing_notes) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_noted = vec![false; self.tallies.len()];
        // Where the lines that have gone since the last one that stays start, and whether that one is blank.
        let (mut gap, mut follows_a_break, mut at) = (0, true, 0);
        loop {
            let row = self.rows.get(at);
            if let Some(index) =
                row.and_then(|row| row.tally).filter(|&index| !std::mem::replace(&mut is_noted[index], true))
            {
                let tally = &self.tallies[index];
                if tally.is_closing { &mut closing_notes } else { &mut notes }.push(tally.words());
            }
            let doubles_a_break = gap < at && (follows_a_break || !notes.is_empty());
            if row.is_some_and(|row| matches!(row.fate, Fate::Gone) || row.is_blank() && doubles_a_break) {
                at += 1;
                continue;
            }
            if !notes.is_empty() {
                edits.push(Edit::omit(gap..at, std::mem::take(&mut notes).join(", ")));
            } else if gap < at {
                edits.push(Edit::cut(gap..at, Vec::new()));
            }
            let Some(row) = row else { break };
            gap = at + 1;
            match &row.fate {
                Fate::Replaced { text, end } => {
                    let new = vec![NewLine::new(self.written[text.clone()].trim_ascii_end(), Role::Plain)];
                    edits.push(if row.tally.is_some() {
                        Edit::cut(at..*end, new)
                    } else {
                        Edit::layout(at..*end, new)
                    });
                    gap = *end;
                }
                Fate::Annotated(words) if !words.is_empty() => {
                    edits.push(Edit::omit(gap..gap, &self.written[words.clone()]))
                }
                _ => {}
            }
            (follows_a_break, at) = (row.is_blank(), gap);
        }
        edits.extend((!closing_notes.is_empty()).then(|| Edit::summary(self.len(), closing_notes.join(", "))));
        edits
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
