//! Changes within lines, and the edits that they come to.

use std::borrow::Cow;
use std::ops::Range;

use crate::document::{Edit, NewLine, Role};

/// What stands in the place of a part of the text.
pub(super) struct Replacement {
    pub range: Range<usize>,
    pub text: Cow<'static, str>,
    /// Whether the first letter written here, be it the edit's own or the next one, becomes a capital.
    pub capitalise: bool,
}

/// These `bytes` of `text`, with the replacements made. They are in order, and of two that overlap the first wins.
fn replace(text: &str, bytes: Range<usize>, edits: &[Replacement]) -> String {
    let (mut out, mut copied, mut capitals) = (String::with_capacity(bytes.len() + 1), bytes.start, Vec::new());
    for edit in edits {
        if edit.range.start < copied {
            continue;
        }
        out.push_str(&text[copied..edit.range.start]);
        // The word that was to get a capital may be the one that this edit drops.
        capitals.pop_if(|at| *at == out.len());
        capitals.extend(edit.capitalise.then_some(out.len()));
        out.push_str(&edit.text);
        copied = edit.range.end;
    }
    out.push_str(&text[copied..bytes.end]);
    for at in capitals {
        if let Some(letter) = out.get_mut(at..=at) {
            letter.make_ascii_uppercase();
        }
    }
    out
}

/// One edit for each group of lines that `changes` touch.
pub(super) fn line_edits(text: &str, mut changes: Vec<Replacement>, is_cut: bool) -> Vec<Edit> {
    changes.sort_by_key(|change| change.range.start);
    let ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).collect();
    let line_of = |byte: usize| ends.partition_point(|&end| end < byte);
    let (mut edits, mut rest) = (Vec::new(), &changes[..]);
    while let Some(first) = rest.first() {
        let (start, mut last) = (line_of(first.range.start), line_of(first.range.end));
        let is_on_these_lines = |change: &&Replacement| {
            let is_on_them = change.range.start <= ends[last];
            last = if is_on_them { last.max(line_of(change.range.end)) } else { last };
            is_on_them
        };
        let (own, later) = rest.split_at(rest.iter().take_while(is_on_these_lines).count());
        let bytes = start.checked_sub(1).map_or(0, |above| ends[above] + 1)..ends[last];
        let new = vec![NewLine::new(replace(text, bytes, own) + "\n", Role::Plain)];
        edits.push(if is_cut { Edit::cut(start..last + 1, new) } else { Edit::layout(start..last + 1, new) });
        rest = later;
    }
    edits
}
