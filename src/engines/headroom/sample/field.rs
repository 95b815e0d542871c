//! What one field holds over all the rows of an array.

use foldhash::HashSet;

use crate::document::failure::{field_reports_failure, is_telling_name, reports_failure};
use crate::document::unusual::{self, Column, Measure};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Null,
    /// An empty string, cell, array or object.
    Empty,
    Bool,
    Number,
    Text,
    Array,
    Object,
}

/// A value with its spelling, which is what facts quote.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub class: Class,
    pub text: &'a str,
    /// Zero, unless the class is a number.
    number: f64,
}

impl<'a> Cell<'a> {
    pub fn new(class: Class, text: &'a str) -> Self {
        Self { class, text, number: 0.0 }
    }

    /// A number if `text` is one, with a decimal point or comma, and otherwise a text.
    pub fn parse(text: &'a str) -> Self {
        let bare = text.trim_matches('"');
        let with_comma = || bare.contains(',').then(|| bare.replacen(',', ".", 1).parse().ok())?;
        let is_figures = bare.ends_with(|last: char| last.is_ascii_digit());
        match is_figures.then(|| bare.parse().ok().or_else(with_comma)).flatten() {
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

    fn measure(self) -> Measure {
        match self.class {
            Class::Number => Measure::Number(self.number),
            _ => unusual::seconds(self.text.trim_start_matches('"'))
                .map_or(Measure::None, |(time, _)| Measure::Time(time)),
        }
    }
}

#[derive(Default)]
pub struct Field<'a> {
    pub path: String,
    /// Inside an array, where a row may have any number of values.
    pub is_repeated: bool,
    /// The rows of its values, by their class.
    pub classes: [Vec<usize>; 7],
    /// Its numbers, texts and booleans.
    pub column: Column<'a>,
    /// The values that report a failure, with their rows.
    pub failures: Vec<(usize, &'a str)>,
    /// The distinct ones among them, so that a value that recurs is judged once.
    failing: HashSet<&'a str>,
    /// The least and the greatest number.
    pub range: Option<(Cell<'a>, Cell<'a>)>,
    /// Whether its numbers' fractions differ in length. In a table, `3.10` may then be a version after `3.9`.
    pub has_unlike_fractions: bool,
    /// The least and greatest of the dates that have the form and zone of the first, and how many those are.
    pub dates: Option<(&'a str, &'a str, usize)>,
    pub text_bytes: usize,
    /// The length and row of the longest text.
    pub longest: (usize, usize),
    /// Its name, where that bears on whether a value is a failure.
    telling_name: Option<String>,
}

impl<'a> Field<'a> {
    pub fn new(path: String, is_repeated: bool) -> Self {
        let name = path.rsplit('.').next().filter(|name| is_telling_name(name)).map(str::to_owned);
        Self { path, is_repeated, telling_name: name, ..Self::default() }
    }

    pub fn count(&self, class: Class) -> usize {
        self.classes[class as usize].len()
    }

    /// How many values it has.
    pub fn total(&self) -> usize {
        self.classes.iter().map(Vec::len).sum()
    }

    /// Takes in one value. Rows come in order.
    pub fn add(&mut self, row: usize, cell: Cell<'a>) {
        let Cell { class, text, .. } = cell;
        self.classes[class as usize].push(row);
        let measure = cell.measure();
        match class {
            Class::Null | Class::Empty => return,
            Class::Number => self.add_number(cell),
            Class::Text => self.add_text(row, text, matches!(measure, Measure::Time(_))),
            Class::Bool | Class::Array | Class::Object => {}
        }
        let is_scalar = !matches!(class, Class::Array | Class::Object);
        let is_known = is_scalar && self.column.add(row, text, measure);
        // What is inside an array or an object has fields of its own.
        let value = if is_scalar { text } else { "…" };
        let fails = match &self.telling_name {
            _ if is_known => self.failing.contains(value),
            Some(name) => field_reports_failure(name, value),
            None => class == Class::Text && reports_failure(text),
        };
        self.failing.extend(fails.then_some(value));
        self.failures.extend(fails.then_some((row, value)));
    }

    fn add_number(&mut self, cell: Cell<'a>) {
        let (least, greatest) = self.range.get_or_insert((cell, cell));
        let fraction = |cell: &Cell<'_>| cell.text.bytes().rev().position(|byte| matches!(byte, b'.' | b','));
        self.has_unlike_fractions |= fraction(least) != fraction(&cell);
        if greatest.is_below(cell) {
            *greatest = cell;
        } else if cell.is_below(*least) {
            *least = cell;
        }
    }

    fn add_text(&mut self, row: usize, text: &'a str, is_date: bool) {
        self.text_bytes += text.len();
        self.longest = self.longest.max((text.len(), row));
        let zone = |date: &'a str| date.get(16..).and_then(|time| Some(&time[time.find(['+', '-', 'Z', ' '])?..]));
        let (least, greatest, count) = self.dates.unwrap_or((text, text, 0));
        if is_date && text.len() == least.len() && zone(text) == zone(least) {
            self.dates = Some((least.min(text), greatest.max(text), count + 1));
        }
    }
}
