//! Which rows of a long array to keep: both ends and the unusual ones, with facts about all of them.

mod choice;
mod facts;
mod field;
mod profile;

use std::ops::Range;

use self::choice::Choice;
use self::facts::Facts;
use self::profile::Profile;
use crate::ccr::Original;
use crate::document::notation;
use crate::engines::Context;
use crate::json::{Type, Value};
use crate::rows::Table;

#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    /// How many rows to keep from each end.
    pub ends: usize,
    pub context: Context<'a>,
    /// What markers retrieve in place of their arrays, where those were never sent as they read here.
    pub whole: Option<&'a Original>,
}

impl Sampler<'_> {
    /// Whether an array of this many rows is long enough to sample.
    pub fn is_long(self, rows: usize) -> bool {
        rows > self.ends.saturating_mul(2)
    }

    /// `None` if every row stays. `text` is what the marker will retrieve.
    pub fn of_array(self, text: &str, rows: &[Value<'_>]) -> Option<Sample> {
        // Strings that end in a line feed are the lines of a file, as in a notebook's cell.
        let is_line = |row: &Value<'_>| row.kind() == Type::String && row.raw().ends_with("\\n\"");
        if !self.is_long(rows.len()) || rows.iter().any(is_line) {
            return None;
        }
        self.sample(text, &Profile::of_values(rows)?)
    }

    pub fn of_table(self, text: &str, table: &Table<'_>) -> Option<Sample> {
        self.sample(text, &self.is_long(table.rows.len()).then(|| Profile::of_table(table))??)
    }

    fn sample(self, text: &str, profile: &Profile<'_>) -> Option<Sample> {
        let (middle, total) = (self.ends..profile.rows - self.ends, profile.rows);
        let facts = Facts::new(profile, middle.clone());
        let Choice { rows, reasons, has_more } = Choice::of(profile, &facts, &middle);
        let (odd, reasons) = (Vec::from_iter(rows), reasons.join(", "));
        if odd.len() == middle.len() {
            return None;
        }
        let original = self
            .whole
            .cloned()
            .unwrap_or_else(|| Original::new(self.context.principal, self.context.block.share(text)));
        let unusual = match (odd.len(), has_more) {
            (0, _) => String::new(),
            (count, false) => format!(", and {count} unusual between them ({reasons})"),
            (count, true) => format!(", and {count} of the unusual ones ({reasons}); there are more"),
        };
        let facts = facts.write().map(|facts| format!(". All {total} rows: {facts}")).unwrap_or_default();
        let marker = original.ionizer(total - middle.len() + odd.len(), total);
        let notes = format!("{marker}\n[shown: the first and last {} rows{unusual}{facts}]", self.ends);
        Some(Sample { original, total, middle, odd, notes })
    }
}

/// The rows to keep, and the notes that go between them. Rows count from 0 here, and from 1 in the notes.
pub struct Sample {
    pub original: Original,
    total: usize,
    middle: Range<usize>,
    /// The rows of the middle that are kept, in order.
    odd: Vec<usize>,
    notes: String,
}

impl Sample {
    pub fn kept(&self) -> impl Iterator<Item = usize> {
        (0..self.middle.start).chain(self.odd.iter().copied()).chain(self.middle.end..self.total)
    }

    /// The lines to write before a kept row, if rows were left out there.
    pub fn before(&self, row: usize) -> Option<String> {
        let earlier = self.odd.partition_point(|odd| *odd < row).checked_sub(1).map(|place| self.odd[place]);
        let start = earlier.map_or(self.middle.start, |earlier| earlier + 1);
        let gap = match row.checked_sub(start).filter(|_| row <= self.middle.end)? {
            0 => None,
            1 => Some(notation::note(format_args!("row {row}"))),
            _ => Some(notation::note(format_args!("rows {}-{row}", start + 1))),
        };
        let lines: Vec<_> = earlier.is_none().then(|| self.notes.clone()).into_iter().chain(gap).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// The lines to write after the last row, where no rows are kept from the end.
    pub fn after(&self) -> Option<String> {
        self.before(self.total).filter(|_| self.middle.end == self.total)
    }
}

/// Which of this many rows are shown.
pub fn kept(sample: Option<&Sample>, rows: usize) -> impl Iterator<Item = usize> {
    let all = 0..if sample.is_some() { 0 } else { rows };
    sample.into_iter().flat_map(Sample::kept).chain(all)
}
