//! CSV and SQL tables: long ones are sampled, and a SQL client's loses its padding.

use super::Draft;
use super::sample::Sampler;
use crate::rows::Table;

pub fn write(text: &str, sampler: Option<Sampler<'_>>) -> Option<Draft> {
    let table = Table::parse(text)?;
    let sample = sampler.and_then(|sampler| sampler.of_table(text, &table));
    let kept: Vec<_> = sample.as_ref().map_or_else(|| (0..table.rows.len()).collect(), |it| it.kept().collect());
    let closed = table.unpadded();
    if sample.is_none() && closed.is_none() {
        return None;
    }
    let line = |row: usize| closed.as_ref().map_or(table.rows[row], |rows| &rows[row + 1]);
    let mut out = String::new();
    let header = closed.as_ref().map(|rows| rows[0].as_str()).or(table.header);
    out.extend(header.into_iter().flat_map(|header| [header, "\n"]));
    for row in kept {
        out.extend(sample.as_ref().and_then(|sample| sample.before(row)).iter().flat_map(|notes| [notes, "\n"]));
        out.extend([line(row), "\n"]);
    }
    out.extend(sample.as_ref().and_then(|sample| sample.after()).iter().flat_map(|notes| [notes, "\n"]));
    out.push_str(table.footer);
    let sampled = Vec::from_iter(sample.map(|sample| sample.original));
    Some(Draft { text: out, technique: "compact-table", sampled, has_cut_strings: false })
}
