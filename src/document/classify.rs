//! Splits a text into lines and gives each its role, from the kind of the part that it is in.

use super::lines::{Role, Slot};
use crate::block::Kind;
use crate::text::lines;

/// The depths in a patch: a file's header, a hunk's `@@` line, and the lines under that.
pub(super) const PATCH_DEPTHS: [u8; 3] = [1, 2, 3];

/// How the lines between `diff --git` and the first hunk start.
const HEADER_LINES: [&str; 9] =
    ["index ", "--- ", "+++ ", "new ", "old ", "deleted ", "similarity ", "rename ", "copy "];

/// Follows a text line by line, and tells which lines are in a patch's hunks.
pub struct Hunks {
    is_patch: bool,
    is_inside: bool,
}

impl Hunks {
    /// In a text that is known to be a patch, a hunk goes on to the next file or commit, since the lines of a word diff
    /// have no signs. Elsewhere it ends at the first line that has none.
    pub fn new(is_patch: bool) -> Self {
        Self { is_patch, is_inside: false }
    }

    /// Whether `line`, which is the next one, opens a hunk or is inside one.
    pub fn has(&mut self, line: &str) -> bool {
        self.is_inside = match line.as_bytes().first() {
            Some(b'@') if opens_hunk(line) => true,
            None | Some(b' ' | b'+' | b'-' | b'\\' | b'\r' | b'\n') => self.is_inside,
            _ => self.is_inside && self.is_patch && !line.starts_with("diff ") && !line.starts_with("commit "),
        };
        self.is_inside
    }
}

fn opens_hunk(line: &str) -> bool {
    line.starts_with("@@ -") || line.starts_with("@@@ -")
}

pub fn is_lock_file(path: &str) -> bool {
    [".lock", "-lock.json", "-lock.yaml", ".lockfile", "go.sum"].iter().any(|end| path.ends_with(end))
}

/// What a search hit has after its path and its number. The answer may be shorter than that, and is never longer.
pub(super) fn hit_text(line: &str) -> Option<&str> {
    let label = &line.as_bytes()[..memchr::memchr2(b' ', b'\t', line.as_bytes()).unwrap_or(line.len())];
    let end = memchr::memrchr2(b':', b'-', label)?;
    // Without a colon or a number, it is only a file's name with a dash in it.
    let is_hit =
        label.contains(&b':') || label[..end].last().is_some_and(u8::is_ascii_digit) && label.len() < line.len();
    is_hit.then(|| &line[end + 1..])
}

/// `line` without the colour that it starts with.
fn after_colour(mut line: &str) -> &str {
    while let Some((_, rest)) = line.strip_prefix("\x1b[").and_then(|sequence| sequence.split_once('m')) {
        line = rest;
    }
    line
}

/// Adds the lines of `text`, which starts at byte `start` of the first buffer.
pub(super) fn split(text: &str, mut start: u32, kind: Kind, part: u8, slots: &mut Vec<Slot>) {
    let [file_depth, hunk_depth, line_depth] = PATCH_DEPTHS;
    let is_patch = kind == Kind::Diff;
    // `tail` may have taken the head of a patch.
    let mut hunks = Hunks { is_patch, is_inside: is_patch && after_colour(text).starts_with([' ', '+', '-']) };
    let may_have_hunks = !matches!(kind, Kind::Json | Kind::Table | Kind::Html | Kind::Search);
    let usual = if matches!(kind, Kind::Source | Kind::Verbatim) { Role::Exact } else { Role::Plain };
    let (mut is_data, mut is_header) = (false, false);
    slots.reserve(memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1);
    for raw in lines(text) {
        let own = raw.strip_suffix('\n').unwrap_or(raw);
        let line = after_colour(own);
        let (role, depth) = if may_have_hunks && hunks.has(line) {
            is_header = false;
            (
                if is_data { Role::Plain } else { Role::Hunk },
                Some(if opens_hunk(line) { hunk_depth } else { line_depth }),
            )
        } else if may_have_hunks && line.starts_with("diff --git ") {
            // A lock file is data, which nobody edits by hand.
            is_data = is_patch && is_lock_file(line.split('\x1b').next().unwrap_or(line).trim_ascii_end());
            is_header = true;
            (usual, Some(file_depth))
        } else if is_header && HEADER_LINES.iter().any(|start| line.starts_with(start)) {
            (usual, Some(hunk_depth))
        } else if kind == Kind::Search && hit_text(line).is_some() {
            (Role::Hit, None)
        } else {
            (usual, None)
        };
        let number = slots.len() as u32;
        let end = start + own.len() as u32;
        slots.push(Slot { buffer: 0, start, end, from: (number, number + 1), part, depth, role });
        start += raw.len() as u32;
    }
}
