//! The edits that leave out the middle of a long output, for RTK and for offloading.

use std::borrow::Cow;

use super::preview;
use crate::document::{Edit, Line, NewLine, Note, Role};

/// A gap for each stretch that [`preview`] does not keep, a shorter form of each huge line that it does, and a count
/// above each example.
pub(super) fn edits(lines: &[Line<'_>], cut_from_tokens: usize) -> Vec<Edit> {
    let texts: Vec<_> = lines.iter().map(|line| line.text).collect();
    let preview = preview::of(&texts, cut_from_tokens);
    let shorten = |at: usize| match preview::shorten_line(texts[at], cut_from_tokens) {
        Cow::Owned(short) if !lines[at].role.is_exact() => {
            Some(Edit::cut(at..at + 1, vec![NewLine::new(short, lines[at].role)]))
        }
        _ => preview.examples.get(&at).filter(|_| lines[at].is_plain()).map(|count| {
            let note = NewLine::new(format!("[one of {count} such lines:]"), Role::Note(Note::Title));
            Edit::cut(at..at + 1, vec![note, NewLine::new(texts[at], Role::Plain)])
        }),
    };
    let (mut edits, mut done) = (Vec::new(), 0);
    for gap in preview.gaps.iter().cloned() {
        edits.extend((done..gap.start).filter_map(shorten));
        done = gap.end;
        edits.push(Edit::gap(gap));
    }
    edits.extend((done..lines.len()).filter_map(shorten));
    edits
}
