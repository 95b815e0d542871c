//! A JSON reader that remembers where each value is.
//!
//! Requests are changed by splicing their own bytes, and arrays are tabulated with every number as it was spelled.
//! Both need the span of each value, which a `serde_json` tree does not keep. One pass lays the values out on a flat
//! tape; nothing is copied or decoded until it is asked for.

use std::borrow::Cow;
use std::ops::Range;

/// The deepest nesting that is read.
pub const MAX_DEPTH: usize = 256;
/// The most values (keys included) in one document. It holds the tape to 160 MB.
pub const MAX_VALUES: usize = 10_000_000;

/// What a value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// Why a text is not JSON, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause} at byte {offset}")]
pub struct Error {
    pub cause: Cause,
    pub offset: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("nesting deeper than {MAX_DEPTH} levels")]
    TooDeep,
    #[error("more than {MAX_VALUES} values or 4 GiB")]
    TooLarge,
}

#[derive(Debug, Clone, Copy)]
struct Node {
    kind: Type,
    escaped: bool,
    start: u32,
    end: u32,
    /// How many nodes this value takes, its descendants included.
    width: u32,
}

/// A parsed text.
#[derive(Debug)]
pub struct Document<'a> {
    text: &'a str,
    nodes: Vec<Node>,
}

impl<'a> Document<'a> {
    /// Reads a text that is one JSON value.
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        let document = Self::parse_prefix(text)?;
        let mut rest = Scanner { bytes: text.as_bytes(), at: document.root().span().end, nodes: Vec::new() };
        match rest.peek() {
            None => Ok(document),
            Some(_) => Err(rest.expected("the end of the text")),
        }
    }

    /// Reads the JSON value that a text starts with, and ignores what follows it.
    pub fn parse_prefix(text: &'a str) -> Result<Self, Error> {
        let mut scanner = Scanner { bytes: text.as_bytes(), at: 0, nodes: Vec::new() };
        if u32::try_from(text.len()).is_err() {
            return Err(scanner.error(Cause::TooLarge));
        }
        scanner.value(0)?;
        Ok(Self { text, nodes: scanner.nodes })
    }

    /// The text that was read, up to the end of the value.
    pub fn text(&self) -> &'a str {
        &self.text[..self.root().span().end]
    }

    pub fn root(&self) -> Value<'_> {
        Value { text: self.text, nodes: &self.nodes }
    }
}

/// One value of a [`Document`].
#[derive(Debug, Clone, Copy)]
pub struct Value<'a> {
    text: &'a str,
    /// This value's node, then its descendants'.
    nodes: &'a [Node],
}

impl<'a> Value<'a> {
    pub fn kind(self) -> Type {
        self.nodes[0].kind
    }

    /// Where the value is in the document's text.
    pub fn span(self) -> Range<usize> {
        self.nodes[0].start as usize..self.nodes[0].end as usize
    }

    /// How many values this is, with all that is nested in it, keys too.
    pub fn size(self) -> usize {
        self.nodes.len()
    }

