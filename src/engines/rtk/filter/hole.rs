//! The parts of a pattern, literal text and holes: reading them, and matching a line against them.

use anyhow::{Context as _, bail, ensure};

/// What a pattern's named holes matched. A later entry of a name hides an earlier one.
pub type Captures<'a> = Vec<(&'a str, &'a str)>;

/// The words and numbers of `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

#[derive(Debug)]
pub struct Part {
    pub name: Option<String>,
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
    Run(Set),
    OneOf(Vec<String>),
}

#[derive(Debug)]
struct Set {
    /// One bit for each ASCII member.
    ascii: u128,
    all: String,
}

/// How many steps a match may take for each byte of the line. It keeps backtracking linear.
const STEPS_PER_BYTE: usize = 32;

/// Whether `parts` cover all of `text`. If so, their named holes are added to `captures`.
pub fn matches<'a>(parts: &'a [Part], text: &'a str, captures: Option<&mut Captures<'a>>) -> bool {
    let may_start = parts.first().is_none_or(|part| part.shape.may_start(text.as_bytes()));
    let may_end = || !matches!(parts.last(), Some(Part { shape: Shape::Text(end), .. }) if text.as_bytes().last() != end.as_bytes().last());
    may_start && may_end() && Search { steps: (text.len() + 8) * STEPS_PER_BYTE, captures }.matches(parts, text)
}

impl Part {
    /// Whether the part can match no word or number but those that `has_word`.
    pub fn has_only(&self, has_word: impl Fn(&str) -> bool) -> bool {
        let has_words = |text: &String| words(text).all(&has_word);
        match &self.shape {
            Shape::Blanks(_) => true,
            Shape::Text(text) => has_words(text),
            Shape::OneOf(choices) => choices.iter().all(has_words),
            Shape::Run(set) => words(&set.all).next().is_none(),
            Shape::Any | Shape::Word | Shape::Number => false,
        }
    }
}

impl Set {
    fn new(characters: &str) -> Self {
        let ascii = characters.bytes().filter(u8::is_ascii).fold(0, |bits, byte| bits | 1 << byte);
        Self { ascii, all: characters.into() }
    }

    fn contains(&self, character: char) -> bool {
        if character.is_ascii() { self.ascii >> u32::from(character) & 1 == 1 } else { self.all.contains(character) }
    }
}

pub fn parse(mut rest: &str) -> anyhow::Result<Vec<Part>> {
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
        ("int", _) => Shape::Run(Set::new("0123456789")),
        ("hex", _) => Shape::Run(Set::new("0123456789abcdef")),
        (_, Some(set)) => Shape::Run(Set::new(set)),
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
            Self::OneOf(choices) => {
                choices.iter().any(|choice| choice.as_bytes().first().is_none_or(|own| text.first() == Some(own)))
            }
            Self::Number => text.first().is_some_and(u8::is_ascii_digit),
            Self::Run(set) => text.first().is_some_and(|&byte| !byte.is_ascii() || set.contains(byte.into())),
            _ => true,
        }
    }
}

/// Compares inline: nearly every try fails at its first byte, sooner than a call of `memcmp` returns.
fn starts_with(text: &str, literal: &str) -> bool {
    text.len() >= literal.len() && text.bytes().zip(literal.bytes()).all(|(left, right)| left == right)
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
            Shape::Text(literal) => return starts_with(text, literal) && self.take(parts, text, literal.len()),
            Shape::OneOf(choices) => {
                return choices.iter().any(|choice| starts_with(text, choice) && self.take(parts, text, choice.len()));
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
        if !self.spend(most) || least > most {
            return false;
        }
        let window = &bytes[least..bytes.len().min(most + 1)];
        let mut fits = |skipped| text.is_char_boundary(least + skipped) && self.take(parts, text, least + skipped);
        match next {
            Shape::Text(literal) => memchr::memchr_iter(literal.as_bytes()[0], window).any(fits),
            Shape::Blanks(1..) => memchr::memchr2_iter(b' ', b'\t', window).any(fits),
            _ => (0..=most - least).any(|skipped| next.may_start(&bytes[least + skipped..]) && fits(skipped)),
        }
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
