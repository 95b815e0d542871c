//! One pass over every row of an array or a table, sorting its values into fields.

use super::field::{Cell, Class, Field};
use crate::engines::headroom::keys::Keys;
use crate::json::{Type, Value};
use crate::rows::Table;

/// The most fields that are followed.
const MOST_FIELDS: usize = 256;
/// A row that is an array of up to this many values is a record, with a field for each place.
const TUPLE: usize = 32;

pub struct Profile<'a> {
    pub rows: usize,
    /// The first is the rows themselves.
    pub fields: Vec<Field<'a>>,
    /// False for a table, where a text that is all digits cannot be told from a number.
    pub is_typed: bool,
    /// The rows with a field that came too late to have a field.
    pub unfollowed: Vec<usize>,
    /// The values of the first field, with their rows. It mostly says which record a row is.
    names: Vec<(usize, &'a str)>,
    children: Vec<Children<'a>>,
}

/// The fields nested in a field.
#[derive(Default)]
struct Children<'a> {
    keys: Keys<'a>,
    members: Vec<usize>,
    elements: Vec<usize>,
}

impl<'a> Profile<'a> {
    /// `None` if the rows are too unlike each other for some to stand for the rest.
    pub fn of_values(rows: &[Value<'a>]) -> Option<Self> {
        let mut profile = Self::new(rows.len(), true);
        let is_tuple = rows.iter().filter(|row| row.size() > TUPLE + 1).count() <= rows.len() / 10;
        for (row, &value) in rows.iter().enumerate() {
            profile.add(0, row, value, if is_tuple { TUPLE } else { 0 });
        }
        let totals = profile.children[0].members.iter().map(|&field| profile.fields[field].total());
        let shared: usize = totals.filter(|count| count * 10 >= rows.len()).sum();
        let all: usize = rows.iter().map(|row| row.members().count()).sum();
        profile.finish().filter(|_| shared * 10 >= all * 8)
    }

    /// `None` if a row has another number of cells, since lines may then not be rows.
    pub fn of_table(table: &Table<'a>) -> Option<Self> {
        let mut profile = Self::new(table.rows.len(), false);
        let (names, mut cells) = (table.names(), Vec::new());
        let width = names.len();
        for name in names {
            profile.new_field(name.into_owned(), false)?;
        }
        for (row, text) in table.rows.iter().enumerate() {
            table.read_cells(text, &mut cells);
            if cells.len() != width {
                return None;
            }
            profile.fields[0].add(row, Cell::new(Class::Object, text));
            profile.names.push((row, cells[0]));
            for (field, cell) in profile.fields[1..].iter_mut().zip(&cells) {
                field.add(row, cell_of_text(cell));
            }
        }
        Some(profile)
    }

    /// The first field's path, and its value in `row`.
    pub fn name_of(&self, row: usize) -> Option<(&str, &'a str)> {
        let at = self.names.binary_search_by_key(&row, |(row, _)| *row).ok()?;
        Some((&self.fields[1].path, self.names[at].1))
    }

    fn new(rows: usize, is_typed: bool) -> Self {
        let (fields, children) = (vec![Field::default()], vec![Children::default()]);
        Self { rows, fields, is_typed, unfollowed: Vec::new(), names: Vec::new(), children }
    }

    fn finish(self) -> Option<Self> {
        let blank = self.fields[0].count(Class::Null) + self.fields[0].count(Class::Empty);
        let commonest = self.fields[0].classes.iter().map(Vec::len).max()?;
        (commonest * 10 >= (self.rows - blank) * 9).then_some(self)
    }

    /// An array's first `places` elements get a field each, and the others share one.
    fn add(&mut self, field: usize, row: usize, value: Value<'a>, places: usize) {
        self.fields[field].add(row, cell_of(value));
        self.names.extend((field == 1 && value.size() == 1).then(|| (row, value.raw())));
        if value.size() == 1 {
            return;
        }
        let mut guess = 0;
        for (key, member) in value.members() {
            match self.children[field].keys.find(key.raw(), guess).or_else(|| self.new_member(field, key)) {
                Some(number) => {
                    guess = number + 1;
                    self.add(self.children[field].members[number], row, member, 0);
                }
                None => self.unfollowed.push(row),
            }
        }
        for (place, element) in value.elements().enumerate() {
            let place = place.min(places);
            if place == self.children[field].elements.len() {
                let index = if place < places { place.to_string() } else { String::new() };
                let new = self.new_field(format!("{}[{index}]", self.fields[field].path), place == places);
                self.children[field].elements.extend(new);
            }
            match self.children[field].elements.get(place) {
                Some(&child) => self.add(child, row, element, 0),
                None => self.unfollowed.push(row),
            }
        }
    }

    fn new_member(&mut self, parent: usize, key: Value<'a>) -> Option<usize> {
        let Field { path, is_repeated, .. } = self.fields.get(parent).filter(|_| self.fields.len() < MOST_FIELDS)?;
        let (dot, name) = (if path.is_empty() { "" } else { "." }, key.raw().trim_matches('"'));
        let field = self.new_field(format!("{path}{dot}{name}"), *is_repeated)?;
        self.children[parent].members.push(field);
        Some(self.children[parent].keys.add(key.raw()))
    }

    fn new_field(&mut self, path: String, is_repeated: bool) -> Option<usize> {
        (self.fields.len() < MOST_FIELDS).then(|| {
            self.fields.push(Field::new(path, is_repeated));
            self.children.push(Children::default());
            self.fields.len() - 1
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
