//! Groups search hits under their files.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::Limits;
use super::sheet::{Edit, Line, Role, bytes, group, runs};
use crate::text::{split_at_first, split_number};

/// Whether `text` can only be a file's path.
pub fn is_path(text: &str) -> bool {
    let is_odd = |byte: u8| (byte <= b' ') | b"\"'`<=>,;{|}*".iter().fold(false, |is_odd, odd| is_odd | (byte == *odd));
    // With no early exit, the test of all bytes is vectorised.
    text.len() < 400
        && !text.bytes().fold(false, |has_odd, byte| has_odd | is_odd(byte))
        && memchr::memchr2(b'/', b'.', text.as_bytes()).is_some()
        && text.contains(char::is_alphabetic)
}

/// The path of a line such as `path:12:text`.
pub fn numbered_path(text: &str) -> Option<&str> {
    let (path, rest) = split_at_first(text, b':')?;
    let (number, rest) = split_number(rest)?;
    // In `path-12-at 10:30:00` the first colon is the text's own.
    let is_context = || path.split('-').skip(1).any(|part| part.parse::<u32>().is_ok()) && !has_extension(path);
    (rest.starts_with(':') && !number.starts_with([' ', '0']) && is_path(path) && !is_context()).then_some(path)
}

fn has_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| end.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

/// What follows `path` in a line of that file: `12:text` for a hit, `12-text` for context.
fn after<'a>(text: &'a str, path: &str) -> Option<&'a str> {
    let (mark, rest) = text.strip_prefix(path)?.split_at_checked(1)?;
    let (number, tail) = split_number(rest)?;
    (matches!(mark, ":" | "-") && tail.starts_with(mark) && !number.starts_with(' ')).then_some(rest)
}

/// Writes `path:12:text` lines as the path, and then each line with its number.
pub fn numbered(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    let (mut at, mut done) = (0, 0);
    while at < lines.len() {
        let Some(path) = numbered_path(&lines[at].text).filter(|_| lines[at].role != Role::Settled) else {
            at += 1;
            continue;
        };
        let own = |index: usize| lines.get(index).and_then(|line| after(&line.text, path));
        let is_divider = |index: usize| lines.get(index).is_some_and(|line| line.text == "--");
        let start = at - (done..at).rev().take_while(|&index| own(index).is_some()).count();
        let end = at
            + (at..).take_while(|&index| own(index).is_some() || is_divider(index) && own(index + 1).is_some()).count();
        (at, done) = (end, end);
        let has_context = (start..end).filter_map(own).filter_map(split_number).any(|(_, rest)| rest.starts_with('-'));
        let row =
            |index: usize| Line::new(own(index).map_or("--".to_owned(), |rest| row(rest, has_context)), Role::Code);
        let heading = Line::new(path.to_owned(), Role::Settled);
        edits.push(Edit { range: start..end, lines: [heading].into_iter().chain((start..end).map(row)).collect() });
    }
    edits
}

/// A number and a tab is how a read tool shows a line, and is cheapest. Among context, a hit keeps its colon.
fn row(numbered: &str, has_context: bool) -> String {
    match split_number(numbered) {
        Some((number, rest)) if rest.starts_with('-') || !has_context && !has_column(&rest[1..]) => {
            format!("{number}\t{}", &rest[1..])
        }
        _ => numbered.to_owned(),
    }
}

/// Writes the `12:text` lines of a search in one file in the same way.
pub fn of_one_file(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let parts = |index: usize| {
        split_number(&lines[index].text)
            .filter(|(number, rest)| !number.starts_with([' ', '0']) && rest.starts_with([':', '-']))
    };
    let edit = |range: Range<usize>| {
        let found = || range.clone().filter_map(parts);

        let has_context = found().any(|(_, rest)| rest.starts_with('-'));
        let rows = lines[range.clone()].iter().map(|line| Line::new(row(&line.text, has_context), Role::Code));
        // Dates and times start like this too, but do not count up.
        let has_hit = found().any(|(_, rest)| rest.starts_with(':'));
        (range.len() >= 3 && has_hit && counts_up(&lines[range.clone()]))
            .then(|| Edit { range: range.clone(), lines: rows.collect() })
    };
    runs(lines.len(), |index| parts(index).is_some()).filter_map(edit).collect()
}

