//! Line patterns: literal text with holes, such as `test {word} ... ok`.
//!
//! They stand in for regular expressions because one is ready in a microsecond, and the CLI starts cold on every run.

use anyhow::{Context as _, bail, ensure};
use regex::Regex;

/// What a pattern's named holes matched. A later entry of a name hides an earlier one.
pub type Captures<'a> = Vec<(&'a str, &'a str)>;

/// A pattern for one whole line.
#[derive(Debug)]
pub enum Pattern {
    Holes { parts: Vec<Part>, sees_indent: bool },
    Regex(Regex),
}

#[derive(Debug)]
pub struct Part {
    name: Option<String>,
    shape: Shape,
}

#[derive(Debug)]
enum Shape {
    Text(String),
    /// At least this many spaces or tabs.
    Blanks(usize),
    Any,
    Word,
    Number,
    Run(String),
    OneOf(Vec<String>),
}

/// How many steps a match may take for each byte of the line. It keeps backtracking linear.
const STEPS_PER_BYTE: usize = 32;

impl Pattern {
    pub fn parse(source: &str) -> anyhow::Result<Self> {
        if let Some(expression) = source.strip_prefix("re:") {
            return Ok(Self::Regex(Regex::new(expression)?));
        }
        let anchored = source.strip_prefix('^');
        let parts = parse_parts(anchored.unwrap_or(source.trim_start()).trim_end());
        Ok(Self::Holes {
            parts: parts.with_context(|| format!("pattern `{source}`"))?,
            sees_indent: anchored.is_some(),
        })
    }

    /// The text that a matching line starts with after its indentation, and the text that it ends with. Either may be
    /// empty. They are read off the source, so that choosing filters parses almost no pattern.
    pub fn ends(source: &str) -> (&str, &str) {
        if source.starts_with("re:") {
            return ("", "");
        }
        let source = source.strip_prefix('^').unwrap_or(source).trim();
        let is_special = |c| matches!(c, '{' | '}' | ' ');
        (source.split(is_special).next().unwrap_or(""), source.rsplit(is_special).next().unwrap_or(""))
    }

    pub fn matches(&self, line: Line<'_>) -> bool {
        match self {
            Self::Regex(regex) => regex.is_match(line.whole),
            Self::Holes { .. } => self.match_holes(line, None),
        }
    }

    /// Like [`matches`](Self::matches), and adds the named holes to `captures`.
    pub fn capture<'a>(&'a self, line: Line<'a>, captures: &mut Captures<'a>) -> bool {
        let Self::Regex(regex) = self else { return self.match_holes(line, Some(captures)) };
        let Some(found) = regex.captures(line.whole) else { return false };
        captures
            .extend(regex.capture_names().flatten().map(|name| (name, found.name(name).map_or("", |m| m.as_str()))));
        true
    }

    fn match_holes<'a>(&'a self, line: Line<'a>, captures: Option<&mut Captures<'a>>) -> bool {
        let Self::Holes { parts, sees_indent } = self else { return false };
        let text = if *sees_indent { line.whole } else { line.trimmed };
        if parts.first().is_some_and(|part| !part.shape.may_start(text.as_bytes())) {
            return false;
        }
        if matches!(parts.last(), Some(Part { shape: Shape::Text(end), .. }) if !text.ends_with(end.as_str())) {
            return false;
        }
        Search { steps: (text.len() + 8) * STEPS_PER_BYTE, captures }.matches(parts, text)
    }

    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Regex(regex) => regex.capture_names().flatten().collect(),
            Self::Holes { parts, .. } => parts.iter().filter_map(|part| part.name.as_deref()).collect(),
        }
    }

    /// Whether every word and number of a matching line is in a hole that `has_hole` or is text that `has_word`.
    pub fn survives(&self, has_hole: impl Fn(&str) -> bool, has_word: impl Fn(&str) -> bool) -> bool {
        let Self::Holes { parts, .. } = self else { return false };
        let has_words = |text: &String| words(text).all(&has_word);
        parts.iter().all(|part| {
            part.name.as_deref().is_some_and(&has_hole)
                || match &part.shape {
                    Shape::Blanks(_) => true,
                    Shape::Text(text) => has_words(text),
                    Shape::OneOf(choices) => choices.iter().all(has_words),
                    Shape::Run(set) => words(set).next().is_none(),
                    Shape::Any | Shape::Word | Shape::Number => false,
                }
        })
    }
}

