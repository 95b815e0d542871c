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
//! [`survey`] finds the runs of like objects, [`columns`] plans a table for each, this module writes the text, and
//! [`aliases`] names what it repeats.

mod aliases;
mod bulk;
mod columns;

mod survey;

use std::ops::Range;

use foldhash::HashMap;

use self::columns::{Extra, Plan};

use self::survey::{List, Name, Survey};
use super::Draft;
use super::sample::{Sample, Sampler};
use super::spelling::{self, Place};
use crate::json::{Document, Type, Value};

/// Tables that share their columns name them again when they are too many to keep in mind, and were named too many
/// bytes ago to see.
const MEMORABLE_COLUMNS: usize = 4;
const IN_SIGHT: usize = 2_000;

/// Lays out one value.
pub fn write(document: &Document<'_>, sampler: Option<Sampler<'_>>) -> Draft {
    lay_out(document.root(), None, sampler, "[JSON, reformatted]\n")
}

/// Lays out `documents`, which are all of `text` and at least one, as an array.
pub fn write_rows(text: &str, documents: &[Document<'_>], sampler: Option<Sampler<'_>>, title: &str) -> Draft {
    let roots: Vec<_> = documents.iter().map(Document::root).collect();
    lay_out(roots[0], Some(List { text, rows: &roots }), sampler, title)
}

fn lay_out<'a>(root: Value<'a>, list: Option<List<'_, 'a>>, sampler: Option<Sampler<'_>>, title: &str) -> Draft {
    let survey = Survey::of(root, list, sampler);
    let mut writer = Writer {
        survey: &survey,
        out: String::with_capacity(list.map_or(root.raw(), |list| list.text).len().min(1 << 16)),
        draft: Draft { technique: "compact-json", ..Draft::default() },
        spans: Vec::new(),
        headers: HashMap::default(),
        depth: 0,
        is_flat: false,
    };

    match list {
        Some(list) => writer.list(list, ""),
        None => writer.value(root, "", Place::Spaced),
    }
    // Only now is it known which plans were used, so the preamble is written last and put first.
    let body = writer.out.len();
    for plan in survey.plans() {
        if writer.headers.contains_key(&plan.name) {
            writer.declare(plan);
        }
    }
    Draft { text: aliases::apply(title, &writer.out, body, &writer.spans), ..writer.draft }
}

struct Writer<'s, 'a> {
    survey: &'s Survey<'a>,
    out: String,
    draft: Draft,
    /// Where the longer values are in `out`, outer before inner.
    spans: Vec<Range<usize>>,
    /// Where each shared plan's columns were last named.
    headers: HashMap<Name<'a>, usize>,
    /// How many tables are open.
    depth: usize,
    /// Set inside a table's heading or cell, which must stay on one line.
    is_flat: bool,
}

impl<'s, 'a> Writer<'s, 'a> {
    /// `key` is the key that the value is under, or that its array is.
    fn value(&mut self, value: Value<'a>, key: &'a str, place: Place) {
        let (start, index) = (self.out.len(), self.spans.len());
        // Among numbers, a name such as `$1` would be read as an amount.
        let is_long = value.raw().len() >= aliases::SHORTEST && value.kind() != Type::Number;
        if is_long {
            self.spans.push(start..start);
        }
        match value.kind() {
            Type::String => match is_long.then(|| self.survey.bulk(value)).flatten() {
                Some(bulk) => {
                    self.draft.has_cut_strings = true;
                    bulk.write(&mut self.out, value);
                }
                None => spelling::write(&mut self.out, value.raw(), place),
            },
            Type::Array if value.size() == 1 => self.out.push_str("[]"),
            Type::Array => self.list(List { text: value.raw(), rows: &value.elements().collect::<Vec<_>>() }, key),
            Type::Object => self.object(value, key),
            _ => self.out.push_str(value.raw()),
        }
        if is_long {
            self.spans[index].end = self.out.len();
        }
    }

    fn object(&mut self, object: Value<'a>, key: &'a str) {
        self.out.push('{');
        if let Some(plan) = survey::is_keyed(object).then(|| self.plan(Name { key, is_keyed: true })).flatten() {
            let (keys, rows): (Vec<_>, Vec<_>) = object.members().unzip();
            self.table(plan, &keys, &rows, None);
        } else {
            for (index, (key, value)) in object.members().enumerate() {
                self.out.extend((index > 0).then_some(' '));
                spelling::write(&mut self.out, key.raw(), Place::Key);
                self.out.push('=');
                self.value(value, key.raw(), Place::Spaced);
            }
        }
        self.out.push('}');
    }

