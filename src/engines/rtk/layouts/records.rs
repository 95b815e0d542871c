//! Records that repeat their keys: the first as it was printed, and the others as a table. A line that a reader is
//! likely to look for keeps its keys, since the header may be far above it.
//!
//! ```text
//! step 1, loss = 0.52
//! [reformatted as a table: 3 more like the line above]
//! step loss
//! 2 0.47
//! 3 0.45
//! step 4, loss = 0.44
//! ```

use std::ops::Range;

use crate::document::failure::reports_failure;
use crate::engines::rtk::sheet::{Edit, Line, Role};
use crate::engines::{notable, notation};

const FEWEST_RECORDS: usize = 10;
/// With more columns, a reader has to count them.
const MOST_KEYS: usize = 6;
const LONGEST_KEY: usize = 30;
const LEAST_SAVING: usize = 80;
/// What may stand between one field and the next, longest first.
const GLUES: [&str; 5] = [" - ", " | ", ", ", "; ", " "];

struct Field<'a> {
    key: &'a str,
    /// All that stands between the value before and this one.
    label: &'a str,
    value: &'a str,
}

struct Record<'a> {
    lines: Range<usize>,
    fields: Vec<Field<'a>>,
}

/// The key that `text` starts with, and what follows it.
fn split_key<'a>(text: &'a str, marks: &str) -> Option<(&'a str, &'a str)> {
    let end = text
        .starts_with(char::is_alphabetic)
        .then(|| text.find(|c: char| !c.is_alphanumeric() && !marks.contains(c)))??;
    (end <= LONGEST_KEY).then(|| text.split_at(end))
}

/// The fields of a line that is nothing else: `key=value`, `key: value`, or a key and a number.
fn fields(line: &str) -> Option<Vec<Field<'_>>> {
    // A tag may come first, and braces around the fields, as in JavaScript's `console.log("[tick]", { i, t })`.
    let tagged = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(line, |(_, rest)| rest);
    let (opened, mut rest) = match tagged.strip_prefix("{ ") {
        Some(inside) => (inside, line.strip_suffix(" }")?),
        None => (tagged, line),
    };
    let mut fields = Vec::new();
    while !rest.is_empty() && fields.len() < MOST_KEYS {
        let start = match fields.is_empty() {
            true => rest.get(line.len() - opened.len()..)?,
            false => GLUES.iter().find_map(|glue| rest.strip_prefix(glue))?,
        };
        let (key, after) = split_key(start, "_-.")?;
        // A number may be padded to line up.
        let is_number = |text: &&str| text.trim_start_matches([' ', '-']).starts_with(|c: char| c.is_ascii_digit());
        let signed = ["=", " = ", ": "].iter().find_map(|sign| after.strip_prefix(sign));
        let padded = signed.or_else(|| after.strip_prefix(' ').filter(is_number))?;
        let own = if is_number(&padded) { padded.trim_start_matches(' ') } else { padded };
        let value = own.split(' ').next()?.trim_end_matches([',', ';']);
        // With a sign of its own, a row of values could be read as a line that kept its keys.
        if value.is_empty() || value.contains(['"', '=', '\t', '\r']) {
            return None;
        }
        fields.push(Field { key, label: &rest[..rest.len() - padded.len()], value });
        rest = &own[value.len()..];
    }
    rest.is_empty().then_some(fields)
}

pub fn of_lines(lines: &[Line<'_>]) -> Vec<Edit> {
    let record = |(at, line)| {
        let text = Some(line).filter(|line: &&Line<'_>| line.is_plain()).map(|line| &*line.text)?;
        fields(text).filter(|_| !reports_failure(text)).map(|fields| Record { lines: at..at + 1, fields })
    };
    tables(lines, lines.iter().enumerate().filter_map(record).collect(), "line", " ")
}

/// Paragraphs of `Key: value` lines. Each takes in the blank lines after it.
pub fn of_paragraphs(lines: &[Line<'_>]) -> Vec<Edit> {
    let field = |at: usize| {
        let (key, rest) = split_key(&lines.get(at).filter(|line| line.is_plain())?.text, "_-. ")?;
        let value = rest.strip_prefix(": ").filter(|value| !value.contains(['|', '\r']))?;
        Some(Field { key, label: key, value })
    };
    let is_blank = |at: &usize| lines.get(*at).is_some_and(|line| line.text.is_empty());
    let record = |run: Range<usize>| {
        let end = run.end + (run.end..).take_while(is_blank).count();
        // A line that is no field may go on the last one, even after a blank line.
        let is_whole = (end == lines.len() || end > run.end && field(end).is_some())
            && !run.clone().any(|at| reports_failure(&lines[at].text));
        is_whole.then(|| Record { lines: run.start..end, fields: run.filter_map(field).collect() })
    };
    let records = crate::text::runs(lines.len(), |at| field(at).is_some()).filter_map(record).collect();
    tables(lines, records, "paragraph", "|")
}

fn tables<'a>(lines: &[Line<'_>], records: Vec<Record<'a>>, unit: &str, separator: &str) -> Vec<Edit> {
    let follows = |a: &Record<'_>, b: &Record<'_>| {
        a.lines.end == b.lines.start
            && a.fields.iter().map(|field| field.label).eq(b.fields.iter().map(|field| field.label))
    };
    let row = |record: &Record<'a>, cell: fn(&Field<'a>) -> &'a str| {
        record.fields.iter().map(cell).collect::<Vec<_>>().join(separator)
    };
    let table = |records: &[Record<'a>]| {
        let (first, others) = (&records[0], &records[1..]);
        let range = first.lines.start..others[others.len() - 1].lines.end;
        let whole = lines[first.lines.start..][..first.lines.len().min(first.fields.len())]
            .iter()
            .map(|line| line.text.to_string());
        let heading = [notation::more_like(others.len(), unit), row(first, |field| field.key)];
        let mut rows: Vec<_> = records.iter().map(|record| row(record, |field| field.value)).collect();
        if first.lines.len() == 1 {
            for at in sought(&rows) {
                rows[at] = lines[records[at].lines.start].text.to_string();
            }
        }
        let rows = rows.into_iter().skip(1);
        // A blank line ends the table.
        let end = (range.end < lines.len()).then(String::new);
        Edit {
            range,
            lines: whole.chain(heading).chain(rows).chain(end).map(|text| Line::new(text, Role::Final)).collect(),
        }
    };
    let is_table =
        |records: &&[Record<'_>]| records.len() >= FEWEST_RECORDS && (2..=MOST_KEYS).contains(&records[0].fields.len());
    records.chunk_by(follows).filter(is_table).map(table).filter(|edit| edit.saves(lines, LEAST_SAVING)).collect()
}

/// The rows that a loop was most likely run to show: the [`notable`] ones, the first with no finite number, and the last.
fn sought(rows: &[String]) -> Vec<usize> {
    let rows = || rows.iter().map(String::as_str);
    let is_not_finite = |cell: &str| cell.parse().is_ok_and(|number: f64| !number.is_finite());
    let diverges = rows().position(|row| row.split(' ').any(is_not_finite));
    let notable = notable::changes(rows()).into_iter().chain(notable::jumps(rows()));
    notable.chain(diverges).chain([rows().len() - 1]).collect()
}
