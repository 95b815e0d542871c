//! Removes the padding before line numbers.

use crate::text::{lines, split_gutter};

/// The number of a line that starts as `cat -n` or a read tool starts one.
fn number(line: &str) -> Option<u64> {
    split_gutter(line)?.0.trim_ascii_start().parse().ok()
}

/// Only a number that counts on from a neighbour's is a line number. Any other may be the file's own text.
pub fn trim(text: &str) -> Option<String> {
    memchr::memchr2(b'\t', "→".as_bytes()[0], text.as_bytes())?;
    let mut trimmed = String::new();
    let (mut copied, mut offset) = (0, 0);
    let mut lines = lines(text).map(|line| (line, number(line))).peekable();
    let mut previous = None;
    while let Some((line, current)) = lines.next() {
        let next = lines.peek().and_then(|(_, number)| *number);
        let follows = |a: Option<u64>, b: Option<u64>| a.is_some() && a == b.and_then(|b| b.checked_sub(1));
        if line.starts_with(' ') && (follows(previous, current) || follows(current, next)) {
            trimmed.push_str(&text[copied..offset]);
            copied = offset + line.len() - line.trim_ascii_start().len();
        }
        previous = current.or(previous);
        offset += line.len();
    }
    (copied > 0).then(|| trimmed + &text[copied..])
}
