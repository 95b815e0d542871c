//! A line's template: its text without its numbers, times and ids. Lines of one template come from one `print`.

use twox_hash::XxHash3_64;

use super::column::Measure;
use super::time::seconds;
use crate::spans;

const UUID_LENGTH: usize = 36;
/// A shorter run of hex digits may be a number with a unit, such as `30d`.
const SHORTEST_HEX_ID: usize = 7;

/// One of the places in which the lines of a template differ.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Field<'a> {
    pub text: &'a str,
    form: Form,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    /// Also a version or an address, which has several points and no size.
    Id,
    Time(f64),
    Whole,
    Decimal,
}

impl Field<'_> {
    pub fn measure(self) -> Measure {
        match self.form {
            Form::Id => Measure::None,
            Form::Time(seconds) => Measure::Time(seconds),
            Form::Whole | Form::Decimal => self.text.parse().map_or(Measure::None, Measure::Number),
        }
    }
}

/// A hash of the template of `line`.
pub(crate) fn of(line: &str) -> u64 {
    read(line, |_| {})
}

/// A hash of the template of `line`. Each of its fields is given to `found`. A comma parts two fields, since it may
/// stand between cells as well as within a number.
pub(crate) fn read<'a>(line: &'a str, mut found: impl FnMut(Field<'a>)) -> u64 {
    let bytes = line.as_bytes();
    let (mut hash, mut done) = (0, 0);
    for digits in spans::digits(line) {
        // The field before may have taken all of them, or some.
        if digits.end <= done {
            continue;
        }
        let digit = digits.start.max(done);
        let word = digit - bytes[done..digit].iter().rev().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        // The rest of a word whose start was read is no id.
        let may_be_id =
            word + SHORTEST_HEX_ID <= digits.end || bytes.get(digits.end).is_some_and(u8::is_ascii_alphabetic);
        let id = (may_be_id && (word > done || done == 0)).then(|| id_length(&bytes[word..])).flatten();
        let (field, form) = if let Some(length) = id {
            (word..word + length, Form::Id)
        } else if let Some((seconds, length)) = seconds(&line[digit..]) {
            (digit..digit + length, Form::Time(seconds))
        } else {
            let is_negative = matches!(bytes[done..digit], [.., b' ' | b'\t' | b'=' | b':' | b',' | b'(' | b'[', b'-']);
            let (length, form) = rest_of_number(&bytes[digits.end..]);
            (digit - usize::from(is_negative)..digits.end + length, form)
        };
        // Among whole numbers, `1.204` may be a thousand times larger than it seems.
        hash = mix(hash ^ u64::from(form == Form::Decimal), &bytes[done..field.start]);
        done = field.end;
        found(Field { text: &line[field], form });
    }
    mix(hash, &bytes[done..])
}

/// The spaces around a field are left out, since they may pad it.
fn mix(hash: u64, text: &[u8]) -> u64 {
    (hash.rotate_left(23) ^ XxHash3_64::oneshot(text.trim_ascii())).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// How far a number goes on after its first digits, and its form.
fn rest_of_number(text: &[u8]) -> (usize, Form) {
    let (mut length, mut form) = (0, Form::Whole);
    loop {
        length += match text[length..] {
            [b'0'..=b'9', ..] => 1,
            [b'.', b'0'..=b'9', ..] => {
                form = if form == Form::Whole { Form::Decimal } else { Form::Id };
                2
            }
            [b'e', b'-' | b'+', b'0'..=b'9', ..] => 3,
            _ => return (length, form),
        };
    }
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