/// The words and numbers of `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// A line as patterns see it: without trailing blanks.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    pub whole: &'a str,
    /// Also without indentation.
    pub trimmed: &'a str,
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str) -> Self {
        let whole = text.trim_ascii_end();
        Self { whole, trimmed: whole.trim_ascii_start() }
    }
}

fn parse_parts(mut rest: &str) -> anyhow::Result<Vec<Part>> {
    let mut parts = Vec::new();
    while !rest.is_empty() {
        let unnamed = |shape| Part { name: None, shape };
        let (part, length) = if rest.starts_with("{{") {
            (unnamed(Shape::Text("{".into())), 2)
        } else if rest.starts_with('{') {
            let end = rest.find('}').context("a `{` is not closed (write `{{` for the character itself)")?;
            (parse_hole(&rest[1..end])?, end + 1)
        } else if rest.starts_with(' ') {
            let count = rest.len() - rest.trim_start_matches(' ').len();
            (unnamed(Shape::Blanks(count)), count)
        } else {
            let end = rest.find(['{', ' ']).unwrap_or(rest.len());
            (unnamed(Shape::Text(rest[..end].into())), end)
        };
        parts.push(part);
        rest = &rest[length..];
    }
    // Matching recurses once a part.
    ensure!(parts.len() <= 200, "it has more than 200 words and holes");
    Ok(parts)
}

fn parse_hole(hole: &str) -> anyhow::Result<Part> {
    let named =
        hole.split_once('=').filter(|(name, _)| !name.is_empty() && name.bytes().all(|b| b.is_ascii_lowercase()));
    let class = named.map_or(hole, |(_, class)| class);
    let set = class.strip_prefix('[').and_then(|class| class.strip_suffix(']'));
    let shape = match (class, set) {
        ("*", _) => Shape::Any,
        ("_", _) => Shape::Blanks(0),
        ("word", _) => Shape::Word,
        ("num", _) => Shape::Number,
        ("int", _) => Shape::Run("0123456789".into()),
        ("hex", _) => Shape::Run("0123456789abcdef".into()),
        (_, Some(set)) => Shape::Run(set.into()),
        _ if class.contains('|') => Shape::OneOf(class.split('|').map(Into::into).collect()),
        _ => bail!("`{{{hole}}}` is not a hole: use *, word, int, num, hex, _, [characters] or one|another"),
    };
    Ok(Part { name: named.map(|(name, _)| name.into()), shape })
}

