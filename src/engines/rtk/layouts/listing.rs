//! Lists of files: neighbours in one directory share a line, as in `src/app/: a.py b.py`.

use std::ops::Range;

use super::hits::is_path;
use crate::engines::notation;
use crate::engines::rtk::sheet::{Edit, Line, Role};
use crate::text::{common_prefix, runs};

/// What parts a directory from its names.
pub const AFTER_DIRECTORY: &str = ": ";
/// The tokens that a list must save to lose its familiar look.
const LEAST_SAVING: usize = 8;
/// Fewer indented paths than this are part of a message.
const FEWEST_INDENTED: usize = 10;

/// A line that is only a path, as its directory and its name.
fn entry<'a>(line: &'a Line<'_>) -> Option<(&'a str, &'a str)> {
    if !line.is_plain() || !is_path(line.text.trim_ascii_start()) {
        return None;
    }
    let slash = memchr::memrchr2(b'/', b'\\', line.text.trim_end_matches(['/', '\\']).as_bytes());
    Some(line.text.split_at(slash.map_or(0, |slash| slash + 1)))
}

pub fn by_directory(lines: &[Line<'_>]) -> Vec<Edit> {
    let parsed: Vec<_> = lines.iter().map(entry).collect();
    let edit = |range: Range<usize>| {
        let entries: Vec<_> = parsed[range.clone()].iter().flatten().collect();
        let mut rows = Vec::new();
        for same in entries.chunk_by(|a, b| a.0 == b.0 && a.0.contains(char::is_alphanumeric)) {
            let mut row = [same[0].0, if same.len() > 1 { AFTER_DIRECTORY } else { "" }, same[0].1].concat();
            row.extend(same[1..].iter().flat_map(|(_, name)| [" ", name]));
            rows.push(Line::new(row, Role::Plain));
        }
        let is_list = lines[range.start].indent() == 0 || range.len() >= FEWEST_INDENTED;
        (is_list && rows.len() < range.len()).then_some(Edit { range, lines: rows })
    };
    runs(lines.len(), |index| parsed[index].is_some())
        .filter_map(edit)
        .filter(|edit| edit.saves(lines, LEAST_SAVING))
        .collect()
}

/// The names that `ls` printed one to a line, side by side as it prints them to a terminal. If any line has a space in it,
/// a space cannot part them.
pub fn names(lines: &[Line<'_>]) -> Vec<Edit> {
    if lines.len() < 2 * LEAST_SAVING || lines.iter().any(|line| line.text.contains(char::is_whitespace)) {
        return Vec::new();
    }
    let edit = |run: Range<usize>| {
        let names: Vec<_> = lines[run.clone()].iter().map(|line| &*line.text).collect();
        Edit::replace(run, Line::new(names.join(" "), Role::Final))
    };
    // Whole paths are better served by their directories.
    let is_name = |text: &str| text.ends_with(':') || !text.is_empty() && !text.trim_end_matches('/').contains('/');
    runs(lines.len(), |index| is_name(&lines[index].text)).map(edit).collect()
}

/// States once the directory of the paths that `du` or `wc` prints after their sizes, if they are all of the output.
pub fn sized(lines: &[Line<'_>]) -> Vec<Edit> {
    let is_total = |line: &&Line<'_>| line.text.ends_with(" total") || line.text.ends_with("\ttotal");
    let rows = &lines[..lines.len() - lines.last().filter(is_total).iter().count()];
    fn split<'a>(Line { text, .. }: &'a Line<'_>) -> Option<(&'a str, &'a str)> {
        let (sizes, path) = text.split_at(text.rfind([' ', '\t'])? + 1);
        let is_size = |word: &str| word.starts_with(|first: char| first.is_ascii_digit());
        sizes.split_ascii_whitespace().all(is_size).then_some((sizes, path))
    }
    let Some(rows) = rows.iter().map(split).collect::<Option<Vec<_>>>().filter(|rows| !rows.is_empty()) else {
        return Vec::new();
    };
    let shared = rows.iter().fold(rows[0].1, |shared, (_, path)| {
        common_prefix(shared, &path[..path.floor_char_boundary(path.len().saturating_sub(1))])
    });
    let directory = &shared[..shared.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
    let short = rows.iter().map(|(sizes, path)| [sizes, &path[directory.len()..]].concat());
    let texts = [notation::shared_directory(directory)].into_iter().chain(short);
    let edit = Edit { range: 0..rows.len(), lines: texts.map(|text| Line::new(text, Role::Final)).collect() };
    Vec::from_iter(Some(edit).filter(|edit| edit.saves(lines, 5 * LEAST_SAVING)))
}
