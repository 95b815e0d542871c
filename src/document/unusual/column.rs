//! The values that one field has, row after row, and which of them stand out.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use super::finding::{Finding, RARE_KINDS, RARE_ROWS, Reason, all_or_example, example, in_turn};
use super::steps::{pauses, skips};

/// A column with more distinct texts or numbers than these is not a set of categories, and they are no longer counted.
const TEXT_CATEGORIES: usize = 128;
const NUMBER_CATEGORIES: usize = 16;
/// A column with up to this many values holds states or codes, and each deserves an example.
const STATES: usize = 8;
/// A value is steady once this many rows in a row have it.
const STEADY: usize = 30;
/// A value that changes more often than this, such as a page number, is expected to.
const MOST_CHANGES: usize = 10;

/// What a value measures, if anything.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Measure {
    None,
    Number(f64),
    /// In seconds.
    Time(f64),
}

#[derive(Default)]
pub(crate) struct Column<'a> {
    count: usize,
    /// The rows of each value. Empty once there are too many values.
    categories: HashMap<&'a str, Vec<usize>>,
    is_varied: bool,
    /// Each with its row.
    numbers: Vec<(f64, usize)>,
    times: Vec<(f64, usize)>,
    /// The latest value, its row, and how many rows in a row have had it.
    latest: (&'a str, usize, usize),
    changes: Vec<Change>,
}

/// The end of a steady value.
struct Change {
    before: usize,
    after: usize,
    /// Whether the old value is back in the very next row, so that the row before says nothing new.
    is_brief: bool,
}

impl<'a> Column<'a> {
    /// Takes in one value. Rows come in order. Says whether it is known to have come before.
    pub fn add(&mut self, row: usize, text: &'a str, measure: Measure) -> bool {
        self.count += 1;
        match measure {
            Measure::Number(number) if number.is_finite() => self.numbers.push((number, row)),
            Measure::Time(seconds) => self.times.push((seconds, row)),
            _ => {}
        }
        let mut is_known = false;
        if !self.is_varied {
            let rows = self.categories.entry(text).or_default();
            is_known = !rows.is_empty();
            rows.push(row);
            if self.categories.len() > if self.is_numeric() { NUMBER_CATEGORIES } else { TEXT_CATEGORIES } {
                (self.is_varied, self.categories) = (true, HashMap::default());
            }
        }
        let (value, before, run) = self.latest;
        let is_new = value != text;
        if let Some(change) = self.changes.last_mut().filter(|change| change.after == before) {
            change.is_brief = is_new;
        }
        if is_new && run >= STEADY && self.changes.len() <= MOST_CHANGES {
            self.changes.push(Change { before, after: row, is_brief: false });
        }
        self.latest = (text, row, if is_new { 1 } else { run + 1 });
        is_known
    }

    /// How many values it has taken in.
    pub fn len(&self) -> usize {
        self.count
    }

    fn is_numeric(&self) -> bool {
        self.numbers.len() * 2 > self.count
    }

    /// Each number with its row, in order.
    pub fn numbers(&self) -> &[(f64, usize)] {
        &self.numbers
    }

    /// Every value with its rows, the commonest first. `None` if there are too many.
    pub fn categories(&self) -> Option<Vec<(&'a str, &[usize])>> {
        let mut values: Vec<_> = self.categories.iter().map(|(text, rows)| (*text, &rows[..])).collect();
        values.sort_by_key(|(text, rows)| (Reverse(rows.len()), *text));
        (!self.is_varied).then_some(values)
    }