fn counts_up(lines: &[Line<'_>]) -> bool {
    let numbers = lines.iter().filter_map(|line| split_number(&line.text));
    numbers.map(|(number, _)| (number.len(), number)).is_sorted_by(|a, b| a < b)
}

fn has_column(text: &str) -> bool {
    split_number(text).is_some_and(|(number, rest)| !number.starts_with(' ') && rest.starts_with(':'))
}

/// Writes three or more `path:text` lines of one file as the path, and then each `:text`.
pub fn unnumbered(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    fn path<'a>(line: &'a Line<'_>) -> Option<&'a str> {
        let (path, rest) = split_at_first(&line.text, b':')?;
        (is_path(path) && has_extension(path) && !rest.starts_with("//") && line.role != Role::Settled).then_some(path)
    }
    let mut edits = Vec::new();
    let mut at = 0;
    for same in lines.chunk_by(|a, b| path(a) == path(b)) {
        if let Some(path) = path(&same[0]).filter(|_| same.len() >= 3) {
            let rows = same.iter().map(|line| Line::new(line.text[path.len()..].to_owned(), Role::Code));
            let lines = [Line::new(path.to_owned(), Role::Settled)].into_iter().chain(rows).collect();
            edits.push(Edit { range: at..at + same.len(), lines });
        }
        at += same.len();
    }
    edits
}

/// Among other output, groups only files with three or more hits: a single such line is more likely a message.
pub fn embedded(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let mut edits = numbered(lines, limits);
    // `db.example.com:5432: refused` starts like a hit, but its number stays the same.

    edits.retain(|edit| {
        edit.range.len() >= 3 && lines[edit.range.start].role != Role::Trace && counts_up(&edit.lines[1..])
    });
    edits
}

/// A shorter hit costs little more than its number.
const SHORTEST_MERGED: usize = 16;

/// Each heading's line, with the range of the numbered lines under it.
fn files<'a>(lines: &'a [Line<'_>]) -> impl Iterator<Item = (usize, Range<usize>)> + 'a {
    let is_row = |index: usize| lines[index].role == Role::Code && split_number(&lines[index].text).is_some();
    runs(lines.len(), is_row).filter_map(|rows| {
        let heading = rows.start.checked_sub(1)?;
        let is_whole = lines.get(rows.end).is_none_or(|next| next.role != Role::Code);
        (is_whole && lines[heading].role == Role::Settled && is_path(&lines[heading].text)).then_some((heading, rows))
    })
}

/// Gives the same text on several lines of a file once, after all of their numbers.
pub fn merge_lines(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let edit = |(_, range): (usize, Range<usize>)| {
        // Among context, where a hit keeps its colon, the order is needed.
        let parts = |index: usize| split_number(&lines[index].text).filter(|(_, text)| text.starts_with('\t'));
        let rows: Vec<_> = range.clone().map(parts).collect::<Option<_>>()?;
        let same = group(rows.iter().map(|&(number, text)| {
            ((text, if text.trim_ascii().len() < SHORTEST_MERGED { number } else { "" }), (number, text))
        }));
        let row = |same: &Vec<(&str, &str)>| {
            let numbers: Vec<_> = same.iter().map(|(number, _)| *number).collect();
            Line::new(numbers.join(",") + same[0].1, Role::Code)
        };
        (same.len() < rows.len()).then(|| Edit { range, lines: same.iter().map(row).collect() })
    };
    files(lines).filter(|(_, rows)| rows.len() > 1).filter_map(edit).filter(|edit| edit.pays(lines)).collect()
}

/// Refers to an earlier file that has the very same hits, as a copy has, or one file under two paths.
pub fn merge_files(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let mut firsts = HashMap::new();
    let edit = |(heading, rows): (usize, Range<usize>)| {
        let texts: Vec<_> = lines[rows.clone()].iter().map(|line| &*line.text).collect();
        let first = *firsts.entry(texts).or_insert(heading);
        let note = (first < heading).then(|| format!("[same hits as {}]", lines[first].text))?;
        (bytes(&lines[rows.clone()]) > 2 * note.len()).then(|| Edit::replace(rows, Line::new(note, Role::Settled)))
    };
    files(lines).filter_map(edit).collect()
}
