//! A text's lines, each split into what stands before it (a number, a patch's sign) and its content.

use std::ops::Range;

use twox_hash::XxHash3_64;

use crate::block::{Command, Kind};
use crate::engines::Shown;
use crate::json::Document;

/// A line this long is a match by itself. A shorter one must match together with the next.
const LONG_LINE: usize = 200;
/// A shorter text in a call is not worth a reference.
const SHORTEST_TEXT: usize = 100;
/// Two lines with less content than this are too common to look for.
const SHORTEST_SEED: usize = 16;

/// The fingerprints of a text's lines.
#[derive(Debug)]
pub struct Lines {
    /// The texts in a call's arguments, unescaped. A result's text is its [`Shown::text`].
    written: Option<String>,
    lines: Vec<Line>,
    /// Where a match may start: a fingerprint, and the index of its line.
    pub(super) seeds: Vec<(u32, u32)>,
}

/// What stands before a line's content, besides its number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    None,
    /// `12:`, a search hit.
    Hit,
    /// `12-`, a line near a hit.
    NearHit,
    /// A patch's unchanged line.
    Kept,
    Added,
    Removed,
    /// Not a line: the end of one of a call's texts.
    Break,
}

#[derive(Debug, Clone, Copy)]
pub struct Line {
    start: u32,
    content: u32,
    pub number: Option<u32>,
    pub mark: Mark,
}

/// How the lines of a text are prefixed.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// Perhaps by a number and a tab or an arrow.
    Plain,
    /// Also by `12: `, as read tools and scripts do.
    Read,
    /// Also by `12:` and `12-`.
    Hits,
    Patch,
}

/// A text with its lines.
#[derive(Clone, Copy)]
pub struct View<'a> {
    text: &'a str,
    pub lines: &'a Lines,
}

impl Lines {
    /// The lines of `shown`, whose text is now `text`.
    pub(super) fn of(shown: &Shown, text: &str) -> Self {
        let mut this = Self { written: None, lines: Vec::new(), seeds: Vec::new() };
        let layout = match shown.kind {
            None => return this.with_arguments(&shown.origin.arguments),
            Some(Kind::Diff) => Layout::Patch,
            Some(Kind::Source) if !shown.origin.command.as_ref().is_some_and(searches) => Layout::Read,
            Some(Kind::Source | Kind::Search) => Layout::Hits,
            Some(_) => Layout::Plain,
        };
        this.add(text, 0, layout);
        this
    }

    fn with_arguments(mut self, arguments: &str) -> Self {
        let mut written = String::new();
        let mut add = |text: &str| {
            if text.len() >= SHORTEST_TEXT {
                let is_patch = text.contains("*** Begin Patch") || text.contains("\n@@ ");
                self.add(text, written.len(), if is_patch { Layout::Patch } else { Layout::Plain });
                written.push_str(text);
            }
        };
        match Document::parse(arguments) {
            Ok(document) => {
                let members = document.root().descendants().flat_map(|v| v.members());
                // What an edit replaced is gone from the file, and would be a confusing thing to point at.
                let current = members.filter(|(key, _)| !key.raw().starts_with("\"old"));
                let values = current.flat_map(|(_, value)| [value].into_iter().chain(value.elements()));
                values.filter_map(|value| value.as_str()).for_each(|text| add(&text));
            }
            Err(_) => add(arguments),
        }
        Self { written: Some(written), ..self }
    }

    /// Adds the lines of `text`, which starts at `offset`, and a closing break.
    fn add(&mut self, text: &str, offset: usize, layout: Layout) {
        let Ok(end) = u32::try_from(offset + text.len()) else { return };
        let mut start = offset as u32;
        let mut previous: Option<(u64, usize)> = None;
        for line in crate::text::lines(text) {
            let (prefix, number, mark) = prefix(line.as_bytes(), layout);
            let content = line[prefix..].strip_suffix('\n').unwrap_or(&line[prefix..]);
            let (hash, length) = (XxHash3_64::oneshot(content.as_bytes()), content.trim_ascii().len());
            let index = self.lines.len() as u32;
            if let Some((before, _)) = previous.filter(|(_, before)| before + length >= SHORTEST_SEED) {
                self.seeds.push(((before.rotate_left(32) ^ hash) as u32, index - 1));
            }
            if length >= LONG_LINE {
                self.seeds.push((hash as u32, index));
            }
            previous = Some((hash, length));
            self.lines.push(Line { start, content: start + prefix as u32, number, mark });
            start += line.len() as u32;
        }
        self.lines.push(Line { start: end, content: end, number: None, mark: Mark::Break });
    }

    pub(super) fn view<'a>(&'a self, text: &'a str) -> View<'a> {
        View { text: self.written.as_deref().unwrap_or(text), lines: self }
    }
}

fn searches(command: &Command) -> bool {
    ["grep", "rg ", "ag ", "ack "].iter().any(|program| command.line.contains(program))
}

/// The length of what stands before a line's content, and what it says.
fn prefix(line: &[u8], layout: Layout) -> (usize, Option<u32>, Mark) {
    if layout == Layout::Patch {
        return match line {
            [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] => (0, None, Mark::None),
            [b' ', ..] => (1, None, Mark::Kept),
            [b'+', ..] => (1, None, Mark::Added),
            [b'-', ..] => (1, None, Mark::Removed),
            _ => (0, None, Mark::None),
        };
    }
    let padding = line.iter().take_while(|byte| **byte == b' ').count();
    let digits = line[padding..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (number, rest) = line[padding..].split_at(digits);
    let (separator, mark) = match rest {
        _ if !(1..=9).contains(&digits) => return (0, None, Mark::None),
        [b'\t', ..] => (1, Mark::None),
        _ if rest.starts_with("→".as_bytes()) => ("→".len(), Mark::None),
        [b':', b' ', ..] if layout == Layout::Read => (2, Mark::None),
        [b':', ..] if layout == Layout::Hits => (1, Mark::Hit),
        [b'-', ..] if layout == Layout::Hits => (1, Mark::NearHit),
        _ => return (0, None, Mark::None),
    };
    let number = number.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
    (padding + digits + separator, Some(number), mark)
}

impl<'a> View<'a> {
    /// How many lines there are, without the closing break.
    pub fn len(self) -> usize {
        self.lines.lines.len().saturating_sub(1)
    }

    /// The line at `index`, unless the text ends there.
    pub fn get(self, index: usize) -> Option<Line> {
        self.lines.lines.get(index).copied().filter(|line| line.mark != Mark::Break)
    }

    pub fn line(self, index: usize) -> Line {
        self.lines.lines[index]
    }

    /// A line without its prefix and its line feed.
    pub fn content(self, index: usize) -> &'a str {
        let line = &self.text[self.line(index).content as usize..self.line(index + 1).start as usize];
        line.strip_suffix('\n').unwrap_or(line)
    }

    /// Whole lines, as they are written.
    pub fn slice(self, lines: Range<usize>) -> &'a str {
        &self.text[self.line(lines.start).start as usize..self.line(lines.end).start as usize]
    }

    /// The first and last number of lines that are numbered one after another.
    pub fn numbers(self, lines: Range<usize>) -> Option<(u32, u32)> {
        let first = self.line(lines.start).number?;
        let last = first + (lines.len() - 1) as u32;
        lines.zip(first..).all(|(index, number)| self.line(index).number == Some(number)).then_some((first, last))
    }
}
