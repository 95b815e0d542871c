//! The values that one word takes across the lines of a template: which of them stand out, and how to sum them up.

use foldhash::{HashMap, HashMapExt};

/// A column with more values than this is one of ids or measurements, in which no value is rare.
const MOST_VALUES: usize = 48;
/// How many lines are kept for one rare value, or for a column's extremes.
const EXAMPLES: usize = 3;
/// How many bytes of names a summary lists.
const LONGEST_NAMES: usize = 800;

pub struct Column<'a> {
    values: &'a [&'a str],
    /// Each value with its count, as first seen. Empty when there are too many.
    counts: Vec<(&'a str, usize)>,
    /// The text around the one number that varies, and that number in each row.
    numbers: Option<(usize, usize, Vec<f64>)>,
}

impl<'a> Column<'a> {
    /// Nothing, if the word is the same in every line.
    pub fn new(values: &'a [&'a str]) -> Option<Self> {
        values.iter().find(|value| **value != values[0])?;
        let mut column = Self { values, counts: count(values).unwrap_or_default(), numbers: None };
        if !column.is_time() {
            column.numbers = numbers(values);
        }
        Some(column)
    }

    fn is_time(&self) -> bool {
        self.values[0]
            .as_bytes()
            .windows(6)
            .any(|w| w[0].is_ascii_digit() && w[1] == b':' && w[4] == b':' && w[5].is_ascii_digit())
    }

    /// The rows that hold a rare value or an outlier.
    pub fn oddities(&self) -> Vec<usize> {
        let mut rows = Vec::new();
        if self.is_time() {
            return rows;
        }
        let total = self.values.len();
        let commonest = self.counts.iter().map(|(_, count)| *count).max().unwrap_or(0);
        let rare = || self.counts.iter().filter(|(_, count)| count * 8 <= commonest);
        // Where rare values are many, none is a surprise.
        if rare().count() <= 8 {
            for (value, _) in rare() {
                rows.extend((0..total).filter(|&row| self.values[row] == *value).take(EXAMPLES));
            }
        }
        if let Some((_, _, numbers)) = &self.numbers {
            rows.extend(outliers(numbers));
        }
        rows
    }

    /// The values if they are a few short names, which a reader may look for.
    fn names(&self) -> Option<String> {
        let names: Vec<_> = self.counts.iter().map(|(name, _)| *name).collect();
        let is_name = |name: &&str| name.bytes().filter(u8::is_ascii_digit).count() * 3 < name.len();
        let names = (!names.is_empty() && names.iter().all(is_name)).then(|| names.join(" "))?;
        (names.len() <= LONGEST_NAMES).then(|| format!("{{{names}}}"))
    }

    /// The values in short, or nothing if they are ids.
    pub fn summary(&self, listed: usize) -> Option<String> {
        let (first, last) = (self.values[0], self.values[self.values.len() - 1]);
        if self.is_time() {
            return Some(format!("until {}", last.trim_matches(['[', ']', '"', ','])));
        }
        let (before, after) = self.numbers.as_ref().map_or((0, 0), |(before, after, _)| (*before, *after));
        let inner = |value: &'a str| &value[before..value.len() - after];
        let body = if (1..=listed).contains(&self.counts.len()) && first.len() < 80 {
            let tally = |&(value, count): &(&'a str, usize)| match count {
                1 => inner(value).to_owned(),
                _ => format!("{} ×{count}", inner(value)),
            };
            self.counts.iter().map(tally).collect::<Vec<_>>().join(", ")
        } else if self.numbers.is_none() {
            return self.names();
        } else {
            let rows = self.numbers.as_ref()?.2.iter().zip(self.values);
            let order = |a: &(&f64, _), b: &(&f64, _)| a.0.total_cmp(b.0);
            format!("{}..{}", inner(rows.clone().min_by(order)?.1), inner(rows.max_by(order)?.1))
        };
        Some(format!("{}{{{body}}}{}", &first[..before], first[first.len() - after..].trim_end_matches(',')))
    }
}

fn count<'a>(values: &[&'a str]) -> Option<Vec<(&'a str, usize)>> {
    let mut places = HashMap::new();
    let mut counts: Vec<(&str, usize)> = Vec::new();
    let mut place = 0;
    for &value in values {
        if counts.get(place).is_none_or(|(last, _)| *last != value) {
            place = *places.entry(value).or_insert(counts.len());
        }
        if place == counts.len() {
            (place < MOST_VALUES).then(|| counts.push((value, 0)))?;
        }
        counts[place].1 += 1;
    }
    Some(counts)
}

fn numbers(values: &[&str]) -> Option<(usize, usize, Vec<f64>)> {
    let first = values[0];
    let (mut before, mut after) = (first.len(), first.len());
    for value in values {
        before = first.bytes().zip(value.bytes()).take(before).take_while(|(a, b)| a == b).count();
        after = first.bytes().rev().zip(value.bytes().rev()).take(after).take_while(|(a, b)| a == b).count();
    }
    let in_number = |c: char| c.is_ascii_digit() || c == '.';
    let before = first.get(..before)?.trim_end_matches(in_number);
    // A minus is a sign only where it does not join the number to a name.
    let before = before.strip_suffix('-').filter(|rest| !rest.ends_with(char::is_alphanumeric)).unwrap_or(before).len();
    let after = first.get(first.len() - after..)?;
    let after = after.len() - after.bytes().take_while(u8::is_ascii_digit).count();
    let number = |value: &&str| value.get(before..value.len() - after)?.parse().ok().filter(|n: &f64| n.is_finite());
    Some((before, after, values.iter().map(number).collect::<Option<_>>()?))
}

/// The rows furthest outside the range that holds most of the numbers.
fn outliers(numbers: &[f64]) -> Vec<usize> {
    let mut sorted = numbers.to_vec();
    let tenth = numbers.len() / 10;
    let low = *sorted.select_nth_unstable_by(tenth, f64::total_cmp).1;
    let high = *sorted.select_nth_unstable_by(numbers.len() - 1 - tenth, f64::total_cmp).1;
    let distance = |row: usize| (numbers[row] - high).max(low - numbers[row]);
    let mut rows: Vec<_> = (0..numbers.len()).filter(|&row| distance(row) > 3.0 * (high - low)).collect();
    rows.sort_by(|&a, &b| distance(b).total_cmp(&distance(a)));
    rows.truncate(2 * EXAMPLES);
    rows
}
