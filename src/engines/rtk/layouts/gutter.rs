//! Removes the padding before line numbers that a tool added.

use crate::block::Origin;
use crate::text::{indent, lines, split_gutter};

/// The number of a line that starts as `cat -n` or a read tool starts one.
fn number(line: &str) -> Option<u64> {
    split_gutter(line)?.0.trim_ascii_start().parse().ok()
}

/// `text` without that padding, unless some of its numbers may be a file's own text.
pub fn trim(text: &str, origin: &Origin) -> Option<String> {
    let most_listings = origin.numbered_listings(text);
    if most_listings == 0 {
        return None;
    }
    let mut trimmed = String::with_capacity(text.len());
    let (mut copied, mut offset, mut listings) = (0, 0, 0);
    let mut lines = lines(text).map(|line| (line, number(line))).peekable();
    let mut previous = None;
    while let Some((line, current)) = lines.next() {
        let next = lines.peek().and_then(|(_, number)| *number);
        let follows = |a: Option<u64>, b: Option<u64>| a.is_some() && a == b.and_then(|b| b.checked_sub(1));
        // Only a number that counts on from a neighbour's is a line number.
        if line.starts_with(' ') && (follows(previous, current) || follows(current, next)) {
            listings += usize::from(copied == 0 || current <= previous);
            trimmed.push_str(&text[copied..offset]);
            copied = offset + indent(line);
        }
        previous = current.or(previous);
        offset += line.len();
    }
    (copied > 0 && listings <= most_listings).then(|| trimmed + &text[copied..])
}