    /// The value as it was written, with a string's quotes and escapes.
    pub fn raw(self) -> &'a str {
        &self.text[self.span()]
    }

    /// A string's text. `None` for other types, and for a string with a lone surrogate, which is not Unicode.
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let raw = self.raw();
        match self.nodes[0] {
            Node { kind: Type::String, escaped: false, .. } => Some(Cow::Borrowed(&raw[1..raw.len() - 1])),
            Node { kind: Type::String, .. } => unescape(raw).map(Cow::Owned),
            _ => None,
        }
    }

    /// An array's elements. Nothing for other types.
    pub fn elements(self) -> impl Iterator<Item = Value<'a>> + Clone {
        self.children(Type::Array)
    }

    /// An object's keys and values, in order. Nothing for other types.
    pub fn members(self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> + Clone {
        let mut children = self.children(Type::Object);
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// An object's member. Of duplicate keys the last one counts, as it does for the providers' parsers.
    pub fn get(self, key: &str) -> Option<Value<'a>> {
        self.members().filter(|(name, _)| name.is(key)).last().map(|(_, value)| value)
    }

    /// Whether this is the string `text`.
    pub fn is(self, text: &str) -> bool {
        match self.nodes[0] {
            Node { kind: Type::String, escaped: false, start, end, .. } => {
                &self.text.as_bytes()[start as usize + 1..end as usize - 1] == text.as_bytes()
            }
            _ => self.as_str().is_some_and(|own| own == text),
        }
    }

    /// This value and all that is nested in it, keys too, in the order written.
    pub fn descendants(self) -> impl Iterator<Item = Value<'a>> + Clone {
        let Self { text, nodes } = self;
        nodes.iter().enumerate().map(move |(at, node)| Value { text, nodes: &nodes[at..at + node.width as usize] })
    }

    fn children(self, parent: Type) -> impl Iterator<Item = Value<'a>> + Clone {
        let mut rest = if self.kind() == parent { &self.nodes[1..] } else { &[] };
        std::iter::from_fn(move || {
            let (nodes, later) = rest.split_at(rest.first()?.width as usize);
            rest = later;
            Some(Value { text: self.text, nodes })
        })
    }
}

/// `text` as a JSON string, with its quotes.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("a string always serialises")
}

/// Decodes a string that has been scanned. Tool output has an escape on every line, and nearly all are one letter.
fn unescape(literal: &str) -> Option<String> {
    let mut rest = &literal[1..literal.len() - 1];
    let mut text = String::with_capacity(rest.len());
    loop {
        let (plain, escape) = rest.split_at(plain_run(rest.as_bytes()));
        text.push_str(plain);
        text.push(match escape.as_bytes() {
            [] => return Some(text),
            [_, b'n', ..] => '\n',
            [_, b't', ..] => '\t',
            [_, b'r', ..] => '\r',
            [_, letter @ (b'"' | b'\\'), ..] => char::from(*letter),
            _ => return serde_json::from_str(literal).ok(),
        });
        rest = &escape[2..];
    }
}

struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    nodes: Vec<Node>,
}

