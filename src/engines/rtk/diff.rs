//! Patches. Hunks stay exact; what goes is in the headers, and the hunks of lock files.

use super::Limits;
use super::sheet::{Edit, Line, Role, noted};

/// Each file's first line and path, where both sides have the same path, and the line after its header.
fn files<'a>(lines: &'a [Line<'_>]) -> impl Iterator<Item = (usize, &'a str, usize)> {
    const HEADERS: [&str; 7] = ["index ", "--- ", "+++ ", "new file ", "deleted file ", "old mode ", "new mode "];
    lines.iter().enumerate().filter_map(|(start, line)| {
        let (old, new) = line.text.strip_prefix("diff --git a/")?.split_once(" b/")?;
        let is_header = |line: &&Line<'_>| HEADERS.iter().any(|header| line.text.starts_with(header));
        (old == new).then(|| (start, old, start + 1 + lines[start + 1..].iter().take_while(is_header).count()))
    })
}

/// Names each file once instead of four times.
pub fn headers(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (start, path, end) in files(lines) {
        edits.push(Edit::change(start, format!("diff --git {path}"), Role::Settled));
        let names_it = |text: &str| ["--- a/", "+++ b/"].iter().any(|side| text.strip_prefix(side) == Some(path));
        edits.extend((start..end).filter(|&at| names_it(&lines[at].text)).map(|at| Edit::remove(at..at + 1)));
    }
    edits
}

/// Leaves out blob ids, and the hunks of lock files when the patch has other files too.
pub fn generated(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    let has_source = files(lines).any(|(_, path, _)| !is_lock_file(path));

    for (start, path, end) in files(lines) {
        if let Some(at) = (start..end).find(|&at| lines[at].text.starts_with("index ")) {
            edits.push(Edit::remove(at..at + 1));
        }
        if !has_source || !is_lock_file(path) {
            continue;
        }
        let hunks = lines[end..].iter().take_while(|line| line.text.starts_with(['@', ' ', '+', '-', '\\']));
        let count = |sign| hunks.clone().filter(|line| line.text.starts_with(sign)).count();
        let length = hunks.clone().count();
        if length >= limits.plain_repeats {
            let note = Line::omission(format_args!("lock file: {} lines added, {} removed", count('+'), count('-')));
            edits.push(Edit::replace(end..end + length, note));
        }
    }
    noted(edits, lines, "`index` headers")
}

fn is_lock_file(path: &str) -> bool {
    [".lock", "-lock.json", "-lock.yaml", ".lockfile", "go.sum"].iter().any(|end| path.ends_with(end))
}
