//! The difference between two texts, by lines.

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// A stretch of two texts. Lines have no `\n`.
#[derive(Debug, PartialEq, Eq)]
pub enum Stretch<'a> {
    Same(Vec<&'a str>),
    Changed { before: Vec<&'a str>, after: Vec<&'a str> },
}

pub fn between<'a>(before: &'a str, after: &'a str) -> Vec<Stretch<'a>> {
    let [before, after] = [before, after].map(|text| text.split_terminator('\n').collect::<Vec<_>>());
    let stretch = |(tag, old, new): (_, std::ops::Range<usize>, std::ops::Range<usize>)| match tag {
        DiffTag::Equal => Stretch::Same(before[old].to_vec()),
        _ => Stretch::Changed { before: before[old].to_vec(), after: after[new].to_vec() },
    };
    capture_diff_slices(Algorithm::Myers, &before, &after).iter().map(|op| stretch(op.as_tag_tuple())).collect()
}

/// The first and last `keep` lines, and how many lie between them. A gap is never of one line alone.
pub fn ends<T>(lines: &[T], keep: usize) -> (&[T], usize, &[T]) {
    match lines.len().saturating_sub(keep.saturating_mul(2)) {
        0 | 1 => (lines, 0, &[]),
        gap => (&lines[..keep], gap, &lines[keep + gap..]),
    }
}
