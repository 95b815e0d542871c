//! The difference between two texts, by lines.

use std::fmt;

use anstyle::Style;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{DIM, GREEN, RED, clipped, counted};

/// Unless a [`Diff`] is full: the lines shown from each end of a stretch that stayed and of one that changed, and the
/// characters of a line.
const SAME_LINES: usize = 3;
const CHANGED_LINES: usize = 20;
pub const LINE_CHARS: usize = 300;

/// For a terminal.
pub struct Diff<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub is_full: bool,
}

impl fmt::Display for Diff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        between(self.before, self.after).iter().try_for_each(|stretch| match stretch {
            Stretch::Same(lines) if self.before == self.after => self.lines(f, ' ', Style::new(), lines, CHANGED_LINES),
            Stretch::Same(lines) => self.lines(f, ' ', Style::new(), lines, SAME_LINES),
            Stretch::Changed { before, after } => {
                self.lines(f, '-', RED, before, CHANGED_LINES)?;
                self.lines(f, '+', GREEN, after, CHANGED_LINES)
            }
        })
    }
}

impl Diff<'_> {
    fn lines(&self, f: &mut fmt::Formatter<'_>, sign: char, style: Style, lines: &[&str], keep: usize) -> fmt::Result {
        let (keep, chars) = if self.is_full { (usize::MAX, usize::MAX) } else { (keep, LINE_CHARS) };
        let write = |f: &mut fmt::Formatter<'_>, lines: &[&str]| {
            lines.iter().try_for_each(|line| writeln!(f, "{style}{sign} {}{style:#}", clipped(line, chars)))
        };
        let (first, gap, last) = ends(lines, keep);
        write(f, first)?;
        if gap > 0 {
            writeln!(f, "{DIM}{sign} ⋯ {} (see --full){DIM:#}", counted(gap, "more line"))?;
        }
        write(f, last)
    }
}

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
