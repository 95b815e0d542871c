//! Lists of files: neighbours in one directory share a line, as in `src/app/: a.py b.py`.

use std::ops::Range;

use super::hits::is_path;
use crate::document::{Edit, Line, NewLine, Role};
use crate::text::runs;

/// Fewer names than this are as easily read one to a line.
const FEWEST_NAMES: usize = 16;

/// A line that is only a path, as its directory and its name.
fn entry<'a>(line: &Line<'a>) -> Option<(&'a str, &'a str)> {
    if !line.is_plain() || !is_path(line.text) {
        return None;
    }
    let slash = memchr::memrchr2(b'/', b'\\', line.text.trim_end_matches(['/', '\\']).as_bytes());
    Some(line.text.split_at(slash.map_or(0, |slash| slash + 1)))
}

pub fn by_directory(lines: &[Line<'_>]) -> Vec<Edit> {
    let entries: Vec<_> = lines.iter().enumerate().filter_map(|(at, line)| Some((at, entry(line)?))).collect();
    let same_directory =
        entries.chunk_by(|(at, (a, _)), (next, (b, _))| at + 1 == *next && a == b && a.contains(char::is_alphanumeric));
    let edit = |same: &[(usize, (&str, &str))]| {
        let (at, (directory, name)) = same[0];
        let mut row = [directory, if same.len() > 1 { ": " } else { "" }, name].concat();
        row.extend(same[1..].iter().flat_map(|(_, (_, name))| [" ", name]));
        Edit::layout(at..at + same.len(), vec![NewLine::new(row, Role::Row)])
    };
    same_directory.map(edit).collect()
}

/// The names that `ls` printed one to a line, side by side as it prints them to a terminal. If any line has a space in it,
/// a space cannot part them.
pub fn names(lines: &[Line<'_>]) -> Vec<Edit> {
    if lines.len() < FEWEST_NAMES
        || lines.iter().any(|line| !line.is_plain() || line.text.contains(char::is_whitespace))
    {
        return Vec::new();
    }
    let edit = |run: Range<usize>| {
        let names: Vec<_> = lines[run.clone()].iter().map(|line| line.text).collect();
        Edit::layout(run, vec![NewLine::new(names.join(" "), Role::Row)])
    };
    // Whole paths are better served by their directories.
    let is_name = |text: &str| text.ends_with(':') || !text.is_empty() && !text.trim_end_matches('/').contains('/');
    runs(lines.len(), |index| is_name(lines[index].text)).map(edit).collect()
}
