//! CSV and SQL tables: long ones are sampled, and a SQL client's loses its padding.

use super::draft::Draft;
use super::sample::{Sampler, kept};
use crate::document::Role;
use crate::rows::Table;

pub fn write(text: &str, sampler: Option<Sampler<'_>>) -> Option<Draft> {
    let table = Table::parse(text)?;
    let sample = sampler.and_then(|sampler| sampler.of_table(text, &table));
    let unpadded = table.unpadded();
    if sample.is_none() && unpadded.is_none() {
        return None;
    }
    let mut draft = Draft::new("compact-table");
    draft.has_table = true;
    if let Some(header) = unpadded.as_ref().map(|rows| rows[0].as_str()).or(table.header) {
        draft.start_line(Role::Heading, Some(1));
        draft.text.push_str(header);
    }
    for row in kept(sample.as_ref(), table.rows.len()) {
        draft.push_notes(sample.as_ref().and_then(|sample| sample.before(row)));
        draft.start_line(Role::Row, Some(2));
        draft.text.extend([unpadded.as_ref().map_or(table.rows[row], |rows| &rows[row + 1]), "\n"]);
    }
    draft.push_notes(sample.as_ref().and_then(|sample| sample.after()));
    draft.start_line(Role::Plain, None);
    draft.text.push_str(table.footer);
    draft.sampled.extend(sample.map(|sample| sample.original));
    Some(draft)
}
