//! Unusual rows, and how many of them are enough to show.

use std::ops::Range;

/// A value that more rows than this have marks a kind of row, of which one example is enough.
pub(crate) const RARE_ROWS: usize = 25;
/// Where there are more rare values than this, being rare is normal.
pub(crate) const RARE_KINDS: usize = 20;

/// Why a row is unusual, the most important first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    Failure,
    /// Few rows have its value, or no row that is shown does.
    Rare,
    /// Its number is far from the others.
    Outlier,
    /// Its time is much later than that of the row before.
    Pause,
    /// A counter skips or resets.
    Skip,
    /// A value changes after it has long been the same.
    Change,
    /// It has the least or the greatest number. A reader takes the greatest that is shown for the greatest of all.
    Bound,
}

/// Rows that are unusual in one way, the most unusual first. Rows count from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Finding {
    pub reason: Reason,
    pub rows: Vec<usize>,
}

/// One of `rows`, unless one is outside `middle` and so is shown anyway.
pub(crate) fn example(rows: &[usize], middle: &Range<usize>) -> Vec<usize> {
    let is_hidden = rows.iter().all(|row| middle.contains(row));
    rows.iter().copied().take(usize::from(is_hidden)).collect()
}

/// All of `rows` if they are few, and otherwise an [`example`].
pub(crate) fn all_or_example(rows: &[usize], middle: &Range<usize>) -> Vec<usize> {
    if rows.len() <= RARE_ROWS { rows.to_vec() } else { example(rows, middle) }
}

/// The first item of each list, then the second of each, and so on, so that a long list hides no short one.
pub(crate) fn in_turn<L: IntoIterator>(lists: impl IntoIterator<Item = L>) -> impl Iterator<Item = L::Item> {
    let mut queue: std::collections::VecDeque<_> = lists.into_iter().map(IntoIterator::into_iter).collect();
    std::iter::from_fn(move || {
        loop {
            let mut list = queue.pop_front()?;
            if let Some(item) = list.next() {
                queue.push_back(list);
                return Some(item);
            }
        }
    })
}