impl Scanner<'_> {
    fn value(&mut self, depth: usize) -> Result<(), Error> {
        let first = self.peek();
        let (start, index) = (self.at as u32, self.nodes.len());
        if index == MAX_VALUES {
            return Err(self.error(Cause::TooLarge));
        }
        self.nodes.push(Node { kind: Type::Null, escaped: false, start, end: start, width: 1 });
        let mut escaped = false;
        let kind = match first {
            Some(b'"') => {
                escaped = self.string()?;
                Type::String
            }
            Some(b'{') => self.container(Type::Object, b'}', depth)?,
            Some(b'[') => self.container(Type::Array, b']', depth)?,
            Some(b'-' | b'0'..=b'9') => self.number()?,
            _ if self.eat(b"true") || self.eat(b"false") => Type::Bool,
            _ if self.eat(b"null") => Type::Null,
            _ => return Err(self.expected("a value")),
        };
        let width = (self.nodes.len() - index) as u32;
        self.nodes[index] = Node { kind, escaped, start, end: self.at as u32, width };
        Ok(())
    }

    fn container(&mut self, kind: Type, close: u8, depth: usize) -> Result<Type, Error> {
        if depth == MAX_DEPTH {
            return Err(self.error(Cause::TooDeep));
        }
        self.at += 1;
        if self.punctuation(close) {
            return Ok(kind);
        }
        loop {
            if kind == Type::Object {
                if self.peek() != Some(b'"') {
                    return Err(self.expected("a key in double quotes"));
                }
                self.value(depth + 1)?;
                if !self.punctuation(b':') {
                    return Err(self.expected("`:`"));
                }
            }
            self.value(depth + 1)?;
            if self.punctuation(close) {
                return Ok(kind);
            }
            if !self.punctuation(b',') {
                return Err(self.expected(if close == b'}' { "`,` or `}`" } else { "`,` or `]`" }));
            }
        }
    }

    /// Passes a string, and says whether it has escapes.
    fn string(&mut self) -> Result<bool, Error> {
        let mut escaped = false;
        self.at += 1;
        loop {
            self.at += plain_run(&self.bytes[self.at..]);
            self.at += match &self.bytes[self.at..] {
                [b'"', ..] => {
                    self.at += 1;
                    return Ok(escaped);
                }
                [b'\\', b'n' | b'"' | b'\\' | b't' | b'r' | b'/' | b'b' | b'f', ..] => 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => 6,
                [b'\\', ..] => return Err(self.expected("a valid escape")),
                [] => return Err(self.expected("the closing quote of a string")),
                _ => return Err(self.expected("an escape in place of a control character")),
            };
            escaped = true;
        }
    }

    fn number(&mut self) -> Result<Type, Error> {
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits()?;
        }
        if self.eat(b".") {
            self.digits()?;
        }
        if self.eat(b"e") || self.eat(b"E") {
            let _signed = self.eat(b"+") || self.eat(b"-");
            self.digits()?;
        }
        Ok(Type::Number)
    }

    fn digits(&mut self) -> Result<(), Error> {
        let count = self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(self.expected("a digit")) } else { Ok(()) }
    }

    fn eat(&mut self, word: &[u8]) -> bool {
        let found = self.bytes[self.at..].starts_with(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn punctuation(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        self.at += usize::from(found);
        found
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\n' | b'\r' | b'\t') = self.bytes.get(self.at) {
            self.at += 1;
        }
        self.bytes.get(self.at).copied()
    }

    fn expected(&self, what: &'static str) -> Error {
        self.error(Cause::Expected(what))
    }

    fn error(&self, cause: Cause) -> Error {
        Error { cause, offset: self.at }
    }
}

/// How many bytes come before the first quote, backslash or control character, eight at a time.
fn plain_run(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let stops = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1);
        if stops & (ONES << 7) != 0 {
            return index * 8 + (stops & (ONES << 7)).trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&byte| byte >= 0x20 && byte != b'"' && byte != b'\\').count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn values_keep_their_spelling_and_place() {
        let text = r#" {"id": 9007199254740993, "tags": ["a\nb", 1.50], "id": -0e1} "#;
        let document = Document::parse(text).unwrap();
        let tags: Vec<_> = document.root().get("tags").unwrap().elements().collect();
        assert_eq!(tags[0].as_str().unwrap(), "a\nb");
        assert_eq!(&text[tags[1].span()], "1.50");
        assert_eq!(document.root().get("id").unwrap().raw(), "-0e1");
    }

    #[test]
    fn a_lone_surrogate_is_json_but_not_text() {
        assert_eq!(Document::parse(r#""\ud83d""#).unwrap().root().as_str(), None);
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert_eq!(Document::parse(&"[".repeat(100_000)).unwrap_err().cause, Cause::TooDeep);
    }

    proptest! {
        #![proptest_config(crate::seeded(2_000))]

        #[test]
        fn a_string_is_decoded_to_what_was_quoted(text in "[a\n\t\r\"\\\\é\u{1b} ]{0,30}") {
            prop_assert_eq!(Document::parse(&quote(&text)).unwrap().root().as_str().unwrap().into_owned(), text);
        }

        #[test]
        fn it_accepts_what_serde_json_accepts(text in r#"([\[\]{},: "\\\n]|"k":|"a long, é string"|-?[01]\.?e?|u00e9|null|true){0,9}"#) {
            let reference = serde_json::from_str::<serde::de::IgnoredAny>(&text);
            prop_assert_eq!(Document::parse(&text).is_ok(), reference.is_ok());
        }
    }
}
