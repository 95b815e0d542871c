//! JSON strings: finding where one ends, decoding it, and writing one.
//!
//! Tool output has an escape on every line, and JSON inside a string has one every few bytes. So both loops take
//! sixteen bytes at a time, and handle the escapes of one letter by table.

use wide::u8x16;

use crate::text::widen;

const STEP: usize = 16;

/// What each letter after a backslash stands for. 0 for `u`, and for what is no escape.
static ESCAPES: [u8; 256] = {
    let (letters, meanings) = (b"\"\\/bfnrt", b"\"\\/\x08\x0c\n\r\t");
    let (mut table, mut at) = ([0; 256], 0);
    while at < letters.len() {
        table[letters[at] as usize] = meanings[at];
        at += 1;
    }
    table
};

/// `text` as a JSON string, with its quotes.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("a string always serialises")
}

/// The next [`STEP`] bytes from `at`. Past the end they are 0, which ends a string as any control character does.
#[inline(always)]
fn window(bytes: &[u8], at: usize) -> u8x16 {
    match bytes.get(at..at + STEP).and_then(<[u8]>::first_chunk) {
        Some(window) => u8x16::from_array(*window),
        None => u8x16::from_array(widen(bytes.get(at..).unwrap_or_default()).to_le_bytes()),
    }
}

/// One bit for each quote, backslash and control character.
#[inline(always)]
fn stops(bytes: u8x16) -> u32 {
    let is_control = bytes.min(u8x16::splat(0x1f)).simd_eq(bytes);
    (bytes.simd_eq(u8x16::splat(b'"')) | bytes.simd_eq(u8x16::splat(b'\\')) | is_control).to_bitmask()
}

/// Reads a string from just after its opening quote, up to the first byte that cannot be in one: the closing quote, if
/// it is valid. Gives that place, and whether there were escapes before it.
#[inline(always)]
pub(super) fn scan(bytes: &[u8], mut at: usize) -> (usize, bool) {
    let mut escaped = false;
    loop {
        let (mut stops, mut next) = (stops(window(bytes, at)), at + STEP);
        while stops != 0 {
            let offset = stops.trailing_zeros() as usize;
            let length = match bytes.get(at + offset..) {
                Some([b'\\', letter, ..]) if ESCAPES[usize::from(*letter)] != 0 => 2,
                Some([b'\\', b'u', digits @ ..]) if code_unit(digits).is_some() => 6,
                _ => return (at + offset, escaped),
            };
            (escaped, next) = (true, next.max(at + offset + length));
            stops &= !(3 << offset);
        }
        at = next;
    }
}

/// Decodes a string that [`scan`] has accepted, with its quotes. `None` if it has a lone surrogate.
pub(super) fn unescape(literal: &str) -> Option<String> {
    let bytes = literal.as_bytes();
    // A whole window is copied each time, and the next copy goes over what came after its first stop.
    let mut text = vec![0; bytes.len() + STEP];
    let (mut at, mut length) = (1, 0);
    'string: loop {
        let (start, mut stops) = (at, stops(window(bytes, at)));
        loop {
            let stop = if stops == 0 { at.max(start + STEP) } else { start + stops.trailing_zeros() as usize };
            text[length..length + STEP].copy_from_slice(&window(bytes, at).to_array());
            (length, at) = (length + stop - at, stop);
            if stops == 0 {
                break;
            }
            match &bytes[at..] {
                escape @ [b'\\', b'u', ..] => {
                    let units = escape.chunks(6).map_while(|escape| code_unit(escape.strip_prefix(b"\\u")?));
                    let character = char::decode_utf16(units).next()?.ok()?;
                    length += character.encode_utf8(&mut text[length..]).len();
                    at += 6 * character.len_utf16();
                }
                [b'\\', letter, ..] => {
                    text[length] = ESCAPES[usize::from(*letter)];
                    (at, length) = (at + 2, length + 1);
                }
                _ => break 'string,
            }
            stops &= u32::MAX << (at - start);
        }
    }
    text.truncate(length);
    String::from_utf8(text).ok()
}

/// The number that four hex digits at the start of `digits` spell.
fn code_unit(digits: &[u8]) -> Option<u16> {
    digits
        .first_chunk::<4>()?
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}
