//! One pass over every row of an array or a table, sorting its values into columns.

use std::ops::Range;

use super::column::{Cell, Class, Column, Tally};
use crate::engines::headroom::keys::Keys;
use crate::json::{Type, Value};
use crate::rows::Table;

/// The most columns that are followed.
const COLUMNS: usize = 256;
/// A row that is an array of up to this many values is a record, with a column for each place.
const TUPLE: usize = 32;

pub struct Profile<'a> {
    pub rows: usize,
    /// The rows that sampling would drop.
    pub middle: Range<usize>,
    /// The first is the rows themselves.
    pub columns: Vec<Column<'a>>,
    /// False for a table, where a text that is all digits cannot be told from a number.
    pub is_typed: bool,
    /// The first rows with a field that came too late to have a column.
    pub unfollowed: Tally,
    children: Vec<Children<'a>>,
}

/// The columns nested in a column.
#[derive(Default)]
struct Children<'a> {
    keys: Keys<'a>,
    members: Vec<usize>,
    elements: Vec<usize>,
}

impl<'a> Profile<'a> {
    /// `None` if the rows are too unlike each other for some to stand for the rest.
    pub fn of_values(rows: &[Value<'a>], middle: Range<usize>) -> Option<Self> {
        let mut profile = Self::new(rows.len(), middle, true);
        let is_tuple = rows.iter().filter(|row| row.size() > TUPLE + 1).count() <= rows.len() / 10;
        for (row, &value) in rows.iter().enumerate() {
            profile.add(0, row, value, if is_tuple { TUPLE } else { 0 });
        }
        let fields = profile.children[0].members.iter().map(|&column| profile.columns[column].present.count);
        let shared: usize = fields.filter(|count| count * 10 >= rows.len()).sum();
        let all: usize = rows.iter().map(|row| row.members().count()).sum();
        profile.finish().filter(|_| shared * 10 >= all * 8)
    }

    pub fn of_table(table: &Table<'a>, middle: Range<usize>) -> Option<Self> {
        let mut profile = Self::new(table.rows.len(), middle, false);
        let (names, mut cells) = (table.names(), Vec::new());
        let width = names.len();
        for name in names {
            profile.new_column(name.into_owned(), false)?;
        }
        for (row, text) in table.rows.iter().enumerate() {
            table.read_cells(text, &mut cells);
            let is_regular = cells.len() == width;
            let middle = &profile.middle;
            profile.columns[0].add(row, Cell::new(if is_regular { Class::Object } else { Class::Array }, text), middle);
            for (column, cell) in profile.columns[1..].iter_mut().zip(&cells).filter(|_| is_regular) {
                column.add(row, cell_of_text(cell), middle);
            }
        }
        profile.finish().filter(|profile| profile.columns[0].class(Class::Object).count * 2 > profile.rows)
    }

    fn new(rows: usize, middle: Range<usize>, is_typed: bool) -> Self {
        let (columns, children) = (vec![Column::default()], vec![Children::default()]);
        Self { rows, middle, columns, is_typed, unfollowed: Tally::default(), children }
    }

    fn finish(mut self) -> Option<Self> {
        for column in &mut self.columns {
            column.skip_to(self.rows, &self.middle);
        }
        let blank = self.columns[0].class(Class::Null).count + self.columns[0].class(Class::Empty).count;
        let commonest = self.columns[0].classes().iter().map(|tally| tally.count).max()?;
        (commonest * 10 >= (self.rows - blank) * 9).then_some(self)
    }

    /// An array's first `places` elements get a column each, and the others share one.
    fn add(&mut self, column: usize, row: usize, value: Value<'a>, places: usize) {
        self.columns[column].add(row, cell_of(value), &self.middle);
        if value.size() == 1 {
            return;
        }
        let mut guess = 0;
        for (key, member) in value.members() {
            match self.children[column].keys.find(key.raw(), guess).or_else(|| self.new_member(column, key)) {
                Some(number) => {
                    guess = number + 1;
                    self.add(self.children[column].members[number], row, member, 0);
                }
                None => self.unfollowed.add(row, &self.middle),
            }
        }
        for (place, element) in value.elements().enumerate() {
            let place = place.min(places);
            if place == self.children[column].elements.len() {
                let index = if place < places { place.to_string() } else { String::new() };
                let new = self.new_column(format!("{}[{index}]", self.columns[column].path), place == places);
                self.children[column].elements.extend(new);
            }
            match self.children[column].elements.get(place) {
                Some(&child) => self.add(child, row, element, 0),
                None => self.unfollowed.add(row, &self.middle),
            }
        }
    }

    fn new_member(&mut self, parent: usize, key: Value<'a>) -> Option<usize> {
        let Column { path, is_repeated, .. } = self.columns.get(parent).filter(|_| self.columns.len() < COLUMNS)?;
        let (dot, name) = (if path.is_empty() { "" } else { "." }, key.raw().trim_matches('"'));
        let column = self.new_column(format!("{path}{dot}{name}"), *is_repeated)?;
        self.children[parent].members.push(column);
        Some(self.children[parent].keys.add(key.raw()))
    }

    fn new_column(&mut self, path: String, is_repeated: bool) -> Option<usize> {
        (self.columns.len() < COLUMNS).then(|| {
            self.columns.push(Column::new(path, is_repeated));
            self.children.push(Children::default());
            self.columns.len() - 1
        })
    }
}

fn cell_of(value: Value<'_>) -> Cell<'_> {
    let text = value.raw();
    let class = match value.kind() {
        Type::Number => return Cell::parse(text),
        Type::Null => Class::Null,
        Type::Bool => Class::Bool,
        Type::String if text.len() > 2 => Class::Text,
        Type::Array if value.size() > 1 => Class::Array,
        Type::Object if value.size() > 1 => Class::Object,
        _ => Class::Empty,
    };
    Cell::new(class, text)
}

fn cell_of_text(text: &str) -> Cell<'_> {
    match text {
        "" | "\"\"" => Cell::new(Class::Empty, text),
        "NULL" | "null" | "\\N" => Cell::new(Class::Null, text),
        "true" | "false" => Cell::new(Class::Bool, text),
        _ => Cell::parse(text),
    }
}
