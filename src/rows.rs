//! Where a text's rows are. Headroom, which samples them, and queries, which fetch them, must number them alike.

use std::borrow::Cow;

use crate::json::{Type, Value};

/// The array that a document is about: itself, or the longest one in it.
pub fn main_array(root: Value<'_>) -> Option<Value<'_>> {
    let arrays = root.descendants().filter(|value| value.kind() == Type::Array);
    let mut main = arrays.max_by_key(|array| array.raw().len())?;
    // An array of one element is only a wrapper.
    while let (Some(only), None) = (main.elements().next(), main.elements().nth(1)) {
        let mut inner = only.descendants().filter(|value| value.kind() == Type::Array);
        match inner.find(|array| array.raw().len() > main.raw().len() / 2) {
            Some(array) => main = array,
            None => break,
        }
    }
    Some(main)
}

/// Rows under a header: CSV, TSV, or a SQL client's table. Every part is a slice of the text, with no line end.
#[derive(Debug)]
pub struct Table<'a> {
    pub header: &'a str,
    pub rows: Vec<&'a str>,
    /// What follows the rows, such as `(12 rows)`.
    pub footer: &'a str,
    pub separator: char,
}

impl<'a> Table<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let header = text.lines().find(|line| !is_ruler(line))?;
        let separator = [';', ',', '|', '│', '\t'].into_iter().max_by_key(|&mark| header.matches(mark).count())?;
        let mut table = Self { header, rows: Vec::new(), footer: "", separator };
        let width = table.cells(header).count();
        let mut rest = text;
        while !rest.is_empty() {
            let (row, later) = table.split(rest, '\n');
            let (row, later) = (row.trim_end_matches('\r'), later.unwrap_or_default());
            if !row.contains(separator) && !is_ruler(row) && !later.contains(separator) {
                break;
            }
            if !is_ruler(row) {
                table.rows.push(row);
            }
            rest = later;
        }
        table.footer = rest;
        (width > 1 && table.rows.len() > 1).then(|| {
            table.header = table.rows.remove(0);
            table
        })
    }

    /// Whether the cells are padded and drawn with bars, where CSV would quote them.
    pub fn is_drawn(&self) -> bool {
        matches!(self.separator, '|' | '│')
    }

    /// A row's cells, with their quotes and without a drawn table's padding.
    pub fn cells(&self, row: &'a str) -> impl Iterator<Item = &'a str> {
        let framed = self.is_drawn() && self.header.starts_with(self.separator);
        let inside = row.strip_prefix(self.separator).and_then(|row| row.trim_end().strip_suffix(self.separator));
        let mut rest = inside.filter(|_| framed).or(Some(row));
        std::iter::from_fn(move || {
            let cell;
            (cell, rest) = self.split(rest?, self.separator);
            Some(if self.is_drawn() { cell.trim_matches(' ') } else { cell })
        })
    }

    /// Splits at the first `mark` that is outside a quoted cell.
    fn split(&self, text: &'a str, mark: char) -> (&'a str, Option<&'a str>) {
        let (mut quoted, mut previous) = (false, self.separator);
        let mut in_quoted_cell = false;
        for (at, character) in text.char_indices() {
            if character == mark && !quoted {
                return (&text[..at], Some(&text[at + mark.len_utf8()..]));
            }
            if previous == self.separator && !quoted {
                in_quoted_cell = character == '"' && !self.is_drawn();
            }
            quoted ^= in_quoted_cell && character == '"';
            previous = character;
        }
        (text, None)
    }
}

/// A cell's text, without CSV's quotes.
pub fn unquote(cell: &str) -> Cow<'_, str> {
    match cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\"").into(),
        None => cell.into(),
    }
}

fn is_ruler(line: &str) -> bool {
    let is_stroke = |mark| matches!(mark, '-' | '+' | '=' | '|' | ':' | ' ' | '\u{2500}'..='\u{257f}');
    line.chars().all(is_stroke)
        && (line.trim().is_empty() || ["---", "===", "──", "══"].iter().any(|run| line.contains(run)))
}
