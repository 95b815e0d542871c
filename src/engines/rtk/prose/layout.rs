//! Lays a help text out again with a line for each paragraph and no padding.
//!
//! One space of indentation is free, since it joins the next word's token, and any more costs one token however
//! deep it is. So prose is indented by one space a level, and code is left where it was.

use std::borrow::Cow;
use std::ops::Range;

use crate::engines::outline::{self, Item, Part, is_option, starts_a_sentence};
use crate::text::lines;

/// The hyphen with which a typesetter breaks a word at the end of a line.
const BREAK: char = '‐';

/// What becomes of the hyphen in a word that was broken over two lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Hyphens {
    Keep,
    /// A cut, since the word may have had a hyphen of its own just there.
    Drop,
}

impl Hyphens {
    /// Drops them where that pays for a marker, and the text uses this hyphen for next to nothing else.
    pub fn of(text: &str) -> Self {
        let (mut breaks, mut others) = (0, 0);
        for at in memchr::memmem::find_iter(text.as_bytes(), BREAK.encode_utf8(&mut [0; 4])) {
            *if text[at + BREAK.len_utf8()..].starts_with(['\r', '\n']) { &mut breaks } else { &mut others } += 1;
        }
        if breaks >= 16 && others * 8 <= breaks { Self::Drop } else { Self::Keep }
    }
}

/// An item in its new place.
pub(super) struct Placed {
    pub part: Part,
    /// How many entries and bullets it is inside.
    pub depth: usize,
    /// Whether a blank line came before it.
    pub spaced: bool,
    /// Whether it is an entry or a part of one.
    pub describes: bool,
    /// Where the line break, the indentation and the label before the body start.
    pub start: usize,
    pub body: Range<usize>,
}

pub(super) struct Layout {
    pub text: String,
    pub items: Vec<Placed>,
}

/// Python's `help()` draws a bar down the left of each class, which says no more than the indentation does.
pub(super) fn without_class_bars(text: &str) -> Cow<'_, str> {
    if !text.starts_with("Help on ") {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        match line.split_once('|') {
            Some((indent @ (" " | "     "), rest)) => out.extend([indent, " ", rest]),
            _ => out.push_str(line),
        }
    }
    out.into()
}

impl Layout {
    pub fn of(source: &str, hyphens: Hyphens) -> Self {
        let mut text = String::with_capacity(source.len());
        let mut items = Vec::new();
        let mut enclosing: Vec<(Item<'_>, bool)> = Vec::new();
        for item in outline::parse(source) {
            while enclosing.pop_if(|(outer, _)| !encloses(outer, &item)).is_some() {}
            let depth = enclosing.len();
            let describes = item.part == Part::Entry || enclosing.last().is_some_and(|&(_, describes)| describes);
            if matches!(item.part, Part::Entry | Part::Bullet) {
                enclosing.push((item.clone(), describes));
            }

            let (start, body) = (text.len(), &source[item.body.clone()]);
            if start > 0 {
                text.push_str(if item.spaced && depth == 0 { "\n\n" } else { "\n" });
            }
            push_label(&mut text, &item, depth, body);
            let middle = text.len();
            if item.part.is_prose() {
                push_unwrapped(&mut text, body, hyphens);
            } else {
                text.push_str(body);
            }
            items.push(Placed {
                part: item.part,
                depth,
                spaced: item.spaced,
                describes,
                start,
                body: middle..text.len(),
            });
        }
        Self { text, items }
    }
}

fn encloses(outer: &Item<'_>, inner: &Item<'_>) -> bool {
    // An option with no short form is indented to line up with the others' long forms.
    let is_sibling = is_option(outer.label) && is_option(inner.label) && inner.indent < outer.column;
    inner.indent > outer.indent && !is_sibling
}

fn push_label(out: &mut String, item: &Item<'_>, depth: usize, body: &str) {
    let indent = match item.part {
        Part::Code | Part::Other => return,
        Part::Heading => item.indent.min(1),
        Part::Entry | Part::Bullet | Part::Paragraph => depth,
    };
    out.extend(std::iter::repeat_n(' ', indent));
    push_unwrapped(out, item.label, Hyphens::Keep);
    if !item.label.is_empty() && !body.is_empty() {
        // A second space costs a token, and is spent where a word could be taken for the option's argument.
        let is_plain = item.part == Part::Bullet
            || item.label.ends_with(':')
            || is_option(item.label)
                && (starts_a_sentence(body) || item.label.ends_with('>') && !body.starts_with(char::is_lowercase));
        out.push_str(if is_plain { " " } else { "  " });
    }
}

/// Appends `prose` on one line, with single spaces except inside quotes.
fn push_unwrapped(out: &mut String, prose: &str, hyphens: Hyphens) {
    for (index, line) in lines(prose).map(str::trim_ascii).enumerate() {
        if index > 0 {
            let mut before = out.chars().rev();
            let (last, is_in_word) = (before.next(), before.next().is_some_and(char::is_alphanumeric));
            let is_suspended = ["and ", "or ", "to "].iter().any(|word| line.starts_with(word));
            match last {
                Some(BREAK) if hyphens == Hyphens::Drop => out.truncate(out.len() - BREAK.len_utf8()),
                Some(BREAK) => {}
                Some('-') if is_in_word && !is_suspended => {}
                _ => out.push(' '),
            }
        }
        push_squeezed(out, line);
    }
}

fn push_squeezed(out: &mut String, line: &str) {
    let bytes = line.as_bytes();
    let (mut copied, mut at) = (0, 0);
    while at < bytes.len() {
        match bytes[at] {
            // A short quotation may be a value, such as an indent of "  ".
            quote @ (b'"' | b'\'' | b'`') if at == 0 || !bytes[at - 1].is_ascii_alphanumeric() => {
                let rest = &bytes[at + 1..bytes.len().min(at + 40)];
                at += memchr::memchr(quote, rest).map_or(1, |length| length + 2);
            }
            b' ' | b'\t' if bytes[at] == b'\t' || matches!(bytes.get(at + 1), Some(b' ' | b'\t')) => {
                out.push_str(&line[copied..at]);
                out.push(' ');
                at = line.len() - line[at..].trim_ascii_start().len();
                copied = at;
            }
            _ => at += 1,
        }
    }
    out.push_str(&line[copied..]);
}