impl Shape {
    /// A quick test that is false only where the shape cannot match.
    fn may_start(&self, text: &[u8]) -> bool {
        match self {
            Self::Text(literal) => text.first() == literal.as_bytes().first(),
            Self::Blanks(1..) => text.first().is_some_and(is_blank),
            Self::Number => text.first().is_some_and(u8::is_ascii_digit),
            _ => true,
        }
    }
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Digits, with single points or commas between them.
fn number_length(text: &[u8]) -> usize {
    let is_digit = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
    let continues = |at: usize| is_digit(at) || at > 0 && matches!(text[at], b'.' | b',') && is_digit(at + 1);
    (0..text.len()).take_while(|&at| continues(at)).count()
}

struct Search<'a, 'c> {
    steps: usize,
    captures: Option<&'c mut Captures<'a>>,
}

impl<'a> Search<'a, '_> {
    fn matches(&mut self, parts: &'a [Part], text: &'a str) -> bool {
        let Some((part, later)) = parts.split_first() else { return text.is_empty() };
        let bytes = text.as_bytes();
        let (length, least) = match &part.shape {
            Shape::Text(literal) => return text.starts_with(literal.as_str()) && self.take(parts, text, literal.len()),
            Shape::OneOf(choices) => {
                return choices
                    .iter()
                    .any(|choice| text.starts_with(choice.as_str()) && self.take(parts, text, choice.len()));
            }
            Shape::Any if later.is_empty() => (text.len(), 0),
            Shape::Any => return self.take_shortest(parts, text, 0, text.len()),
            Shape::Word => {
                let longest = memchr::memchr2(b' ', b'\t', bytes).unwrap_or(text.len());
                match later.first() {
                    None | Some(Part { shape: Shape::Blanks(1..), .. }) => (longest, 1),
                    _ => return self.take_shortest(parts, text, 1, longest),
                }
            }
            Shape::Blanks(least) => (bytes.iter().take_while(|byte| is_blank(byte)).count(), *least),
            Shape::Number => (number_length(bytes), 1),
            Shape::Run(set) => (text.find(|c| !set.contains(c)).unwrap_or(text.len()), 1),
        };
        self.spend(length) && length >= least && self.take(parts, text, length)
    }

    /// Gives the first part as few bytes, from `least` to `most`, as let the others match.
    fn take_shortest(&mut self, parts: &'a [Part], text: &'a str, least: usize, most: usize) -> bool {
        let (next, bytes) = (&parts[1].shape, text.as_bytes());
        self.spend(most)
            && (least..=most).any(|length| {
                next.may_start(&bytes[length..]) && text.is_char_boundary(length) && self.take(parts, text, length)
            })
    }

    /// Gives the first part `length` bytes, and matches the others against the rest.
    fn take(&mut self, parts: &'a [Part], text: &'a str, length: usize) -> bool {
        let matched = self.spend(1) && self.matches(&parts[1..], &text[length..]);
        if matched && let (Some(name), Some(captures)) = (&parts[0].name, &mut self.captures) {
            captures.push((name, &text[..length]));
        }
        matched
    }

    fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_sub(steps);
        self.steps > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, line: &str) -> bool {
        Pattern::parse(pattern).unwrap().matches(Line::new(line))
    }

    #[test]
    fn a_pattern_covers_the_whole_line_but_for_its_indentation() {
        assert!(matches("test {word} ... ok", "  test a::b   ... ok \r"));
        assert!(!matches("test {word} ... ok", "test a ... ok, then a crash"));
        assert!(!matches("^test {word}", "  test a"));
        assert!(matches("^  {*}", "    deep") && !matches("^  {*}", " shallow"));
    }

    #[test]
    fn each_hole_takes_its_own_kind_of_text() {
        assert!(matches("{int}/{num}s {hex} {[.é]} {a|b|}{{x}", "12/1,024.5s 0af ..é. {x}"));
        assert!(!matches("{int}", "1.5") && !matches("{word}", "two words") && !matches("{[.]}", ""));
        assert!(matches("{word}.py::{*}", "a.b.py::test 名前"));
    }

    #[test]
    fn named_holes_and_groups_are_captured() {
        for source in ["{file=word}:{line=int}: {*}", r"re:^(?<file>\S+):(?<line>\d+): "] {
            let (pattern, mut captures) = (Pattern::parse(source).unwrap(), Captures::new());
            assert!(pattern.capture(Line::new("C:a.c:12: oops"), &mut captures));
            captures.sort_unstable();
            assert_eq!(captures, [("file", "C:a.c"), ("line", "12")]);
        }
    }

    #[test]
    fn a_line_that_would_backtrack_for_ever_does_not_match() {
        assert!(!matches("{*}a{*}a{*}a{*}a{*}b{*}", &"a".repeat(100_000)));
    }
}
