//! Splits any text into the pieces of the o200k pattern, one character at a time. No token crosses a piece's edge.
//!
//! A piece is the first of these that matches:
//!
//! 1. a word: one optional blank or symbol, capitals, small letters, and an optional contraction such as `'ll`;
//! 2. one to three digits;
//! 3. an optional space, symbols, and then any line ends and slashes;
//! 4. white space up to its last line end;
//! 5. blanks, less the last one if there are several and something follows.

use super::layout::PAGE_CHARS;
use super::layout::class::{BLANK, CASELESS, LOWER, MARK, NEWLINE, NUMBER, SYMBOL, UPPER};

static PAGE_NUMBERS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/class_page_numbers.bin"));
static PAGES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/class_pages.bin"));

/// These count both as capitals and as small letters.
const EITHER_CASE: u8 = CASELESS | MARK;
const WORD: u8 = UPPER | LOWER | EITHER_CASE;

/// Where the piece that starts at `start` ends.
pub fn end(text: &str, start: usize) -> usize {
    let (first, second_start) = class_at(text, start);
    if first & WORD != 0 {
        return word_end(text, start);
    }
    if first == NUMBER {
        return (0..2).fold(second_start, |end, _| match class_at(text, end) {
            (NUMBER, next) => next,
            _ => end,
        });
    }
    let (second, _) = class_at(text, second_start);
    if first != NEWLINE && second & WORD != 0 {
        return word_end(text, second_start);
    }
    if first == SYMBOL || (second == SYMBOL && text.as_bytes()[start] == b' ') {
        let end = run_end(text, second_start, SYMBOL | MARK);
        return end + text.as_bytes()[end..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n' | b'/')).count();
    }
    white_space_end(text, start)
}

/// Whether any text with these two characters side by side splits between them, into halves that have the same
/// pieces on their own.
pub fn always_split(before: char, after: char) -> bool {
    match class_of(before) {
        UPPER | LOWER | CASELESS | NUMBER => class_of(after) & (BLANK | NEWLINE | SYMBOL) != 0 && after != '\'',
        NEWLINE => class_of(after) & (BLANK | NEWLINE) == 0 && after != '/',
        _ => false,
    }
}

fn word_end(text: &str, start: usize) -> usize {
    let mut end = start;
    let mut last_either_case = None;
    loop {
        match class_at(text, end) {
            (UPPER, next) => end = next,
            (CASELESS | MARK, next) => (end, last_either_case) = (next, Some(next)),
            (LOWER, next) => break end = run_end(text, next, LOWER | EITHER_CASE),
            // The pattern prefers a word that ends in a small letter, and gives capitals back to get one.
            _ => break end = last_either_case.unwrap_or(end),
        }
    }
    end + contraction_length(&text.as_bytes()[end..])
}

fn contraction_length(rest: &[u8]) -> usize {
    match rest {
        [b'\'', b's' | b'S' | b't' | b'T' | b'm' | b'M' | b'd' | b'D', ..] => 2,
        [b'\'', b'r' | b'R' | b'v' | b'V', b'e' | b'E', ..] | [b'\'', b'l' | b'L', b'l' | b'L', ..] => 3,
        // The long s, `ſ`, is an `s` when case is ignored.
        [b'\'', 0xc5, 0xbf, ..] => 3,
        _ => 0,
    }
}

fn white_space_end(text: &str, start: usize) -> usize {
    let end = run_end(text, start, BLANK | NEWLINE);
    if let Some(line_end) = memchr::memrchr2(b'\r', b'\n', &text.as_bytes()[start..end]) {
        return start + line_end + 1;
    }
    let last = text.floor_char_boundary(end - 1);
    if end < text.len() && last > start { last } else { end }
}

#[inline(always)]
fn run_end(text: &str, mut end: usize, classes: u8) -> usize {
    loop {
        let (class, next) = class_at(text, end);
        if class & classes == 0 {
            return end;
        }
        end = next;
    }
}

/// The class of the character at `at`, and where the next one starts. The end of the text is in no class.
#[inline(always)]
fn class_at(text: &str, at: usize) -> (u8, usize) {
    match text.as_bytes().get(at) {
        Some(&byte @ ..0x80) => (PAGES[byte as usize], at + 1),
        _ => text[at..].chars().next().map_or((0, at), |next| (class_of(next), at + next.len_utf8())),
    }
}

#[inline(always)]
fn class_of(character: char) -> u8 {
    let code = character as usize;
    PAGES[PAGE_NUMBERS[code / PAGE_CHARS] as usize * PAGE_CHARS + code % PAGE_CHARS]
}
