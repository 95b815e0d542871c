//! A quick estimate of tokens, for choosing between layouts. The graph does the exact count.

/// What the marker that closes a text with cuts costs, and a margin for the estimate's error.
pub const MARKER: usize = 50;

/// About how many o200k tokens `text` is.
pub fn cost(text: &str) -> usize {
    let mut rest = text.as_bytes();
    let mut tokens = 0;
    while let Some(&first) = rest.first() {
        let run = |class: fn(&u8) -> bool| rest.iter().position(|byte| !class(byte)).unwrap_or(rest.len());
        let joins = |length: usize| usize::from(rest.get(length).is_some_and(u8::is_ascii_alphabetic));
        let length;
        tokens += if first.is_ascii_alphabetic() {
            length = run(u8::is_ascii_alphabetic);
            length.div_ceil(8)
        } else if first.is_ascii_digit() {
            length = run(u8::is_ascii_digit);
            length.div_ceil(3)
        } else if first.is_ascii_whitespace() {
            // The last space joins what follows, unless that is a digit.
            length = run(u8::is_ascii_whitespace);
            usize::from(length > 1) + usize::from(rest.get(length).is_some_and(u8::is_ascii_digit))
        } else if first.is_ascii() {
            length = run(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !byte.is_ascii_whitespace());
            if length == 1 { 1 - joins(1) } else { length.div_ceil(3).min(2 + length / 16) }
        } else {
            length = run(|byte| !byte.is_ascii());
            length.div_ceil(3)
        };
        rest = &rest[length..];
    }
    tokens
}
