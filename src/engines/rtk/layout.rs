//! Takes out what only arranges text for the eye: rulers, boxes and padding.

use super::Limits;
use super::sheet::{Edit, Line, Role, runs};
use super::signs::leading_clock;
use crate::text::split_number;

/// Closing a gap saves one token and breaks a phrase that may be searched for, so it is done only in a table of at
/// least this many rows and gaps, or to a gap this wide.
const FEWEST_ROWS: usize = 3;
const FEWEST_GAPS: usize = 8;
const WIDE_GAP: usize = 8;

/// For each line, whether it is a row of a table that is worth closing up.
fn table_rows(lines: &[Line<'_>]) -> Vec<bool> {
    let gaps = |line: &Line<'_>| {
        let text = line.text.trim_ascii().as_bytes();
        text.windows(3).filter(|three| (three[0] != b' ') & (three[1] == b' ') & (three[2] == b' ')).count()
    };
    let gaps: Vec<_> = lines.iter().map(|line| if line.is_plain() { gaps(line) } else { 0 }).collect();
    let mut rows = vec![false; lines.len()];
    // One line without gaps, such as a ruler or the widest row, does not end a table.
    for run in runs(lines.len(), |index| gaps[index] > 0 || index > 0 && gaps[index - 1] > 0) {
        let gaps = &gaps[run.clone()];
        if gaps.iter().filter(|gaps| **gaps > 0).count() >= FEWEST_ROWS && gaps.iter().sum::<usize>() >= FEWEST_GAPS {
            rows[run].fill(true);
        }
    }
    rows
}

/// Whether the text ends in a month, after which a date pads its day.
fn ends_in_month(text: &str) -> bool {
    let months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    months.iter().any(|month| text.ends_with(month))
}

fn is_box(c: char) -> bool {
    ('\u{2500}'..='\u{259f}').contains(&c)
}

/// Shortens rulers, drops borders and closes up columns.
pub fn padding(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut header = "";
    let mut tight = String::new();
    let in_table = table_rows(lines);
    for (index, line) in lines.iter().enumerate() {
        let text = line.text.trim_ascii_end();
        if !line.is_plain() {
            header = "";
            continue;
        }
        if is_border(text.trim_ascii_start()) {
            edits.push(Edit::remove(index..index + 1));
            continue;
        }
        let is_aligned = |other: usize| lines.get(other).and_then(number_end) == number_end(line);
        let right_aligned = number_end(line).is_some() && (is_aligned(index + 1) || is_aligned(index.wrapping_sub(1)));
        tight.clear();
        tight.push_str(if right_aligned || text.is_empty() { "" } else { &text[..line.indent()] });
        let had_columns = tighten(text, line.indent(), header, in_table[index], &mut tight);
        header = if !had_columns {
            ""
        } else if header.is_empty() {
            text
        } else {
            header
        };
        if tight != line.text {
            edits.push(Edit::change(index, tight.clone(), Role::Plain));
        }
    }
    edits
}

/// Where the line's first word ends, if that is a number.
fn number_end(line: &Line<'_>) -> Option<usize> {
    let (number, rest) = split_number(&line.text)?;
    Some(number.len() + rest.find(' ')?)
}

fn is_border(text: &str) -> bool {
    let drawn = |c: char| is_box(c) || "+-=|: ".contains(c);
    let has_joints = || !text.is_ascii() || text.contains("-+") || text.contains("- -") || text.contains("-  -");
    text.len() >= 8 && text.chars().all(drawn) && has_joints()
}

/// Writes `text` from `start` on with single spaces and short rulers, and says whether it had columns.
fn tighten(text: &str, start: usize, header: &str, in_table: bool, tight: &mut String) -> bool {
    let bytes = text.as_bytes();
    let (mut at, mut copied) = (start, start.min(text.len()));
    let (mut had_columns, mut quoted) = (false, false);
    while at < bytes.len() {
        let byte = bytes[at];
        // Spaces between quotes are a value's own.
        quoted ^= matches!(byte, b'"' | b'`')
            || byte == b'\'' && (quoted || at == 0 || !bytes[at - 1].is_ascii_alphanumeric());
        let may_run = matches!(byte, b' ' | b'=' | b'-' | b'_' | b'*' | b'#') && bytes.get(at + 1) == Some(&byte);
        if quoted || !may_run && byte != 0xe2 {
            at += 1;
            continue;
        }
        let c = text[at..].chars().next().unwrap_or_default();
        let end = text.len() - text[at..].trim_start_matches(c).len();
        let count = (end - at) / c.len_utf8();
        let short = match c {
            ' ' => {
                had_columns = true;
                // After a bar or a timestamp may come a line of another program, or a tree's entry, with its own indentation.
                let after_time =
                    || leading_clock(text).is_some_and(|clock| clock < at && !text[clock..at].contains(' '));
                let indents = (text[..at].ends_with('|') || at < 48 && after_time())
                    && !text[end..].starts_with(|c: char| c.is_ascii_digit() || c == '|');
                let is_padding = count >= WIDE_GAP || in_table && !(count == 2 && ends_in_month(&text[..at]));
                Some(" ")
                    .filter(|_| is_padding && !indents && !spans_a_heading(header, at, end) && !is_comparison(text))
            }
            '│' | '┃' | '║' => Some("|"),
            '─' | '━' | '═' | '⎯' if count > 1 => Some("--"),
            _ if c.is_ascii() && count >= 8 => Some(&text[at..at + 3]),
            _ if is_box(c) && count >= 4 => Some(&text[at..at + c.len_utf8()]),
            _ => None,
        };
        if let Some(short) = short {
            tight.push_str(&text[copied..at]);
            tight.push_str(short);
            copied = end;
        }
        at = end;
    }
    tight.push_str(&text[copied..]);
    had_columns
}

/// A test's expected and actual values, which may differ in nothing but spaces.
fn is_comparison(text: &str) -> bool {
    let starts = ["E ", "+", "- ", "? ", "> ", "< ", "Expected", "Received", "expected", "actual", "got", "want"];
    starts.iter().any(|start| text.trim_ascii_start().starts_with(start))
}

/// Whether a gap has a whole heading above it. It is then an empty cell, and stays wide.
fn spans_a_heading(header: &str, start: usize, end: usize) -> bool {
    let above = header.as_bytes().get(start..end.min(header.len())).unwrap_or_default();
    let mut words = runs(above.len(), |index| above[index] != b' ');
    words.any(|word| word.start >= 2 && above[word.start - 2] == b' ' && above[word.end..].starts_with(b"  "))
}
