//! The whole rows that are left of JSON whose middle or end was cut off.

use std::ops::Range;

use crate::json::{self, Document};
use crate::text::without_bom;

/// Fewer objects or bytes than this are no table.
const FEWEST_ROWS: usize = 3;
const FEWEST_BYTES: usize = 500;
/// An object that does not close is read up to the cut, so the number of tries bounds the work.
const BROKEN_OBJECTS: usize = 16;

/// Objects that follow one another in an array.
pub struct Remnant<'a> {
    pub span: Range<usize>,
    pub rows: Vec<Document<'a>>,
}

/// The runs of whole objects in a text that starts as JSON, if they are most of it.
pub fn remnants(text: &str) -> Vec<Remnant<'_>> {
    let opens = |rest: &str| rest.trim_ascii_start().starts_with(['"', '{']);
    if !without_bom(text).trim_ascii_start().strip_prefix(['{', '[']).is_some_and(opens) {
        return Vec::new();
    }
    let (mut found, mut at, mut broken, mut values) = (Vec::new(), 0, 0, 0);
    while let Some(offset) = text[at..].find('{').filter(|_| broken < BROKEN_OBJECTS && values < json::MAX_VALUES) {
        let start = at + offset;
        at = start + 1;
        let is_element = text[..start].trim_ascii_end().ends_with(['[', ',']);
        if !is_element || !text[at..].trim_ascii_start().starts_with('"') {
            continue;
        }
        let run = run_at(text, start, &mut values);
        broken += usize::from(run.rows.is_empty());
        at = at.max(run.span.end);
        if run.rows.len() >= FEWEST_ROWS && run.span.len() >= FEWEST_BYTES {
            found.push(run);
        }
    }
    if found.iter().map(|run| run.span.len()).sum::<usize>() * 2 < text.len() { Vec::new() } else { found }
}

/// `values` counts what has been parsed, which is all held in memory.
fn run_at<'a>(text: &'a str, start: usize, values: &mut usize) -> Remnant<'a> {
    let mut run = Remnant { span: start..start, rows: Vec::new() };
    let mut rest = &text[start..];
    while rest.starts_with('{')
        && *values < json::MAX_VALUES
        && let Ok(row) = Document::parse_prefix(rest)
    {
        let after = &rest[row.root().span().end..];
        run.span.end = text.len() - after.len();
        *values += row.root().size();
        run.rows.push(row);
        rest = after.trim_ascii_start().strip_prefix(',').unwrap_or_default().trim_ascii_start();
    }
    run
}
