//! The rows that a sample must not drop: errors, outliers, rare values and rows of another shape.
//!
//! Every test is relative to the rest of the column, so that uniform rows, however random, have no oddities.

use std::collections::BTreeSet;

use super::column::{Class, Column, Tally};
use super::profile::Profile;

/// Something that more rows than this have is a kind of row, not an accident.
const RARE_ROWS: usize = 25;
/// How many rows stand for a kind that neither end shows.
const EXAMPLES: usize = 2;
/// With more rare values or fields than this, being rare is normal.
const RARE_KINDS: usize = 20;
/// A column of numbers with up to this many values holds codes. With more, its rare values are only its tails.
const CODES: usize = 8;

/// How many reasons a note gives.
const REASONS: usize = 4;

/// The unusual rows of the middle.
pub struct Found {
    /// In order.
    pub rows: Vec<usize>,
    /// What makes them unusual.
    pub reasons: String,
    pub has_more: bool,
}

/// Rows that are unusual in one way, and in which column.
struct Oddity<'p> {
    rows: Vec<usize>,
    reason: &'static str,
    column: &'p str,
}

/// Up to `limit` rows.
pub fn find(profile: &mut Profile<'_>, limit: usize) -> Found {
    let outliers = profile.columns.iter_mut().map(outliers).collect();
    let kinds = oddities(profile, outliers);
    // Each kind takes a turn, so that many errors do not crowd out the one outlier.
    let turns = kinds.iter().map(|kind| kind.rows.len()).max().unwrap_or(0);
    let in_turn = (0..turns).flat_map(|turn| kinds.iter().filter_map(move |kind| Some((*kind.rows.get(turn)?, kind))));
    let (mut odd, mut reasons, mut has_more) = (BTreeSet::new(), Vec::new(), false);
    for (row, kind) in in_turn.filter(|(row, _)| profile.middle.contains(row)) {
        has_more = odd.len() == limit && !odd.contains(&row);
        if has_more {
            break;
        }
        let reason = [kind.reason, kind.column].join(" ").trim_end().to_owned();
        if odd.insert(row) && !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    if reasons.len() > REASONS {
        reasons.splice(REASONS.., ["…".to_owned()]);
    }
    Found { rows: odd.into_iter().collect(), reasons: reasons.join(", "), has_more }
}

/// `outliers` has the rows of each column's.
fn oddities<'p>(profile: &'p Profile<'_>, outliers: Vec<Vec<usize>>) -> Vec<Oddity<'p>> {
    let columns = &profile.columns;
    let is_few = |tally: &&Tally| tally.count * 20 <= profile.rows;
    let mut kinds = Vec::new();
    for (column, outliers) in columns.iter().zip(outliers) {
        let mut add = |reason, rows| kinds.push(Oddity { rows, reason, column: &column.path });
        let errors = &column.errors;
        add("failing", if is_few(&errors) { errors.rows.clone() } else { examples(errors) });
        add("extreme", outliers);
        // A text that happens to be all digits is no oddity.
        let numbers = column.class(Class::Number);
        let classes = column.classes().iter().filter(|tally| profile.is_typed || !std::ptr::eq(*tally, numbers));
        let values = column.present.count + column.class(Class::Absent).count;
        let odd_classes = classes.filter(|tally| tally.count * 20 <= values && column.present.count > RARE_ROWS);
        odd_classes.for_each(|tally| add("missing or odd", rare(tally)));
        rare_values(column).into_iter().for_each(|rows| add("rare", rows));
        let (length, row) = column.longest;
        if length > 40 + 5 * column.text_bytes / column.class(Class::Text).count.max(1) {
            add("long", vec![row]);
        }
    }
    let rare_fields = columns.iter().map(|column| &column.present).chain([&profile.unfollowed]).filter(is_few);
    let rare_fields: BTreeSet<_> = rare_fields.map(rare).collect();
    if rare_fields.len() <= RARE_KINDS {
        kinds.extend(rare_fields.into_iter().map(|rows| Oddity { rows, reason: "extra fields", column: "" }));
    }
    kinds
}

fn rare(tally: &Tally) -> Vec<usize> {
    if tally.count <= RARE_ROWS { tally.rows.clone() } else { examples(tally) }
}

fn examples(tally: &Tally) -> Vec<usize> {
    tally.rows.iter().copied().take(if tally.is_shown { 0 } else { EXAMPLES }).collect()
}

/// The rows of each value that is far less common than a typical row's.
fn rare_values(column: &Column<'_>) -> Vec<Vec<usize>> {
    let values = column.categories().unwrap_or_default();
    let total: usize = values.iter().map(|(_, tally)| tally.count).sum();
    let typical = values.iter().map(|(_, tally)| tally.count * tally.count).sum::<usize>() / total.max(1);
    let is_rare = |tally: &&Tally| tally.count * 25 <= typical && tally.count * 50 <= total;
    let found: Vec<_> = values.iter().map(|(_, tally)| *tally).filter(is_rare).map(rare).collect();
    let is_measure = column.numbers.len() * 2 > total && values.len() > CODES;
    if is_measure || found.len() > RARE_KINDS { Vec::new() } else { found }
}

/// The rows whose number is further from the next than the bulk of the column is wide, the most extreme first.
fn outliers(column: &mut Column<'_>) -> Vec<usize> {
    let count = column.numbers.len();
    let tail = (count / 50).max(5).min(count / 10);
    if tail == 0
        || count * 2 < column.present.count - column.class(Class::Null).count - column.class(Class::Empty).count
    {
        return Vec::new();
    }
    let numbers = &mut column.numbers;
    let order = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0);
    numbers.select_nth_unstable_by(tail, order);
    numbers[tail + 1..].select_nth_unstable_by(count - 2 * (tail + 1), order);
    let (low, high) = numbers.split_at_mut(count - tail - 1);
    let low = &mut low[..=tail];
    low.sort_unstable_by(|a, b| order(b, a));
    high.sort_unstable_by(order);
    let width = high[0].0 - low[0].0;
    let beyond = |outwards: &[(f64, usize)]| {
        let gap = outwards.windows(2).position(|pair| (pair[1].0 - pair[0].0).abs() > width);
        let far = gap.map_or(&[][..], |gap| &outwards[gap + 1..]);
        far.iter().rev().take(RARE_ROWS).map(|(_, row)| *row).collect::<Vec<_>>()
    };
    // So are the few numbers below zero in a column that otherwise has none.
    let negative = low.iter().filter(|(number, _)| *number < 0.0 && low[0].0 >= 0.0 && width > 0.0);
    let mut rows: Vec<_> = beyond(high).into_iter().chain(beyond(low)).collect();
    let negative: Vec<_> =
        negative.rev().take(RARE_ROWS).map(|(_, row)| *row).filter(|row| !rows.contains(row)).collect();
    rows.extend(negative);
    rows
}
