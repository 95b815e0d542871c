//! Changing parts of a JSON text, and leaving every other byte.

use std::ops::Range;

use crate::json::Value;

/// Adds `body` to `spliced`, with each span replaced. Spans are positions in the document that `body` is part of, and do
/// not overlap.
pub fn splice(mut spliced: String, body: Value<'_>, mut replacements: Vec<(Range<usize>, &str)>) -> String {
    replacements.sort_unstable_by_key(|(span, _)| span.start);
    let (raw, offset) = (body.raw(), body.span().start);
    spliced.reserve(raw.len());
    let mut copied = 0;
    for (span, literal) in replacements {
        spliced.push_str(&raw[copied..span.start - offset]);
        spliced.push_str(literal);
        copied = span.end - offset;
    }
    spliced + &raw[copied..]
}
