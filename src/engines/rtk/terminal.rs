//! Escape sequences, carriage returns and backspaces.

use std::borrow::Cow;

use super::signs;
use crate::text::{lines, overstrike};

const ESCAPE: u8 = 0x1b;

/// A stretch of what a program wrote to its terminal.
#[derive(Debug, Clone, Copy)]
pub enum Piece<'a> {
    Text(&'a str),
    /// A control sequence's parameters and its last letter. Other escapes have the letter 0.
    Control(&'a str, u8),
}

pub fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let (piece, length) = match bytes {
            [] => return None,
            [ESCAPE, b'[', tail @ ..] => {
                let parameters = tail.iter().take_while(|byte| (0x20..0x40).contains(*byte)).count();
                match tail.get(parameters) {
                    Some(&letter @ 0x40..0x7f) => (Piece::Control(&rest[2..2 + parameters], letter), parameters + 3),
                    _ => (Piece::Control("", 0), 2),
                }
            }
            [ESCAPE, b']', tail @ ..] => match memchr::memchr3(7, ESCAPE, b'\n', tail).map(|end| (end, tail[end])) {
                Some((end, 7)) => (Piece::Control("", 0), end + 3),
                Some((end, ESCAPE)) => (Piece::Control("", 0), end + 2),
                _ => (Piece::Control("", 0), 2),
            },
            [ESCAPE, b'(' | b')', b'0'..=b'Z', ..] => (Piece::Control("", 0), 3),
            [ESCAPE, b'M', ..] => (Piece::Control("", b'A'), 2),
            [ESCAPE, b'\\' | b'=' | b'>' | b'7' | b'8', ..] => (Piece::Control("", 0), 2),
            [ESCAPE, ..] => (Piece::Control("", 0), 1),
            _ => {
                let length = memchr::memchr(ESCAPE, bytes).unwrap_or(bytes.len());
                (Piece::Text(&rest[..length]), length)
            }
        };
        rest = &rest[length..];
        Some(piece)
    })
}

/// `text` without its escape sequences. What was written after a move of the cursor is set apart, and none is lost.
pub fn strip_escapes(text: &str) -> Cow<'_, str> {
    if memchr::memchr(ESCAPE, text.as_bytes()).is_none() {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    for piece in pieces(text) {
        match piece {
            Piece::Text(text) => plain.push_str(text),
            Piece::Control(..) if plain.is_empty() || plain.ends_with(['\n', '\r']) => {}
            Piece::Control(_, b'C' | b'D' | b'G') => plain.push(' '),
            Piece::Control(_, b'A' | b'B' | b'E' | b'F' | b'H') => plain.push('\n'),
            Piece::Control(..) => {}
        }
    }
    plain.into()
}

/// `text` without escapes, and with each line as it was last drawn.
pub fn render(text: &str) -> Cow<'_, str> {
    let plain = strip_escapes(text);
    if memchr::memchr2(b'\r', 8, plain.as_bytes()).is_none() {
        return plain;
    }
    if !plain.contains(['\n', '%', '\x08']) && plain.len() == text.len() {
        // Nothing here looks like progress, so the carriage returns are line ends.
        return plain.replace('\r', "\n").into();
    }
    let mut shown = String::with_capacity(plain.len());
    for line in lines(&plain) {
        let mut frames = line.trim_end_matches('\n').split('\r').filter(|frame| !frame.trim_ascii().is_empty());
        let last = frames.next_back().unwrap_or_default();
        // An error that a progress bar drew over is still an error.
        if let Some(alarm) = frames.rfind(|frame| signs::is_alarm(frame)).filter(|_| !signs::is_alarm(last)) {
            overstrike(alarm, &mut shown);
            shown.push('\n');
        }
        overstrike(last, &mut shown);
        if line.ends_with('\n') {
            shown.push('\n');
        }
    }
    shown.into()
}

/// Whether a patch or a list of hits is itself in colour. If it is not, an escape sequence in it is a file's own.
pub fn is_coloured(text: &str) -> bool {
    text.starts_with('\x1b') || text.contains("\n\x1b")
}
