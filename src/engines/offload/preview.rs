//! What stays of an enormous text: its two ends, and the lines between them that report trouble.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashSet;

use crate::engines::trouble::find_error_word;

/// Bytes kept at each end.
const END: usize = 6_000;
/// Bytes kept on each side of a sign of trouble in a long line.
const AROUND: usize = 200;
/// The most distinct troubled lines that are shown.
const TROUBLES: usize = 200;

pub(super) fn of(text: &str) -> String {
    if text.len() <= 4 * END {
        return text.to_owned();
    }
    let (head, tail) = (line_around(text, END).end, line_around(text, text.len() - END).start);
    let mut preview = text[..head].to_owned();
    let mut shown_to = head;
    let mut shapes = HashSet::default();
    let mut unshown = 0;
    let mut searched_to = head;
    while let Some(sign) = find_error_word(&text[searched_to..tail]) {
        let line = line_around(text, searched_to + sign);
        let line = line.start.max(searched_to)..line.end.min(tail);
        searched_to = line.end;
        // Lines that differ only in their numbers report the same trouble.
        let shape = || text[line.clone()].bytes().filter(|byte| !byte.is_ascii_digit()).collect::<Vec<_>>();
        if shapes.len() < TROUBLES && shapes.insert(shape()) {
            note_gap(&mut preview, &text[shown_to..line.start], 0);
            preview.push_str(&text[line.clone()]);
            shown_to = line.end;
        } else {
            unshown += 1;
        }
    }
    note_gap(&mut preview, &text[shown_to..tail], unshown);
    preview + &text[tail..]
}

/// The line at `offset` with its newline, or the part of a long one that is near `offset`.
fn line_around(text: &str, offset: usize) -> Range<usize> {
    let from = text.floor_char_boundary(offset.saturating_sub(AROUND));
    let to = text.ceil_char_boundary(offset + AROUND);
    let start = memchr::memrchr(b'\n', &text.as_bytes()[from..offset]).map_or(from, |at| from + at + 1);
    start..memchr::memchr(b'\n', &text.as_bytes()[offset..to]).map_or(to, |at| offset + at + 1)
}

fn note_gap(preview: &mut String, gap: &str, unshown: usize) {
    if gap.is_empty() && unshown == 0 {
        return;
    }
    if !preview.ends_with('\n') {
        preview.push('\n');
    }
    let _ = match memchr::memchr_iter(b'\n', gap.as_bytes()).count() {
        lines @ 2.. => write!(preview, "[… {lines} lines"),
        _ => write!(preview, "[… {} chars", gap.chars().count()),
    };
    if unshown > 0 {
        let _ = write!(preview, "; in all, {unshown} lines that are left out mention an error or a failure");
    }
    preview.push_str("]\n");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_in_the_middle_stays_and_its_repeats_are_counted() {
        let line = |n| if n % 5_000 == 2_500 { format!("ERROR shard {n} is offline\n") } else { format!("step {n}\n") };
        let preview = of(&(0..20_000).map(line).collect::<String>());
        assert!(preview.starts_with("step 0\n") && preview.ends_with("step 19999\n"));
        assert!(preview.contains(" lines]\nERROR shard 2500 is offline\n[… "));
        assert!(preview.contains("3 lines that are left out mention an error"));
    }

    #[test]
    fn one_huge_line_is_cut_between_characters() {
        let preview = of(&format!("{0}fatal: 磁盘已满{0}", "東京".repeat(50_000)));
        assert!(preview.contains("fatal: 磁盘已满") && preview.len() < 3 * END);
    }
}
