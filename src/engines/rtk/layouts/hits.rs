//! Names a file once, above its search hits.

use std::ops::Range;

use crate::document::{Edit, Line, NewLine, Role};
use crate::text::{group, runs, split_at_first, split_number};

/// Equal hits of fewer bytes keep a row each.
const SHORTEST_MERGED: usize = 12;
/// The end of a path is looked for at this many dashes and colons.
const MOST_DASHES: usize = 16;

/// What is known of the lines that start with a path and a number.
#[derive(Clone, Copy, PartialEq)]
pub enum Hits {
    /// A search that was asked for line numbers.
    Numbered,
    /// Another search. In `notes.txt:10:30 lunch`, the number is the file's own text.
    MaybeNumbered,
}

/// Whether `text` can only be a file's path.
pub fn is_path(text: &str) -> bool {
    let is_odd =
        |byte: u8| (byte <= b' ') | b"\"'`<=>,;:{|}*".iter().fold(false, |is_odd, odd| is_odd | (byte == *odd));
    let text = &text[drive(text)..];
    // With no early exit, the test of all bytes is vectorised.
    text.len() < 400
        && !text.bytes().fold(false, |has_odd, byte| has_odd | is_odd(byte))
        && memchr::memchr3(b'/', b'.', b'\\', text.as_bytes()).is_some()
        && text.contains(char::is_alphabetic)
}

/// The length of a Windows drive, such as `C:`, that `text` starts with.
fn drive(text: &str) -> usize {
    if matches!(text.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..]) { 2 } else { 0 }
}

/// What comes before and after the colon that ends a path.
fn split_path(text: &str) -> Option<(&str, &str)> {
    let (path, rest) = split_at_first(&text[drive(text)..], b':')?;
    Some((&text[..drive(text) + path.len()], rest))
}

/// The path of a line such as `path:12:text`.
fn numbered_path(text: &str) -> Option<&str> {
    let (path, _) = split_path(text)?;
    // In `path-12-at 10:30:00` the first colon is the text's own.
    let is_context = || path.split('-').skip(1).any(|part| part.parse::<u32>().is_ok()) && !has_extension(path);
    (after(text, path).is_some_and(|row| !is_context_row(row)) && is_path(path) && !is_context()).then_some(path)
}

fn has_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| end.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

/// What follows `path` in a line of that file: `12:text` for a hit, or `12-text` for context.
fn after<'a>(text: &'a str, path: &str) -> Option<&'a str> {
    let (mark, rest) = text.strip_prefix(path)?.split_at_checked(1)?;
    let (_, tail) = split_number(rest).filter(|(number, _)| !number.starts_with([' ', '0']))?;
    (matches!(mark, ":" | "-") && tail.starts_with(mark)).then_some(rest)
}

fn is_context_row(row: &str) -> bool {
    split_number(row).is_some_and(|(_, rest)| rest.starts_with('-'))
}

/// Whether a line would be read as one more of the rows above it.
pub fn looks_like_a_row(line: &str) -> bool {
    line.starts_with(':') || split_number(line).is_some_and(|(_, rest)| rest.starts_with([':', '-', '\t', ',', '→']))
}

/// Whether the first of `lines` with any words looks like a row, as the hits of a second search in one file do. A blank
/// line or a row of dashes would not tell a reader that it is under no heading. `None` if there is no such line.
pub fn is_row_next<'a>(mut lines: impl Iterator<Item = Line<'a>>) -> Option<bool> {
    lines
        .find(|line| line.text.starts_with(':') || line.text.contains(char::is_alphanumeric))
        .map(|line| looks_like_a_row(line.text))
}

