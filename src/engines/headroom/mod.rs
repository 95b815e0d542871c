//! The `headroom` engine: JSON and tables in a compact layout, with long arrays sampled.
//!
//! [`layout`] writes JSON without loss, and [`table`] does the same for CSV and SQL tables. Where the model can get
//! the original back, both ask [`sample`] which rows of a long array to keep.

mod api_noise;
mod draft;
mod keys;
mod layout;
mod notebook;
mod sample;
mod spelling;
mod table;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Deserialize;

use self::draft::Draft;
use self::sample::Sampler;
use super::worth::{MARKER_TOKENS, saves};
use super::{Context, PartEngine};
use crate::block::{Block, Evidence, Kind};
use crate::document::{Line, Part, Violation};
use crate::json::{Tree, Type, Value};
use crate::rows;

const TITLE: &str = "[JSON, reformatted]\n";
const LINES_TITLE: &str = "[JSON lines, reformatted as an array]\n";
const ARRAY_TITLE: &str = "[JSON array, reformatted]\n";

/// Lays JSON and tables out compactly, and samples long arrays.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Headroom {
    /// How many rows of a long array to keep from each end. An array of up to twice this many keeps every row.
    pub sample_rows: usize,
}

impl Default for Headroom {
    fn default() -> Self {
        Self { sample_rows: 100 }
    }
}

impl PartEngine for Headroom {
    fn wants(&self, block: &Block) -> bool {
        block.kind == Kind::Json || block.kind == Kind::Table && block.evidence != Evidence::None
    }

    fn edit(&self, part: &mut Part<'_>, context: &Context<'_>) -> Result<(), Violation> {
        // What an earlier stage has written may parse as data, and is not.
        let is_as_printed = part.lines().iter().all(Line::is_plain);
        let draft = is_as_printed.then(|| self.draft(&part.text(), context)).flatten();
        draft.map_or(Ok(()), |draft| draft.replace(part))
    }
}

impl Headroom {
    fn draft(&self, text: &str, context: &Context<'_>) -> Option<Draft> {
        let block = context.block;
        if rows::has_a_cut(text) {
            return None;
        }
        let escaped = (context.may_cut && block.was_escaped()).then(|| context.original());
        let sampler = Sampler { ends: self.sample_rows, context: *context, whole: escaped.as_ref() };
        let sampler = context.may_cut.then_some(sampler);
        let draft = match block.kind {
            Kind::Table => table::write(text, block, sampler),
            // It may be a file that the agent will edit.
            _ if block.evidence == Evidence::None => long_arrays(text, sampler?),
            _ => json(text, sampler),
        }?;
        // A familiar format is worth more than a few bytes, and a tool's JSON with no records in it may be a file.
        let is_shorter = draft.text.len() * 20 <= text.len() * 19;
        (draft.is_cut() || is_shorter && (draft.has_table || block.evidence != Evidence::Records)).then_some(draft)
    }
}

fn json(text: &str, sampler: Option<Sampler<'_>>) -> Option<Draft> {
    if let Some(json) = rows::python_as_json(text) {
        return python(&json, sampler);
    }
    if let Some(documents) = rows::trees(text) {
        return Some(match &documents[..] {
            [document] if notebook::is_one(document) => sampler.and_then(|_| notebook::without_images(document))?,
            [document] => one_value(document, sampler),
            _ => layout::write_rows(text, &documents, sampler, LINES_TITLE),
        });
    }
    let (start, document) = rows::embedded(text)?;
    let (before, after) = (&text[..start], &text[start + document.text().len()..]);
    let mut draft = Draft::new(layout::TECHNIQUE);
    draft.push_unchanged(before);
    draft.append(one_value(&document, sampler));
    draft.push_unchanged(after);
    Some(draft)
}

fn one_value(document: &Tree<'_>, sampler: Option<Sampler<'_>>) -> Draft {
    let pays = |quiet: &String| saves(document.text(), quiet, MARKER_TOKENS);
    let quiet = sampler.and_then(|_| api_noise::remove(document)).filter(pays);
    let has_cut_strings = quiet.is_some();
    let changed = quiet.or_else(|| rows::unnested(document));
    let Some(changed) = changed.as_deref().and_then(|text| Tree::parse(text).ok()) else {
        return layout::write(document.root(), sampler, TITLE);
    };
    let Some(sampler) = sampler else { return layout::write(changed.root(), None, TITLE) };
    // No part of the changed text was sent as it stands, so a sample's marker is of the whole.
    let whole = sampler.whole.cloned().unwrap_or_else(|| sampler.context.original());
    let mut draft = layout::write(changed.root(), Some(Sampler { whole: Some(&whole), ..sampler }), TITLE);
    draft.has_cut_strings |= has_cut_strings;
    draft
}

/// Python's rows, which have been written as `json`. What is stored is the text as it came.
fn python(json: &str, sampler: Option<Sampler<'_>>) -> Option<Draft> {
    let whole = sampler.map(|sampler| sampler.context.original());
    let sampler = sampler.map(|sampler| Sampler { whole: whole.as_ref(), ..sampler });
    let words =
        [("None", "null"), ("True", "true"), ("False", "false")].into_iter().filter(|(_, word)| json.contains(word));
    let spellings: String = words.flat_map(|(python, word)| ["; ", python, " is written ", word]).collect();
    let title = |what: &str| format!("[Python {what}{spellings}]\n");
    Some(match &rows::trees(json)?[..] {
        [document] => layout::write(document.root(), sampler, &title("literal, reformatted")),
        lines => layout::write_rows(json, lines, sampler, &title("dicts, one to a line, reformatted as an array")),
    })
}

/// JSON from a program that we do not know. Its long arrays of records are sampled, and the rest stays as it came.
fn long_arrays(text: &str, sampler: Sampler<'_>) -> Option<Draft> {
    let (start, document) = match rows::trees(text) {
        Some(mut documents) if documents.len() == 1 => (text.find(documents[0].text())?, documents.pop()?),
        Some(lines) => {
            let are_records = lines.iter().all(|line| line.root().kind() == Type::Object);
            let draft = (are_records && sampler.is_long(lines.len()))
                .then(|| layout::write_rows(text, &lines, Some(sampler), LINES_TITLE));
            return draft.filter(|draft| !draft.sampled.is_empty());
        }
        None => rows::embedded(text)?,
    };
    let (mut whole, mut done) = (Draft::new(layout::TECHNIQUE), 0);
    let is_long = |array: &Value<'_>| {
        let records = array.elements().filter(|row| row.kind() == Type::Object).count();
        sampler.is_long(records) && !notebook::is_one(&document)
    };
    let mut tried = 0;
    for array in document.root().descendants() {
        // An array within one that was tried is not tried again.
        if array.span().start < tried || !is_long(&array) {
            continue;
        }
        tried = array.span().end;
        let draft = layout::write(array, Some(sampler), ARRAY_TITLE);
        if !draft.sampled.is_empty() {
            whole.push_unchanged(&text[done..start + array.span().start]);
            whole.append(draft);
            done = start + tried;
        }
    }
    whole.push_unchanged(&text[done..]);
    (done > 0).then_some(whole)
}
