//! CSV and SQL tables: no padding or rulers, constant columns stated once, and long ones sampled.

use super::Draft;
use super::sample::Sampler;
use crate::rows::Table;

/// Under this many rows, stating a constant column once saves less than the statement costs.
const CONSTANT_ROWS: usize = 10;
/// In wider tables, spaces are too faint to count columns by.
pub const SPACED_COLUMNS: usize = 12;

pub fn write(text: &str, sampler: Option<Sampler<'_>>) -> Option<Draft> {
    let table = Table::parse(text)?;
    let sample = sampler.and_then(|sampler| sampler.of_table(text, &table));
    let kept: Vec<usize> =
        sample.as_ref().map_or_else(|| (0..table.rows.len()).collect(), |sample| sample.kept().collect());
    let names = table.names();
    let header: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    let rows: Vec<Vec<&str>> = kept.iter().map(|&row| table.cells(table.rows[row])).collect();

    let is_regular = rows.iter().all(|cells| cells.len() == header.len());
    let mut is_constant = vec![false; header.len()];
    if table.header.is_some() && is_regular && rows.len() >= CONSTANT_ROWS {
        for column in 1..header.len() {
            is_constant[column] = !["", header[column]].contains(&rows[0][column])
                && rows.iter().all(|cells| cells[column] == rows[0][column]);
        }
    }
    let separator = table.delimiter().or_else(|| separator(&header, &rows, is_regular))?;
    let write_row = |out: &mut String, row: &str, cells: &[&str]| {
        // Which cell of an irregular row is which column is anyone's guess, so the row stays as it is.
        let cells = if cells.len() == header.len() { cells } else { &[row] };
        for (column, cell) in cells.iter().enumerate().filter(|(column, _)| !is_constant[*column]) {
            out.extend((column > 0).then_some(separator));
            out.push_str(cell);
        }
    };

    let mut out = String::new();
    let constants = (0..header.len()).filter(|&column| is_constant[column]);
    let constants: Vec<_> = constants.map(|column| format!("{}={}", header[column], rows[0][column])).collect();
    if !constants.is_empty() {
        out = format!("[more columns, the same in every row shown: {}]\n", constants.join("; "));
    }
    if let Some(line) = table.header {
        write_row(&mut out, line, &header);
    }
    for (&row, cells) in kept.iter().zip(&rows) {
        out.extend((!out.is_empty()).then_some('\n'));
        out.extend(sample.as_ref().and_then(|sample| sample.before(row)));
        write_row(&mut out, table.rows[row], cells);
    }
    out.extend(sample.as_ref().and_then(|sample| sample.after()));
    if !table.footer.trim().is_empty() {
        out.extend(["\n", table.footer]);
    }
    let sampled = Vec::from_iter(sample.map(|sample| sample.original));
    let has_changed = table.delimiter().is_none() || !constants.is_empty() || !sampled.is_empty();
    has_changed.then_some(Draft { text: out, technique: "compact-table", sampled, has_cut_strings: false })
}

/// The cheapest separator that no cell holds. A space joins the word after it in one token.
fn separator(header: &[&str], rows: &[Vec<&str>], is_regular: bool) -> Option<char> {
    let cells = || rows.iter().filter(|cells| cells.len() == header.len()).flatten().chain(header);
    let may_space = is_regular && header.len() <= SPACED_COLUMNS && cells().all(|cell| !cell.is_empty());
    let choices = [(' ', may_space), (',', is_regular), ('|', true), ('\t', true)];
    choices
        .into_iter()
        .find(|&(mark, allowed)| allowed && cells().all(|cell| !cell.contains(mark)))
        .map(|(mark, _)| mark)
}
