//! JSON in a layout that costs fewer tokens, and that a model reads without being taught.
//!
//! ```text
//! [JSON, reformatted]
//! {next=null items=[3 rows, each with kind=disk; columns: id size.gb
//! a1 20
//! a2 40 note="almost full"
//! "3" 80]}
//! ```
//!
//! Each table names its own columns, as [`columns`] plans them, so nothing has to be looked up elsewhere in the text.

mod bulk;
mod columns;

use self::bulk::Bulk;
use self::columns::{Extra, Plan};
use super::draft::Draft;
use super::sample::{Sample, Sampler, kept};
use super::spelling::{self, Place};
use crate::block::Evidence;
use crate::document::{Note, Role};
use crate::json::{Tree, Type, Value};

pub const TECHNIQUE: &str = "compact-json";

/// Each sampled array is read and stored whole, those inside it included, so their nesting is bounded.
const SAMPLED_DEPTH: usize = 3;
/// An object with fewer objects in it than this has them as fields, and not as rows.
const FEWEST_KEYED_ROWS: usize = 4;

/// Lays out one value, under `title`. Without a sampler, nothing is left out.
pub fn write(value: Value<'_>, sampler: Option<Sampler<'_>>, title: &str) -> Draft {
    let roots = [value];
    let mut writer = Writer::new(&roots, value.raw(), sampler, title);
    writer.value(roots[0], Place::Spaced);
    writer.draft
}

