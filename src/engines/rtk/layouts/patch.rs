//! The headers of a patch, which name each file four times.

use std::ops::Range;

use crate::document::{Edit, Line, NewLine};

/// A file of a patch that has the same path on both sides.
pub struct File<'a> {
    pub path: &'a str,
    /// From `diff --git` up to its first hunk.
    pub header: Range<usize>,
}

pub fn files<'a>(lines: &'a [Line<'_>]) -> impl Iterator<Item = File<'a>> {
    const HEADERS: [&str; 7] = ["index ", "--- ", "+++ ", "new file ", "deleted file ", "old mode ", "new mode "];
    lines.iter().enumerate().filter_map(|(start, line)| {
        let (old, new) = line.text.strip_prefix("diff --git a/").filter(|_| line.is_plain())?.split_once(" b/")?;
        let is_header =
            |line: &&Line<'_>| line.is_plain() && HEADERS.iter().any(|header| line.text.starts_with(header));
        let end = start + 1 + lines[start + 1..].iter().take_while(is_header).count();
        (old == new).then_some(File { path: old, header: start..end })
    })
}

/// Names each file once, as `diff --git PATH`.
pub fn headers(lines: &[Line<'_>]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for File { path, header } in files(lines) {
        edits.push(Edit::layout(
            header.start..header.start + 1,
            vec![NewLine::patch_header(format!("diff --git {path}"))],
        ));
        let names_it = |text: &str| ["--- a/", "+++ b/"].iter().any(|side| text.strip_prefix(side) == Some(path));
        edits.extend(header.filter(|&at| names_it(lines[at].text)).map(|at| Edit::layout(at..at + 1, Vec::new())));
    }
    edits
}
