//! A line's template: its text without its numbers and ids. Lines of one template come from one `print` in a program.

use twox_hash::XxHash3_64;

use crate::spans;

const UUID_LENGTH: usize = 36;
/// A shorter run of hex digits may be a number with a unit, such as `30d`.
const SHORTEST_HEX_ID: usize = 7;

/// One of the places in which lines of a template may differ: a run of digits, or the hash of an id. `1.234,5` is three
/// runs, so that no locale's way of writing numbers is assumed. A long log has millions, so each is one word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field(u64);

impl Field {
    const ID_BIT: u64 = 1 << 63;

    fn id(text: &[u8]) -> Self {
        Self(XxHash3_64::oneshot(text) | Self::ID_BIT)
    }

    fn digits(text: &[u8]) -> Self {
        let add = |number: u64, digit: &u8| number.saturating_mul(10).saturating_add(u64::from(digit - b'0'));
        Self(text.iter().fold(0, add).min(Self::ID_BIT - 1))
    }

    /// `None` for an id, which has no size.
    pub fn number(self) -> Option<u64> {
        (self.0 < Self::ID_BIT).then_some(self.0)
    }
}

/// A hash of the template of `line`.
pub fn of(line: &str) -> u64 {
    read(line, |_, _| {})
}

/// A hash of the template of `line`. Each field is given to `found`, with where it starts.
pub fn read(line: &str, mut found: impl FnMut(usize, Field)) -> u64 {
    let bytes = line.as_bytes();
    let (mut hash, mut done) = (0, 0);
    for digits in spans::digits(line) {
        // An id may have taken all of them, or some.
        if digits.end <= done {
            continue;
        }
        let digit = digits.start.max(done);
        let word = digit - bytes[done..digit].iter().rev().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        // The rest of a word whose start was read is no id either.
        let is_new_word = word > done || done == 0;
        let may_be_long =
            word + SHORTEST_HEX_ID <= digits.end || bytes.get(digits.end).is_some_and(u8::is_ascii_alphabetic);
        let (start, end, field) = match (is_new_word && may_be_long).then(|| id_length(&bytes[word..])).flatten() {
            Some(length) => (word, word + length, Field::id(&bytes[word..word + length])),
            None => (digit, digits.end, Field::digits(&bytes[digit..digits.end])),
        };
        hash = mix(hash, &bytes[done..start]);
        found(start, field);
        done = end;
    }
    mix(hash, &bytes[done..])
}

fn mix(hash: u64, text: &[u8]) -> u64 {
    (hash.rotate_left(23) ^ XxHash3_64::oneshot(text)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The length of the UUID, hash, address or random key that `text` starts with.
fn id_length(text: &[u8]) -> Option<usize> {
    let word = &text[..text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()];
    let is_uuid = |uuid: &[u8]| {
        (0..)
            .zip(uuid)
            .all(|(at, byte)| if matches!(at, 8 | 13 | 18 | 23) { *byte == b'-' } else { byte.is_ascii_hexdigit() })
    };
    if word.len() == 8 && text.get(..UUID_LENGTH).is_some_and(is_uuid) {
        return Some(UUID_LENGTH);
    }
    let is_hex = || word.strip_prefix(b"0x").unwrap_or(word).iter().all(u8::is_ascii_hexdigit);
    let changes = || word.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    let is_id = word.len() >= SHORTEST_HEX_ID && !word.iter().all(u8::is_ascii_digit) && (is_hex() || changes() > 3);
    is_id.then_some(word.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_ids_vary_within_a_template_and_words_do_not() {
        let line = "req 3f2a9c1e-7b4d-4e8a-9c55-0d1e2f3a4b5c on vm20 at 9fceb02d took 9,84ms";
        assert_eq!(of(line), of("req 11111111-abcd-4000-8000-222222222222 on vm3 at 12345678 took 912,40ms"));
        assert_ne!(of(line), of(&line.replace("ms", "s")));
        assert_ne!(of(line), of(&line.replace("took ", "took -")));
    }
}
