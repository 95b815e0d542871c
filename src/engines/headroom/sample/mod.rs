//! Which rows of a long array to keep: both ends and the unusual ones, with facts about all of them.

mod column;
mod facts;
mod oddities;
mod profile;
mod spellings;
mod trouble;

use std::ops::Range;

use self::profile::Profile;
use crate::ccr::Original;
use crate::engines::{Context, notation};
use crate::json::Value;
use crate::rows::Table;

/// The most unusual rows that are kept from one array.
const ODD_ROWS: usize = 60;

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
        self.sample(text, Profile::of_values(rows, self.middle(rows.len())?)?)
    }

    pub fn of_table(self, text: &str, table: &Table<'_>) -> Option<Sample> {
        self.sample(text, Profile::of_table(table, self.middle(table.rows.len())?)?)
    }

    fn middle(self, rows: usize) -> Option<Range<usize>> {
        self.is_long(rows).then(|| self.ends..rows - self.ends)
    }

    fn sample(self, text: &str, mut profile: Profile<'_>) -> Option<Sample> {
        let (middle, total) = (profile.middle.clone(), profile.rows);
        let oddities::Found { rows: odd, reasons, has_more } = oddities::find(&mut profile, ODD_ROWS);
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
        let facts = facts::of(&profile).map(|facts| format!(". All {total} rows: {facts}")).unwrap_or_default();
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
