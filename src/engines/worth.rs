//! Whether a change pays.
//!
//! A retrieval costs a whole request, about 13,000 tokens, and a token that is cut saves about ten over the rest of a
//! session. So a cut of 300 tokens loses money if the model wants it back one time in five, and one of 3,000 pays even at
//! two times in three. Noise that a filter knows is never wanted back, and need only pay for its marker.

use crate::tokens::count;

/// Output that no filter knows is cut only from this many tokens on.
pub const LONG_TOKENS: usize = 3_000;
/// The tokens of the marker that closes a text with cuts, and a margin.
pub const MARKER_TOKENS: usize = 40;
/// Ordinary text has fewer bytes to a token than this. It spares counting what is plainly long.
const MOST_BYTES_A_TOKEN: usize = 16;

/// Whether `text` has at least this many tokens. A long text is not counted to its end.
pub fn has_tokens(text: &str, tokens: usize) -> bool {
    let mut missing = tokens;
    let mut rest = text;
    // A token is at least one byte.
    while missing > 0 && rest.len() >= missing {
        let (part, later) = rest.split_at(rest.ceil_char_boundary(missing.saturating_mul(4).max(1024)));
        (missing, rest) = (missing.saturating_sub(count(part)), later);
    }
    missing == 0
}

/// Whether `after` has at least this many tokens fewer than `before`.
pub fn saves(before: &str, after: &str, tokens: usize) -> bool {
    let bytes = before.len().saturating_sub(after.len());
    bytes > tokens.saturating_mul(MOST_BYTES_A_TOKEN).max(before.len() / 8) || count(before) >= count(after) + tokens
}