    fn list(&mut self, list: List<'_, 'a>, key: &'a str) {
        let sample = self.survey.sample(list).filter(|_| !self.is_flat);
        self.out.push('[');
        if let Some(plan) = survey::is_of_objects(list.rows).then(|| self.plan(Name { key, is_keyed: false })).flatten()
        {
            self.table(plan, &[], list.rows, sample);
        } else {
            // A line break costs a token, which only a large row repays in legibility.
            let is_tall = !self.is_flat && list.rows.len() > 1 && list.rows[0].size() > 20;
            for (count, row) in survey::kept(sample, list.rows.len()).enumerate() {
                let note = sample.and_then(|sample| sample.before(row));
                let is_break = note.is_some() || count > 0 && is_tall;
                self.out.extend(if is_break { Some('\n') } else { (count > 0).then_some(' ') });
                self.out.extend(note);
                self.value(list.rows[row], key, Place::Spaced);
            }
        }
        if let Some(sample) = sample {
            self.out.extend(sample.after());
            self.draft.sampled.push(sample.original.clone());
        }
        self.out.push(']');
    }

    fn plan(&self, name: Name<'a>) -> Option<&'s Plan<'a>> {
        self.survey.plan(name).filter(|_| !self.is_flat)
    }

    /// The line of the preamble for the tables that share a plan.
    fn declare(&mut self, plan: &'s Plan<'a>) {
        let name = plan.name;
        let key = if name.key.is_empty() { "unnamed" } else { name.key };
        self.out.extend(["[", key, if name.is_keyed { " objects" } else { " arrays" }, " below are tables of rows"]);
        self.heading(plan);
        self.out.push_str("]\n");
    }

    fn heading(&mut self, plan: &'s Plan<'a>) {
        self.is_flat = true;
        // A reader who met the usual values first would take them for every row's.
        let opening =
            if plan.has_exceptions { ", some differ and say so as key=value, the rest have " } else { ", each with " };
        for (index, (path, value)) in plan.defaults.iter().enumerate() {
            self.out.extend([if index == 0 { opening } else { " " }, path, "="]);
            self.value(*value, "", Place::Spaced);
        }
        self.is_flat = false;
        let columns = if plan.has_gaps { "; columns (absent if - or left off): " } else { "; columns: " };
        self.out.extend([columns, &plan.header]);
    }

    /// `keys` is empty for an array, and has each row's key for an object of objects.
    fn table(&mut self, plan: &'s Plan<'a>, keys: &[Value<'a>], rows: &[Value<'a>], sample: Option<&Sample>) {
        if !plan.is_shared {
            self.out.push_str(&match sample {
                Some(sample) => format!("{} of {} rows shown", sample.kept().count(), rows.len()),
                None => format!("{} rows", rows.len()),
            });
            self.heading(plan);
        } else {
            let named_at = self.headers.entry(plan.name).or_default();
            if plan.columns > MEMORABLE_COLUMNS && self.out.len() > *named_at + IN_SIGHT {
                self.out.extend(["columns: ", &plan.header]);
                *named_at = self.out.len();
            }
        }
        self.depth += 1;
        let (mut cells, mut extras) = (Vec::new(), Vec::new());
        for row in survey::kept(sample, rows.len()) {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(' ', self.depth - 1));
            self.out.extend(sample.and_then(|sample| sample.before(row)));
            if rows[row].kind() == Type::Object {
                plan.split(rows[row], &mut cells, &mut extras);
                self.row(plan, keys.get(row).copied(), &cells, &extras);
            } else {
                self.out.push_str("(not an object) ");
                self.value(rows[row], plan.name.key, Place::Spaced);
            }
        }
        self.depth -= 1;
    }

    fn row(&mut self, plan: &Plan<'a>, key: Option<Value<'a>>, cells: &[Option<Value<'a>>], extras: &[Extra<'_, 'a>]) {
        let (separator, place) = if plan.is_spaced { (' ', Place::Spaced) } else { (',', Place::Commas) };
        let (cells, defaults) = cells.split_at(plan.columns);
        let filled = cells.iter().rposition(Option::is_some).map_or(usize::from(key.is_none()), |last| last + 1);
        for (index, cell) in key.iter().map(|key| Some(*key)).chain(cells.iter().copied().take(filled)).enumerate() {
            self.out.extend((index > 0).then_some(separator));
            self.cell(cell, place);
        }
        for ((path, default), &cell) in plan.defaults.iter().zip(defaults) {
            if cell.is_none_or(|cell| cell.raw() != default.raw()) {
                self.out.push(separator);
                self.out.extend([path, "="]);
                self.cell(cell, place);
            }
        }
        for extra in extras {
            self.out.push(separator);
            self.out.push_str(extra.prefix);
            spelling::write(&mut self.out, extra.key.raw(), Place::Path);
            self.out.push('=');
            self.value(extra.value, extra.key.raw(), place);
        }
    }

    /// A cell is written on one line, so that the cells after it can still be counted.
    fn cell(&mut self, cell: Option<Value<'a>>, place: Place) {
        self.is_flat = true;
        match cell {
            Some(value) => self.value(value, "", place),
            None => self.out.push('-'),
        }
        self.is_flat = false;
    }
}
