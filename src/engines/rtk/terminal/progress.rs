//! Tells the frames of a progress display from records that carriage returns separate.

use std::ops::Range;

use crate::document::failure::reports_failure;

/// What was written on a line between two carriage returns.
pub struct Frame {
    pub range: Range<usize>,
    /// The program erased it.
    pub is_erased: bool,
}

/// The frames of one line of `text` that stay, or `None` if they are not shown to be a display's.
pub fn lasting(text: &str, frames: &[Frame]) -> Option<Vec<Range<usize>>> {
    let mut drawn: Vec<(&Frame, &str, bool)> = Vec::new();
    for frame in frames {
        let words = &text[frame.range.clone()];
        if !words.trim_ascii().is_empty() {
            drawn.push((frame, words, frame.is_erased));
        } else if let Some((_, previous, is_erased)) = drawn.last_mut() {
            // Some programs erase with spaces.
            *is_erased |= words.len() >= previous.trim_ascii_end().len();
        }
    }
    let steps = drawn.windows(2).filter_map(|pair| advances(pair[0].1, pair[1].1));
    let is_display = steps.clone().next().is_some() && steps.clone().all(|advances| advances);
    let is_earlier = |at: usize| {
        let (_, words, is_erased) = drawn[at];
        let Some((_, next, _)) = drawn.get(at + 1) else { return is_erased && !words.contains(char::is_alphanumeric) };
        // A message with a figure in it is no frame, unless a neighbour says the same of another figure.
        let is_frame = || advances(words, next).or_else(|| advances(drawn[at.checked_sub(1)?].1, words)).is_some();
        is_erased || is_display && is_frame() || is_spinner(words, next)
    };
    // A failure or a warning that a progress bar drew over still happened.
    let stays = |at: &usize| {
        !is_earlier(*at) || reports_failure(drawn[*at].1) || drawn[*at].1.to_ascii_lowercase().contains("warning")
    };
    let lasting: Vec<_> = (0..drawn.len()).filter(stays).map(|at| drawn[at].0.range.clone()).collect();
    (lasting.len() < drawn.len() || frames.iter().any(|frame| frame.is_erased)).then_some(lasting)
}

/// For two frames that show progress after the same words: whether the later has got at least as far.
fn advances(earlier: &str, later: &str) -> Option<bool> {
    fn letters(label: &str) -> impl Iterator<Item = char> {
        label.chars().filter(|c| c.is_alphabetic())
    }
    let ((label, from), (next_label, to)) = (progress(earlier)?, progress(later)?);
    letters(label).eq(letters(next_label)).then_some(from <= to)
}

/// How far a frame says that the work has got, and the text before that: the number in `45%` or `3/80`, or 0 beside an
/// estimate of the time left.
fn progress(frame: &str) -> Option<(&str, u64)> {
    let number_before = |end: usize| {
        let label = frame[..end].trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        Some((label, frame[label.len()..end].trim_start_matches('.').split('.').next()?.parse().ok()?))
    };
    let is_count = |&slash: &usize| {
        let total = frame[slash + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
        // `12/31/2026` is a date.
        total.len() + slash + 1 < frame.len() && !total.starts_with('/')
    };
    let count = || frame.find('/').filter(is_count).and_then(number_before);
    let estimate = || ["--:--", "ETA ", " eta "].iter().any(|sign| frame.contains(sign)).then_some(("", 0));
    frame.find('%').and_then(number_before).or_else(count).or_else(estimate)
}

/// Two frames that differ only in a turning sign or in dots.
fn is_spinner(frame: &str, next: &str) -> bool {
    let turns = |c: char| matches!(c, '|' | '/' | '-' | '\\' | '.' | ' ' | '\u{2800}'..='\u{28ff}');
    frame != next && next.trim_matches(turns) == frame.trim_matches(turns)
}
