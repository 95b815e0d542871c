//! A line's shape: its words with numbers and ids masked.

use foldhash::HashMap;
use twox_hash::XxHash3_64;

static MAY_END_A_WORD: [bool; 256] = {
    let mut table = [false; 256];
    (table[b' ' as usize], table[b'\t' as usize], table[b'|' as usize], table[b',' as usize]) =
        (true, true, true, true);
    table
};

/// A line's words. The fields of compact JSON and of rows with bars count as words too.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while bytes.get(at).is_some_and(|byte| byte.is_ascii_whitespace() || *byte == b'|') {
            at += 1;
        }
        let start = at;
        at += 1;
        // Words are too short for `memchr` to pay.
        while let Some(&byte) = bytes.get(at)
            && (!MAY_END_A_WORD[usize::from(byte)] || byte == b',' && bytes.get(at + 1) != Some(&b'"'))
        {
            at += 1;
        }
        let word = text.get(start..at);
        at += 1;
        word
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

/// Gives lines their shapes. Most lines of a log differ from an earlier one in their digits alone, and finding that out
/// is several times quicker than reading their words.
#[derive(Default)]
pub struct Shapes {
    /// By a hash of the line with each run of digits made one digit.
    known: HashMap<u64, u64>,
    masked: Vec<u8>,
}

impl Shapes {
    pub fn of(&mut self, text: &str) -> u64 {
        self.masked.resize(self.masked.len().max(text.len()), 0);
        let (masked, mut length, mut follows_digit) = (&mut self.masked[..], 0, false);
        for byte in text.bytes() {
            let is_digit = byte.is_ascii_digit();
            masked[length] = if is_digit { b'0' } else { byte };
            length += usize::from(!(is_digit & follows_digit));
            follows_digit = is_digit;
        }
        let read = || words(text).fold(0, |hash, word| mix(hash, of_word(word)));
        *self.known.entry(XxHash3_64::oneshot(&masked[..length])).or_insert_with(read)
    }
}
