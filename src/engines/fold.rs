//! The edits that leave out the middle of a long output, for RTK and for offloading.

use std::borrow::Cow;

use super::preview;
use crate::document::{Edit, Line, NewLine};

/// A gap for each stretch that [`preview`] does not keep, and a shorter form of each huge line that it does.
pub(super) fn edits(lines: &[Line<'_>], cut_from_tokens: usize) -> Vec<Edit> {
    let texts: Vec<_> = lines.iter().map(|line| line.text).collect();
    let shorten = |at: usize| match preview::shorten_line(texts[at], cut_from_tokens) {
        Cow::Owned(short) if !lines[at].role.is_exact() => {
            Some(Edit::cut(at..at + 1, vec![NewLine::new(short, lines[at].role)]))
        }
        _ => None,
    };
    let (mut edits, mut done) = (Vec::new(), 0);
    for gap in preview::gaps(&texts, cut_from_tokens) {
        edits.extend((done..gap.start).filter_map(shorten));
        done = gap.end;
        edits.push(Edit::gap(gap));
    }
    edits.extend((done..lines.len()).filter_map(shorten));
    edits
}
