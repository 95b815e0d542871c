//! A line's shape: its words with numbers and ids masked.

use twox_hash::XxHash3_64;

/// A line's words. The fields of compact JSON and of rows with bars count as words too.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start().trim_start_matches(['|', ' ']);
        let bytes = rest.as_bytes();
        // Words are too short for `memchr` to pay.
        let mut breaks = (0..bytes.len()).filter(|&at| matches!(bytes[at], b' ' | b'\t' | b'|' | b','));
        let end = breaks.find(|&at| bytes[at] != b',' || bytes.get(at + 1) == Some(&b'"') && at > 0);
        let word = &rest[..end.unwrap_or(rest.len())];
        rest = rest.get(word.len() + 1..).unwrap_or_default();
        Some(word).filter(|word| !word.is_empty())
    })
}

pub fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A hash that is the same for words that differ only in their numbers and ids.
pub fn of_word(word: &str) -> u64 {
    let bytes = word.as_bytes();
    let Some(digit) = bytes.iter().position(u8::is_ascii_digit) else { return XxHash3_64::oneshot(bytes) };
    // What comes before the first number or id needs no closer look.
    let mut at = bytes[..digit].iter().rposition(|byte| !byte.is_ascii_alphanumeric()).map_or(0, |last| last + 1);
    let mut hash = XxHash3_64::oneshot(&bytes[..at]);
    let mut after_number = false;
    while at < bytes.len() {
        let length = bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count().max(1);
        let run = &bytes[at..at + length];
        at += length;
        // One in fifty of a UUID's short groups has no digit.
        let in_id = after_number && length == 4 && bytes.get(at) == Some(&b'-');
        let is_numeric = run.iter().any(u8::is_ascii_digit) || in_id && run.iter().all(u8::is_ascii_hexdigit);
        if !is_numeric {
            // A fraction is part of its number.
            let is_point = after_number && run == b"." && bytes.get(at).is_some_and(u8::is_ascii_digit);
            if !is_point {
                hash = run.iter().fold(hash, |hash, byte| mix(hash, u64::from(*byte)));
                after_number = after_number && run == b"-";
            }
            continue;
        }
        let changes = || run.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
        let is_id = run.strip_prefix(b"0x").unwrap_or(run).iter().all(u8::is_ascii_hexdigit) || changes() > 3;
        if !is_id {
            hash =
                run.iter().filter(|byte| !byte.is_ascii_digit()).fold(hash, |hash, byte| mix(hash, u64::from(*byte)));
        }
        after_number = true;
    }
    hash
}

pub fn of_line(text: &str) -> u64 {
    words(text).fold(0, |hash, word| mix(hash, of_word(word)))
}
