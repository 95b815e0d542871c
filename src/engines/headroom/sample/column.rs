//! What one field holds over all the rows of an array.

use std::ops::Range;

use foldhash::HashMap;

use super::ODD_ROWS;
use super::spellings::Spellings;
use super::trouble::Signal;
use crate::document::failure::reports_failure;

/// A column with more values than this is not a set of categories, and they are no longer counted.
const CATEGORIES: usize = 128;

/// Numbers stop being categories sooner.
const NUMBER_CATEGORIES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Absent,
    Null,
    /// An empty string, cell, array or object.
    Empty,
    Bool,
    Number,
    Text,
    Array,
    Object,
}

/// Rows that have something in common.
#[derive(Default, Clone)]
pub struct Tally {
    pub count: usize,
    /// The first of them that sampling would drop: one more than could be kept, to show that there are more.
    pub rows: Vec<usize>,
    /// Whether one of them is at an end, and so is shown anyway.
    pub is_shown: bool,
}

impl Tally {
    pub fn add(&mut self, row: usize, middle: &Range<usize>) {
        self.count += 1;
        if !middle.contains(&row) {
            self.is_shown = true;
        } else if self.rows.len() <= ODD_ROWS {
            self.rows.push(row);
        }
    }
}

/// A value with its spelling, which is what facts quote.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub class: Class,
    pub text: &'a str,
    /// Zero, unless the class is a number.
    pub number: f64,
}

impl<'a> Cell<'a> {
    pub fn new(class: Class, text: &'a str) -> Self {
        Self { class, text, number: 0.0 }
    }

    /// A number if `text` is one, with a decimal point or comma, and otherwise a text.
    pub fn parse(text: &'a str) -> Self {
        let with_comma = || {
            text.trim_matches('"')
                .split_once(',')
                .and_then(|(whole, fraction)| format!("{whole}.{fraction}").parse().ok())
        };
        let is_figures = text.trim_end_matches('"').ends_with(|last: char| last.is_ascii_digit());
        match is_figures.then(|| text.parse().ok().or_else(with_comma)).flatten() {
            Some(number) => Self { class: Class::Number, text, number },
            None => Self::new(Class::Text, text),
        }
    }

    /// Numbers that differ only past their 15th digit can be the same float, and then the digits decide.
    fn is_below(self, other: Self) -> bool {
        if self.number != other.number || self.text.len().max(other.text.len()) <= 15 {
            return self.number < other.number;
        }
        match (self.text.parse::<i128>(), other.text.parse::<i128>()) {
            (Ok(own), Ok(other)) => own < other,
            _ if self.number < 0.0 => self.text > other.text,
            _ => self.text < other.text,
        }
    }
}

#[derive(Default)]
pub struct Column<'a> {
    pub path: String,
    /// Inside an array, where a row may have any number of values.
    pub is_repeated: bool,
    pub present: Tally,
    pub errors: Tally,
    classes: [Tally; 8],
    /// Each value by its spelling, until there are too many.
    values: HashMap<&'a str, Tally>,
    /// Each number with its row.
    pub numbers: Vec<(f64, usize)>,
    pub range: Option<(Cell<'a>, Cell<'a>)>,
    pub is_unsorted: bool,
    pub spellings: Spellings,
    /// Whether its dates differ in their form or zone, so that their order as text is not their order in time.
    pub has_unlike_dates: bool,
    /// The least and greatest of the texts that are dates, and how many those are.
    pub dates: Option<(&'a str, &'a str, usize)>,
    pub text_bytes: usize,
    /// The length and row of the longest text.
    pub longest: (usize, usize),
    /// Whether there were too many values to go on counting them.
    is_varied: bool,
    signal: Signal,
    next_row: usize,
}

impl<'a> Column<'a> {
    pub fn new(path: String, is_repeated: bool) -> Self {
        Self { signal: Signal::of(&path), path, is_repeated, ..Self::default() }
    }

    pub fn class(&self, class: Class) -> &Tally {
        &self.classes[class as usize]
    }

    pub fn classes(&self) -> &[Tally] {
        &self.classes
    }

    /// Every value with its rows, commonest first. `None` if there are too many.
    pub fn categories(&self) -> Option<Vec<(&'a str, &Tally)>> {
        (!self.is_varied).then(|| {
            let mut values: Vec<_> = self.values.iter().map(|(text, tally)| (*text, tally)).collect();
            values.sort_by_key(|(text, tally)| (std::cmp::Reverse(tally.count), *text));
            values
        })
    }

    /// Counts one value. Rows come in order.
    pub fn add(&mut self, row: usize, cell: Cell<'a>, middle: &Range<usize>) {
        let Cell { class, text, .. } = cell;
        self.skip_to(row, middle);
        self.next_row = row + 1;
        self.present.add(row, middle);
        self.classes[class as usize].add(row, middle);
        if !self.is_varied && matches!(class, Class::Bool | Class::Number | Class::Text) {
            self.values.entry(text).or_default().add(row, middle);
            let is_numeric = self.numbers.len() > self.class(Class::Text).count;
            self.is_varied = self.values.len() > if is_numeric { NUMBER_CATEGORIES } else { CATEGORIES };
        }
        match class {
            Class::Number => self.add_number(row, cell),
            Class::Text => self.add_text(row, text),
            _ => {}
        }
        let is_error = match (class, self.signal) {
            (Class::Number, Signal::AnyValue) => cell.number != 0.0,
            (Class::Number, Signal::HttpStatus) => (400.0..600.0).contains(&cell.number),
            (Class::Bool, Signal::AnyValue) => text == "true",
            (Class::Bool, Signal::False) => text == "false",
            (Class::Text | Class::Array | Class::Object, Signal::AnyValue) => true,
            (Class::Text, _) => reports_failure(text),
            _ => false,
        };
        if is_error {
            self.errors.add(row, middle);
        }
    }

    /// Counts the rows since the last value, and before `row`, as lacking this field.
    pub fn skip_to(&mut self, row: usize, middle: &Range<usize>) {
        if !self.is_repeated && self.next_row < row {
            let absent = &mut self.classes[Class::Absent as usize];
            absent.count += row - self.next_row;
            absent.is_shown |= self.next_row < middle.start || row > middle.end;
            let room = ODD_ROWS + 1 - absent.rows.len();
            absent.rows.extend((self.next_row.max(middle.start)..row.min(middle.end)).take(room));
        }
    }

    fn add_number(&mut self, row: usize, cell: Cell<'a>) {
        let (least, greatest) = self.range.get_or_insert((cell, cell));
        self.spellings.add_number(cell.text);
        if greatest.is_below(cell) {
            *greatest = cell;
        } else if !self.numbers.is_empty() {
            self.is_unsorted = true;
            if cell.is_below(*least) {
                *least = cell;
            }
        }
        self.numbers.push((cell.number, row));
    }

    fn add_text(&mut self, row: usize, text: &'a str) {
        self.text_bytes += text.len();
        self.longest = self.longest.max((text.len(), row));
        let bare = text.strip_prefix('"').unwrap_or(text);
        self.spellings.add_text(bare);
        if let [b'1' | b'2', _, _, _, b'-' | b'/', _, _, b'-' | b'/', ..] = bare.as_bytes() {
            let (least, greatest, count) = self.dates.unwrap_or((text, text, 0));
            let zone =
                |date: &'a str| date.get(16..).and_then(|time| time.find(['+', '-', 'Z', ' ']).map(|at| &time[at..]));
            self.has_unlike_dates |= text.len() != least.len() || zone(text) != zone(least);
            self.dates = Some((least.min(text), greatest.max(text), count + 1));
        }
    }
}
