//! A line's shape: its words with numbers and ids masked.

use crate::engines::rtk::sheet::runs;

/// A line's words. The fields of compact JSON count as words too.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let in_word = move |at: usize| bytes[at] > b' ' && !(bytes[at] == b',' && bytes.get(at + 1) == Some(&b'"'));
    runs(bytes.len(), in_word).map(|run| &text[run])
}

pub fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A hash that is the same for words that differ only in their numbers and ids.
pub fn of_word(word: &str) -> u64 {
    let bytes = word.as_bytes();
    let (mut hash, mut at) = (1, 0);
    let mut after_number = false;
    while at < bytes.len() {
        let length = bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count().max(1);
        let run = &bytes[at..at + length];
        at += length;
        // One in fifty of a UUID's short groups has no digit.
        let in_id = after_number && length == 4 && bytes.get(at) == Some(&b'-');
        if !run.iter().any(u8::is_ascii_digit) && !(in_id && run.iter().all(u8::is_ascii_hexdigit)) {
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