    /// The unusual rows. Those outside `middle` are shown anyway, and so may serve as examples.
    pub fn findings(&self, middle: &Range<usize>) -> Vec<Finding> {
        let mut found = Vec::new();
        let mut add = |reason, rows: Vec<usize>| found.extend((!rows.is_empty()).then_some(Finding { reason, rows }));
        if self.times.len() * 2 > self.count {
            add(Reason::Pause, pauses(&self.times));
            return found;
        }
        self.rare_values(middle).into_iter().for_each(|rows| add(Reason::Rare, rows));
        if self.is_numeric() && self.categories.len() != 1 {
            add(Reason::Outlier, outliers(&self.numbers));
            add(Reason::Skip, skips(&self.numbers));
            add(Reason::Bound, [f64::min, f64::max].into_iter().flat_map(|pick| self.bound(pick, middle)).collect());
        }
        if self.changes.len() <= MOST_CHANGES {
            let rows = |change: &Change| [change.after].into_iter().chain((!change.is_brief).then_some(change.before));
            add(Reason::Change, self.changes.iter().flat_map(rows).collect());
        }
        found
    }

    /// The rows of each value, if there are few enough values to be states.
    pub fn states(&self) -> Vec<Vec<usize>> {
        let values = self.categories().filter(|values| values.len() <= STATES).unwrap_or_default();
        values.into_iter().map(|(_, rows)| rows.to_vec()).collect()
    }

    /// The rows of each value that is far less common than a typical row's, and an example of each state.
    fn rare_values(&self, middle: &Range<usize>) -> Vec<Vec<usize>> {
        let values = self.categories().unwrap_or_default();
        let typical = values.iter().map(|(_, rows)| rows.len() * rows.len()).sum::<usize>() / self.count.max(1);
        let is_rare = |rows: &[usize]| rows.len() * 25 <= typical && rows.len() * 50 <= self.count;
        let are_states = values.len() <= STATES;
        // The rare values of a measurement are only its tails.
        if !are_states && (self.is_numeric() || values.iter().filter(|(_, rows)| is_rare(rows)).count() > RARE_KINDS) {
            return Vec::new();
        }
        let shown = |(_, rows): &(&str, &[usize])| match is_rare(rows) {
            true => Some(all_or_example(rows, middle)),
            false => are_states.then(|| example(rows, middle)),
        };
        values.iter().rev().filter_map(shown).collect()
    }

    fn bound(&self, pick: fn(f64, f64) -> f64, middle: &Range<usize>) -> Vec<usize> {
        let bound = self.numbers.iter().map(|(number, _)| *number).reduce(pick);
        let rows = self.numbers.iter().filter(|(number, _)| Some(*number) == bound).map(|(_, row)| *row);
        example(&rows.collect::<Vec<_>>(), middle)
    }
}

/// The rows whose number is further from the next than the bulk of the column is wide, the most extreme first, and the
/// few below zero in a column that otherwise has none.
fn outliers(numbers: &[(f64, usize)]) -> Vec<usize> {
    let count = numbers.len();
    let tail = (count / 50).max(5).min(count / 10);
    if tail == 0 {
        return Vec::new();
    }
    let mut numbers = numbers.to_vec();
    let order = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    numbers.select_nth_unstable_by(tail, order);
    numbers[tail + 1..].select_nth_unstable_by(count - 2 * (tail + 1), order);
    // Both tails, each from the edge of the bulk outwards.
    let (low, high) = numbers.split_at_mut(count - tail - 1);
    let low = &mut low[..=tail];
    low.sort_unstable_by(|a, b| order(b, a));
    high.sort_unstable_by(order);
    let (edge, width) = (low[0].0, high[0].0 - low[0].0);
    let beyond = |tail: &[(f64, usize)]| {
        let is_gap = |pair: &[(f64, usize)]| (pair[1].0 - pair[0].0).abs() > width || edge >= 0.0 && pair[1].0 < 0.0;
        let far = tail.windows(2).position(is_gap).map_or(&[][..], |gap| &tail[gap + 1..]);
        far.iter().rev().take(RARE_ROWS).map(|(_, row)| *row).collect::<Vec<_>>()
    };
    in_turn([beyond(high), beyond(low)]).collect()
}
