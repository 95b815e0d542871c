//! CSV and SQL tables: long ones are sampled, and a SQL client's loses its padding.

use super::draft::Draft;
use super::sample::{Sampler, kept};
use crate::block::{Block, Evidence, Purpose};
use crate::document::Role;
use crate::rows::Table;

/// A closing ruler, a count of rows and a time.
const LONGEST_FOOTER: usize = 3;

pub fn write(text: &str, block: &Block, sampler: Option<Sampler<'_>>) -> Option<Draft> {
    let table = Table::parse(text).filter(|table| is_one_result(table, block))?;
    let unpadded = table.unpadded();
    // A padded table that cannot be closed up may have rows of several lines.
    let sampler = sampler.filter(|_| unpadded.is_some() || table.delimiter().is_some());
    let sample = sampler.and_then(|sampler| sampler.of_table(text, &table));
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

/// Whether the call shows `table` to be all of one query's result or one file, and agrees on whether it has a header.
fn is_one_result(table: &Table<'_>, block: &Block) -> bool {
    let steps: Vec<_> = block.origin.producer().invocations().collect();
    let is_one = match steps[..] {
        _ if block.evidence == Evidence::Form => true,
        [step] if block.purpose == Purpose::Query => {
            let mut texts = step.arguments.iter().filter(|word| word.contains(char::is_whitespace));
            let is_one_statement = |sql: &String| !sql.trim_end().trim_end_matches(';').contains(';');
            let prints_header = match step.program.as_str() {
                "sqlite3" => step.has_argument(&["-header", "--header"]),
                _ => !["-t", "--tuples-only", "-N", "--skip-column-names"].iter().any(|flag| step.has_flag(flag)),
            };
            texts.next().is_some_and(is_one_statement)
                && texts.next().is_none()
                && (table.delimiter().is_none() || table.header.is_some() == prints_header)
        }
        [step] => step.operands().count() == 1 && !step.operands().any(|path| path.contains(['*', '?', '{'])),
        _ => false,
    };
    is_one && table.footer.lines().filter(|line| !line.trim().is_empty()).nth(LONGEST_FOOTER).is_none()
}
