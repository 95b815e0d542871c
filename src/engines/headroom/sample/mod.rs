//! Which rows of a long array to keep: both ends and the unusual ones, with facts about all of them.

mod column;
mod facts;
mod oddities;
mod profile;
mod trouble;

use std::ops::Range;

use self::profile::Profile;
use crate::ccr::Original;
use crate::engines::Context;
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
        let exceptions = match (odd.len(), has_more) {
            (0, _) => String::new(),
            (count, false) => format!(", except {count} unusual ({reasons}), numbered below"),
            (count, true) => {
                format!(", except {count} of the unusual ones ({reasons}), numbered below; there are more")
            }
        };
        let facts = Some(facts::of(&profile)).filter(|facts| !facts.is_empty());
        let notes = format!(
            "{}\n[rows {}-{} are left out{exceptions}]{}",
            original.ionizer(total - middle.len() + odd.len(), total),
            middle.start + 1,
            middle.end,
            facts.map(|facts| format!("\n[all {total} rows: {facts}]")).unwrap_or_default(),
        );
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

    /// What to write before a kept row, at the start of a line.
    pub fn before(&self, row: usize) -> Option<String> {
        let label = match row {
            _ if self.middle.contains(&row) => format!("row {}: ", row + 1),
            _ if row == self.middle.end => format!("[rows {}-{}]\n", row + 1, self.total),
            _ => return None,
        };
        let is_first = row == self.odd.first().copied().unwrap_or(self.middle.end);
        Some(if is_first { format!("{}\n{label}", self.notes) } else { label })
    }

    /// What to write after the last row: the notes, if no row was kept to carry them.
    pub fn after(&self) -> Option<String> {
        self.kept().next().is_none().then(|| format!("\n{}", self.notes))
    }
}