pub fn has_a_row_after_a_path(lines: &[Line<'_>]) -> bool {
    let has_path = |line: &&Line<'_>| split_path(line.text).is_some_and(|(path, _)| is_path(path));
    lines.iter().skip_while(|line| !has_path(line)).any(|line| looks_like_a_row(line.text))
}

/// Whether rows may end before line `end`. `after_part` is [`is_row_next`] of what follows all of `lines`.
fn may_end_at(lines: &[Line<'_>], end: usize, after_part: Option<bool>) -> bool {
    is_row_next(lines[end..].iter().copied()).or(after_part) != Some(true)
}

fn heading(path: &str) -> NewLine {
    NewLine::new(path, Role::Heading).at_level(1)
}

/// Writes the `path:12:text` lines of one file as the path, and then each `12:text`.
pub fn by_file(lines: &[Line<'_>], kind: Hits, after_part: Option<bool>) -> Vec<Edit> {
    let mut edits = Vec::new();
    let (mut at, mut done) = (0, 0);
    while at < lines.len() {
        let Some(path) = numbered_path(lines[at].text) else {
            at += 1;
            continue;
        };
        let own = |index: usize| after(lines.get(index)?.text, path);
        let is_divider = |index: usize| index > at && lines.get(index).is_some_and(|line| line.text == "--");
        let start = at - (done..at).rev().take_while(|&index| own(index).is_some()).count();
        let end = at
            + (at..).take_while(|&index| own(index).is_some() || is_divider(index) && own(index + 1).is_some()).count();
        if may_end_at(lines, end, after_part) {
            let rows: Vec<_> = (start..end).map(|index| own(index).unwrap_or("--")).collect();
            edits.push(Edit::layout(start..end, vec![heading(path), write_rows(&rows, kind).at_level(2)]));
        }
        (at, done) = (end, end);
    }
    edits
}

/// A number and a tab is how a read tool shows a line, and is cheapest. Among context, a hit keeps its colon.
fn write_rows(rows: &[&str], kind: Hits) -> NewLine {
    let has_context = rows.iter().any(|row| is_context_row(row));
    let has_column = |row: &&str| {
        split_number(row)
            .and_then(|(_, rest)| split_number(&rest[1..]))
            .is_some_and(|(number, rest)| !number.starts_with(' ') && rest.starts_with(':'))
    };
    let is_tabbed = kind == Hits::Numbered && (has_context || !rows.iter().any(has_column));
    let merged = (is_tabbed && !has_context).then(|| merge_equal(rows)).flatten();
    let text = merged.unwrap_or_else(|| {
        let parts = rows.iter().flat_map(|row| match split_number(row) {
            Some((number, rest)) if is_tabbed && is_context_row(row) == has_context => [number, "\t", &rest[1..], "\n"],
            _ => [row, "", "", "\n"],
        });
        parts.collect()
    });
    NewLine::new(text, Role::Hit)
}

/// Gives hits with the same text one row, as `12,40\ttext`. Their numbers must rise, so that they tell the order.
fn merge_equal(rows: &[&str]) -> Option<String> {
    let hits: Vec<_> = rows.iter().map(|row| row.split_once(':')).collect::<Option<_>>()?;
    if hits.len() < 2 || !hits.iter().map(|(number, _)| (number.len(), number)).is_sorted_by(|a, b| a < b) {
        return None;
    }
    // A short line, or one between its neighbours in the file, is read where it stands.
    let number = |at: usize| hits.get(at).and_then(|(number, _)| number.parse::<u64>().ok());
    let precedes = |at: usize| number(at).zip(number(at + 1)).is_some_and(|(own, next)| own + 1 == next);
    let stays =
        |at: usize| hits[at].1.trim_ascii().len() < SHORTEST_MERGED || at > 0 && precedes(at - 1) && precedes(at);
    let keyed = hits.iter().enumerate().map(|(at, hit)| ((stays(at).then_some(at), hit.1), hit));
    let write = |same: Vec<&(&str, &str)>| {
        format!("{}\t{}\n", same.iter().map(|(number, _)| *number).collect::<Vec<_>>().join(","), same[0].1)
    };
    Some(group(keyed).into_iter().map(write).collect())
}

/// Claude Code's search names one file by its whole path on some lines, and from the working directory on others. This
/// gives them all the whole path, where neighbouring line numbers show that the two are one file.
pub fn spelt_alike(lines: &[Line<'_>]) -> Vec<Edit> {
    let root = |hit: &str, context: &'_ str| {
        let path = numbered_path(hit)?;
        let (root, row) = context.split_once(path).filter(|(root, _)| root.starts_with('/') && root.ends_with('/'))?;
        let number = |row: &str| split_number(row)?.0.parse::<u64>().ok();
        (number(row.strip_prefix('-')?)?.abs_diff(number(after(hit, path)?)?) == 1 && is_path(root))
            .then(|| root.to_owned())
    };
    let root =
        lines.windows(2).find_map(|pair| root(pair[0].text, pair[1].text).or_else(|| root(pair[1].text, pair[0].text)));
    let Some(root) = root else { return Vec::new() };
    let paths: foldhash::HashSet<_> = lines.iter().filter_map(|line| numbered_path(line.text)).collect();
    let is_relative = |text: &str| {
        let ends = text.match_indices([':', '-']).map(|(at, _)| &text[..at]);
        !text.starts_with('/') && ends.take(MOST_DASHES).any(|path| paths.contains(path) && after(text, path).is_some())
    };
    let relative = lines.iter().enumerate().filter(|(_, line)| is_relative(line.text));
    relative
        .map(|(at, line)| Edit::layout(at..at + 1, vec![NewLine::new([&root, line.text].concat(), line.role)]))
        .collect()
}

/// Gives the `12:text` lines of a search in one file the same form.
pub fn of_one_file(lines: &[Line<'_>], kind: Hits) -> Vec<Edit> {
    if kind != Hits::Numbered || lines.iter().any(|line| line.role == Role::Heading) {
        return Vec::new();
    }
    let number = |index: usize| {
        let (number, rest) = split_number(lines[index].text)?;
        (!number.starts_with([' ', '0']) && rest.starts_with([':', '-'])).then_some((number.len(), number))
    };
    let edit = |range: Range<usize>| {
        let rows: Vec<_> = lines[range.clone()].iter().map(|line| line.text).collect();
        // Dates start like this too, but do not count up.
        let counts_up = range.clone().map(number).is_sorted_by(|a, b| a < b);
        let has_hit = !rows.iter().all(|row| is_context_row(row));
        (range.len() >= 3 && has_hit && counts_up).then(|| Edit::layout(range, vec![write_rows(&rows, kind)]))
    };
    runs(lines.len(), |index| number(index).is_some()).filter_map(edit).collect()
}

/// Writes three or more `path:text` lines of one file as the path, and then each `:text`.
pub fn unnumbered(lines: &[Line<'_>], after_part: Option<bool>) -> Vec<Edit> {
    fn path<'a>(line: &Line<'a>) -> Option<&'a str> {
        let (path, _) = Some(line.text).filter(|text| !looks_like_a_row(text)).and_then(split_path)?;
        (is_path(path) && has_extension(path)).then_some(path)
    }
    let mut edits = Vec::new();
    let mut at = 0;
    for same in lines.chunk_by(|a, b| path(a) == path(b)) {
        let range = at..at + same.len();
        at = range.end;
        if let Some(path) = path(&same[0]).filter(|_| same.len() >= 3 && may_end_at(lines, at, after_part)) {
            let rows: String = same.iter().flat_map(|line| [&line.text[path.len()..], "\n"]).collect();
            edits.push(Edit::layout(range, vec![heading(path), NewLine::new(rows, Role::Hit).at_level(2)]));
        }
    }
    edits
}
