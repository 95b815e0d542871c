//! The lines that a reader looks for among many of one shape: where a steady value changes, where a number jumps, and
//! where a column has its least or greatest number.

use std::cmp::Reverse;

/// A value is steady once this many lines in a row have it.
pub const STEADY: usize = 30;
/// How many words of a line are read, from one end or from each.
const WORDS: usize = 8;
/// The most changes that are given. Where they are many, those after the longest calms come first.
const MOST_CHANGES: usize = 12;

/// The lines where a word that had long stayed the same changes, as when `drift=0` becomes `drift=7`.
pub fn changes<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<usize> {
    // For each place: its last word, and how many lines in a row have had it.
    let mut places = [(None, 0); 2 * WORDS];
    let mut found = Vec::new();
    for (at, line) in lines.enumerate() {
        let (mut first, mut last) = (line.split_ascii_whitespace(), line.split_ascii_whitespace().rev());
        let mut calm = 0;
        for (place, (word, count)) in places.iter_mut().enumerate() {
            let new = if place < WORDS { first.next() } else { last.next() };
            if new != *word {
                calm = calm.max(*count);
                (*word, *count) = (new, 0);
            }
            *count += 1;
        }
        if calm >= STEADY {
            found.push((Reverse(calm), at));
        }
    }
    found.sort_unstable();
    found.into_iter().take(MOST_CHANGES).map(|(_, at)| at).collect()
}

/// For each column of numbers, the line where it leaves its usual steps by the most, as in a spike, a reset or a skipped
/// count, and the line where it first falls below zero after a long time.
pub fn jumps<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let mut columns: [Vec<(f64, usize)>; WORDS] = Default::default();
    for (at, line) in lines.enumerate() {
        for (column, word) in columns.iter_mut().zip(line.split_ascii_whitespace()) {
            column.extend(number(word).map(|number| (number, at)));
        }
    }
    // Many words of hex read as numbers too, so nearly every line up to the last must have one.
    let numeric = columns.iter().filter(|numbers| numbers.last().is_some_and(|(_, at)| numbers.len() * 10 > at * 9));
    numeric.flat_map(|numbers| [jump(numbers), first_negative(numbers)]).flatten().collect()
}

fn first_negative(numbers: &[(f64, usize)]) -> Option<usize> {
    numbers.iter().find(|(number, _)| *number < 0.0).map(|(_, at)| *at).filter(|at| *at >= STEADY)
}

fn jump(numbers: &[(f64, usize)]) -> Option<usize> {
    let steps = || numbers.windows(2).map(|pair| (pair[1].0 - pair[0].0, pair[1].1));
    let mut sorted: Vec<_> = steps().map(|(step, _)| step).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let (tail, last) = (sorted.len().div_ceil(20), sorted.len().checked_sub(1)?);
    let (low, high) = (*sorted.get(tail)?, sorted[last - tail]);
    // The small term absorbs the rounding in steps that are all meant to be the same.
    let reach = 10.0 * (high - low).abs() + 1e-6 * high.abs();
    let excess = |step: f64| (low - step).max(step - high) - reach;
    let most = excess(sorted[0]).max(excess(sorted[last]));
    // The way back from a spike is about as long as the way there, which comes first.
    steps().find(|(step, _)| most > 0.0 && excess(*step) >= most / 2.0).map(|(_, at)| at)
}

/// The numbers that one place in the lines has had: how many, and the least and the greatest with their lines.
#[derive(Clone, Copy)]
struct Column {
    count: usize,
    least: (f64, usize),
    greatest: (f64, usize),
}

/// The lines with the least and the greatest number of each column. A reader takes the largest that it sees for the largest.
pub fn extremes<'a>(lines: impl ExactSizeIterator<Item = &'a str>) -> Vec<usize> {
    let mut columns = [Column { count: 0, least: (f64::MAX, 0), greatest: (f64::MIN, 0) }; WORDS];
    let all = lines.len();
    for (at, line) in lines.enumerate() {
        for (column, word) in columns.iter_mut().zip(line.split_ascii_whitespace()) {
            let Some(number) = number(word) else { continue };
            column.count += 1;
            if number < column.least.0 {
                column.least = (number, at);
            }
            if number > column.greatest.0 {
                column.greatest = (number, at);
            }
        }
    }
    let numeric = columns.iter().filter(|column| column.count * 2 > all);
    numeric.flat_map(|column| [column.least.1, column.greatest.1]).collect()
}

/// The number in `12`, `loss=0.5,` or `80ms`.
fn number(word: &str) -> Option<f64> {
    let word = word.trim_end_matches([',', ';', '%', 'm', 's']);
    word.ends_with(|last: char| last.is_ascii_digit()).then(|| word.rsplit('=').next()?.parse().ok())?
}
