//! CSV and SQL tables: long ones are sampled, and padded ones closed up.

use super::Draft;
use super::sample::Sampler;
use crate::rows::{Table, close_tables};

pub fn write(text: &str, sampler: Option<Sampler<'_>>) -> Option<Draft> {
    let table = Table::parse(text)?;
    let sample = sampler.and_then(|sampler| sampler.of_table(text, &table));
    let mut lines: Vec<&str> = Vec::new();
    let notes: Vec<_> = sample.iter().flat_map(|sample| sample.kept().map(|row| (row, sample.before(row)))).collect();
    let last_notes = sample.as_ref().and_then(|sample| sample.after());
    if sample.is_some() {
        lines.extend(table.header);
        lines.extend(notes.iter().flat_map(|(row, notes)| notes.as_deref().into_iter().chain([table.rows[*row]])));
        lines.extend(last_notes.as_deref().into_iter().chain(table.footer.lines()));
    } else if table.delimiter().is_none() {
        lines.extend(text.lines());
    }
    // A note's words may line up with the columns by chance, but it is no row.
    let is_note = |line: &str| sample.is_some() && line.starts_with('[') && line.ends_with(']');
    let padded: Vec<_> = lines
        .iter()
        .map(|line| if is_note(line) { "" } else { line })
        .filter(|_| table.delimiter().is_none())
        .collect();
    let closed = close_tables(&padded, |_| false);
    let mut texts: Vec<_> = lines.into_iter().map(Some).collect();
    closed.iter().flat_map(|table| &table.lines).for_each(|(at, text)| texts[*at] = text.as_deref());

    let out = texts.into_iter().flatten().collect::<Vec<_>>().join("\n");
    let sampled = Vec::from_iter(sample.map(|sample| sample.original));
    (!closed.is_empty() || !sampled.is_empty()).then_some(Draft {
        text: out,
        technique: "compact-table",
        sampled,
        has_cut_strings: false,
    })
}
