//! Finds the lines of a program's output that no layout may change: source, patches, and underlined lines.

use super::sheet::{Line, Role};
use crate::block::line::{is_code, is_log_entry};
use crate::engines::notation;
use crate::text::split_gutter;

/// Marks them as [`Role::Exact`], and the notes of filters as [`Role::Final`].
pub fn mark(lines: &mut [Line<'_>]) {
    let (mut in_hunk, mut in_code) = (false, false);
    for index in 0..lines.len() {
        let text = &*lines[index].text;
        in_hunk = text.starts_with("@@ -") || in_hunk && text.starts_with([' ', '+', '-', '\\']);
        if text.trim_ascii().is_empty() && !in_hunk {
            continue;
        }
        if notation::is_note(text) {
            lines[index].role = Role::Final;
            continue;
        }
        let is_listed = || split_gutter(text).is_some_and(|(number, _)| number.starts_with(' '));
        in_code = in_hunk
            || in_code && text.starts_with([' ', '\t'])
            || is_listed()
            || is_hex_dump(text)
            || is_code(text) && !is_log_entry(text);
        if is_underline(text) {
            lines[index.saturating_sub(1)..=index]
                .iter_mut()
                .filter(|line| line.is_plain())
                .for_each(|line| line.role = Role::Exact);
        } else if in_code {
            lines[index].role = Role::Exact;
        }
    }
}

/// A line that points into the one above, perhaps after the empty gutter of a compiler's excerpt.
fn is_underline(text: &str) -> bool {
    let marks = text.trim_ascii();
    let after_gutter =
        marks.strip_prefix(['|', '│']).filter(|rest| text.starts_with(' ') && !rest.ends_with(['|', '│']));
    marks.starts_with('^')
        || marks.starts_with("~~")
        || marks.starts_with("~^")
        || marks == "~"
        || after_gutter.is_some()
}

fn is_hex_dump(text: &str) -> bool {
    text.starts_with("000") && matches!(text.bytes().position(|byte| !byte.is_ascii_hexdigit()), Some(7 | 8))
}
