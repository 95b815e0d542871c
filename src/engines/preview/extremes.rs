//! Finds the lines of a long text with the least and the greatest number of each column, since a reader takes the largest
//! that is shown for the largest.

use super::Lines;

/// How many words of a line are read.
const WORDS: usize = 8;

/// The numbers that one place in the lines has had: how many, and the least and the greatest with their lines.
#[derive(Clone, Copy)]
struct Column {
    count: usize,
    least: (f64, usize),
    greatest: (f64, usize),
}

pub fn of_columns(lines: &Lines<'_>) -> Vec<usize> {
    let mut columns = [Column { count: 0, least: (f64::MAX, 0), greatest: (f64::MIN, 0) }; WORDS];
    for at in 0..lines.len() {
        for (column, word) in columns.iter_mut().zip(lines.get(at).split_ascii_whitespace()) {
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
    let numeric = columns.iter().filter(|column| column.count * 2 > lines.len());
    numeric.flat_map(|column| [column.least.1, column.greatest.1]).collect()
}

/// The number in `12`, `loss=0.5,` or `80ms`.
fn number(word: &str) -> Option<f64> {
    let value = word.rsplit('=').next()?.trim_end_matches([',', ';', '%', 'm', 's']);
    value.ends_with(|last: char| last.is_ascii_digit()).then(|| value.parse().ok())?
}