/// Lays out `documents`, which are all of `text` and at least one, as an array.
pub fn write_rows(text: &str, documents: &[Tree<'_>], sampler: Option<Sampler<'_>>, title: &str) -> Draft {
    let roots: Vec<_> = documents.iter().map(Tree::root).collect();
    let mut writer = Writer::new(&roots, text, sampler, title);
    writer.list(text, &roots);
    writer.draft
}

struct Writer<'s, 'a> {
    draft: Draft,
    sampler: Option<Sampler<'s>>,
    bulk: Option<Bulk<'s, 'a>>,
    /// How many tables are open, and how many sampled arrays.
    tables: usize,
    samples: usize,
    /// Set inside a table's heading or cell, which must stay on one line.
    is_flat: bool,
}

impl<'s, 'a> Writer<'s, 'a> {
    fn new(roots: &'s [Value<'a>], text: &'a str, sampler: Option<Sampler<'s>>, title: &str) -> Self {
        let mut draft = Draft::new(TECHNIQUE);
        draft.start_line(Role::Note(Note::Title), Some(0));
        draft.text.push_str(title);
        draft.start_line(Role::Heading, Some(1));
        let bulk =
            sampler.filter(|sampler| sampler.context.block.evidence != Evidence::None).map(|_| Bulk::new(roots, text));
        Self { draft, sampler, bulk, tables: 0, samples: 0, is_flat: false }
    }

    fn push(&mut self, text: &str) {
        self.draft.text.push_str(text);
    }

    fn value(&mut self, value: Value<'a>, place: Place) {
        match value.kind() {
            Type::String if self.bulk.as_ref().is_some_and(|bulk| bulk.write(&mut self.draft.text, value)) => {
                self.draft.has_cut_strings = true;
            }
            Type::String => spelling::write(&mut self.draft.text, value.raw(), place),
            Type::Array => self.list(value.raw(), &value.elements().collect::<Vec<_>>()),
            Type::Object => self.object(value),
            _ => self.push(value.raw()),
        }
    }

    fn object(&mut self, object: Value<'a>) {
        self.push("{");
        let rows = || object.members().map(|(_, row)| row);
        let may_be_table =
            !self.is_flat && rows().all(|row| row.kind() == Type::Object) && rows().count() >= FEWEST_KEYED_ROWS;
        let (keys, rows): (Vec<_>, Vec<_>) = object.members().filter(|_| may_be_table).unzip();
        if let Some(plan) = Plan::of(&rows, true) {
            self.table(&plan, &keys, &rows, None);
        } else {
            for (index, (key, value)) in object.members().enumerate() {
                self.push(if index > 0 { " " } else { "" });
                spelling::write(&mut self.draft.text, key.raw(), Place::Key);
                self.push("=");
                self.value(value, Place::Spaced);
            }
        }
        self.push("}");
    }

    /// An array, or JSON lines, whose text is `text`.
    fn list(&mut self, text: &str, rows: &[Value<'a>]) {
        let sampler = self.sampler.filter(|_| !self.is_flat && self.samples < SAMPLED_DEPTH);
        let is_long = sampler.is_some_and(|sampler| sampler.is_long(rows.len()));
        let sample = sampler.and_then(|sampler| sampler.of_array(text, rows));
        let shown = || kept(sample.as_ref(), rows.len());
        let objects: Vec<_> = shown().map(|row| rows[row]).filter(|row| row.kind() == Type::Object).collect();
        let may_be_table = !self.is_flat && objects.len() * 10 > shown().count() * 8;
        self.samples += usize::from(is_long);
        self.push("[");
        if let Some(plan) = may_be_table.then(|| Plan::of(&objects, false)).flatten() {
            self.table(&plan, &[], rows, sample.as_ref());
        } else {
            // A line break costs a token, which only a large row repays in legibility.
            let is_tall = !self.is_flat && rows.len() > 1 && rows[0].size() > 20;
            let level = self.draft.level() + 1;
            for (count, row) in shown().enumerate() {
                let notes = sample.as_ref().and_then(|sample| sample.before(row));
                if notes.is_some() || is_tall && count > 0 {
                    self.draft.push_notes(notes);
                    self.draft.start_line(Role::Row, Some(level));
                } else if count > 0 {
                    self.push(" ");
                }
                self.value(rows[row], Place::Spaced);
            }
        }
        if let Some(sample) = sample {
            self.draft.push_notes(sample.after());
            self.draft.sampled.push(sample.original);
        }
        self.push("]");
        self.samples -= usize::from(is_long);
    }

    /// `keys` is empty for an array, and has each row's key for an object of objects.
    fn table(&mut self, plan: &Plan<'a>, keys: &[Value<'a>], rows: &[Value<'a>], sample: Option<&Sample>) {
        self.push(&match sample {
            Some(sample) => format!("{} of {} rows shown", sample.kept().count(), rows.len()),
            None => format!("{} rows", rows.len()),
        });
        for (index, (path, value)) in plan.constants.iter().enumerate() {
            self.draft.text.extend([if index == 0 { ", each with " } else { " " }, path, "="]);
            self.cell(Some(*value), Place::Spaced);
        }
        for start in &plan.starts {
            self.draft.text.extend(["; each ", &start.path, " below starts with \"", start.text, "\""]);
        }
        self.push(if plan.has_gaps { "; columns (- means absent): " } else { "; columns: " });
        self.push(&plan.header);
        self.tables += 1;
        self.draft.has_table = true;
        // The header may be on the last row of another table, and then needs that one's header too.
        let level = self.draft.level() + 1;
        let (mut cells, mut extras) = (Vec::new(), Vec::new());
        for row in kept(sample, rows.len()) {
            self.draft.push_notes(sample.and_then(|sample| sample.before(row)));
            self.draft.start_line(Role::Row, Some(level));
            self.draft.text.extend(std::iter::repeat_n(' ', self.tables - 1));
            if rows[row].kind() == Type::Object {
                plan.split(rows[row], &mut cells, &mut extras);
                self.row(plan, keys.get(row).copied(), &cells, &extras);
            } else {
                self.push("(not an object) ");
                self.value(rows[row], Place::Spaced);
            }
        }
        self.tables -= 1;
    }

    fn row(&mut self, plan: &Plan<'a>, key: Option<Value<'a>>, cells: &[Option<Value<'a>>], extras: &[Extra<'_, 'a>]) {
        let (separator, place) = if plan.is_spaced { (" ", Place::Spaced) } else { (",", Place::Commas) };
        if key.is_some() {
            self.cell(key, place);
        }
        for (column, &cell) in cells[..plan.columns].iter().enumerate() {
            self.push(if column > 0 || key.is_some() { separator } else { "" });
            match plan.starts.iter().find(|start| start.column == column).zip(cell) {
                Some((start, cell)) => {
                    spelling::write(&mut self.draft.text, &["\"", &cell.raw()[1 + start.text.len()..]].concat(), place)
                }
                None => self.cell(cell, place),
            }
        }
        for extra in extras {
            self.draft.text.extend([separator, extra.prefix]);
            spelling::write(&mut self.draft.text, extra.key.raw(), Place::Path);
            self.push("=");
            self.value(extra.value, place);
        }
    }

    /// A cell is written on one line, so that the cells after it can still be counted.
    fn cell(&mut self, cell: Option<Value<'a>>, place: Place) {
        self.is_flat = true;
        match cell {
            Some(value) => self.value(value, place),
            None => self.push("-"),
        }
        self.is_flat = false;
    }
}
