//! What stays of one huge line: its ends, and the places where it reports a failure.

use std::borrow::Cow;

use crate::document::failure::find_failure;
use crate::document::notation;

/// Bytes kept on each side of a failure.
const AROUND: usize = 200;
/// The most failures that are shown.
const FAILURES: usize = 20;

/// `line`, or if it is longer than four times `end`, that many bytes from each of its ends.
pub fn shorten(line: &str, end: usize) -> Cow<'_, str> {
    if line.len() <= 4 * end {
        return line.into();
    }
    let (mut done, tail) = (line.floor_char_boundary(end), line.floor_char_boundary(line.len() - end));
    let mut short = line[..done].to_owned();
    for _ in 0..FAILURES {
        // A word that the last edge split is read again.
        let from = line.floor_char_boundary(done.saturating_sub(16));
        let Some(found) = find_failure(&line[from..]).map(|at| from + at).filter(|&at| at < tail && done < tail) else {
            break;
        };
        let start = line.floor_char_boundary(found.saturating_sub(AROUND)).max(done);
        let end = line.floor_char_boundary(found + AROUND).min(tail);
        short.extend([&note(&line[done..start], ""), &line[start..end]]);
        done = end;
    }
    let more = if find_failure(&line[done..tail]).is_some() { ", with more failures" } else { "" };
    (short + &note(&line[done..tail], more) + &line[tail..]).into()
}

fn note(gap: &str, more: &str) -> String {
    if gap.is_empty() {
        String::new()
    } else {
        notation::note(format_args!("{} characters{more}", gap.chars().count()))
    }
}
