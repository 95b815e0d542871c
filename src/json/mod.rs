//! A JSON reader that remembers where each value is.
//!
//! Requests are changed by splicing their own bytes, and arrays are tabulated with every number as it was spelled.
//! Both need the span of each value, which a `serde_json` tree does not keep. One pass lays the values out on a flat
//! tape; nothing is copied or decoded until it is asked for.

mod node;
mod scan;
mod string;

use std::borrow::Cow;
use std::ops::Range;

use self::node::Node;
pub use self::node::{Cause, Error, MAX_DEPTH, MAX_VALUES, Type};
use self::scan::Deep;
pub use self::scan::end_of_value;
pub use self::string::quote;
use self::string::unescape;

/// A parsed text.
#[derive(Debug)]
pub struct Tree<'a> {
    text: &'a str,
    nodes: Vec<Node>,
}

impl<'a> Tree<'a> {
    /// Reads a text that is one JSON value.
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        Self::parse_prefix(text)?.whole()
    }

    /// The same, but an array or object below [`MAX_DEPTH`] is passed over unchecked, and reads as empty.
    pub fn parse_any_depth(text: &'a str) -> Result<Self, Error> {
        Self { text, nodes: scan::nodes(text, Deep::Skip)? }.whole()
    }

    fn whole(self) -> Result<Self, Error> {
        let end = scan::skip_whitespace(self.text.as_bytes(), self.root().span().end);
        if end < self.text.len() {
            return Err(Error { cause: Cause::Expected("the end of the text"), offset: end });
        }
        Ok(self)
    }

    /// Reads the JSON value that a text starts with, and ignores what follows it.
    pub fn parse_prefix(text: &'a str) -> Result<Self, Error> {
        Ok(Self { text, nodes: scan::nodes(text, Deep::Refuse)? })
    }

    /// The text that was read, up to the end of the value.
    pub fn text(&self) -> &'a str {
        &self.text[..self.root().span().end]
    }

    pub fn root(&self) -> Value<'_> {
        Value { text: self.text, nodes: &self.nodes }
    }
}

/// One value of a [`Tree`].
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

    /// The value as it was written, but for the blanks between its tokens.
    pub fn compact(self) -> String {
        let (mut compact, mut copied) = (String::with_capacity(self.raw().len()), self.span().start);
        for string in self.descendants().filter(|value| value.kind() == Type::String) {
            compact.extend(self.text[copied..string.span().start].split_ascii_whitespace());
            compact.push_str(string.raw());
            copied = string.span().end;
        }
        compact.extend(self.text[copied..self.span().end].split_ascii_whitespace());
        compact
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn values_keep_their_spelling_and_place() {
        let text = r#" {"id": 9007199254740993, "tags": ["a\nb", 1.50], "id": -0e1} "#;
        let document = Tree::parse(text).unwrap();
        let tags: Vec<_> = document.root().get("tags").unwrap().elements().collect();
        assert_eq!(tags[0].as_str().unwrap(), "a\nb");
        assert_eq!(&text[tags[1].span()], "1.50");
        assert_eq!(document.root().get("id").unwrap().raw(), "-0e1");
        assert_eq!(Tree::parse(r#"[ "a b", {"c" : 1.50 } ]"#).unwrap().root().compact(), r#"["a b",{"c":1.50}]"#);
    }

    #[test]
    fn a_lone_surrogate_is_json_but_not_text() {
        assert_eq!(Tree::parse(r#""\ud83d""#).unwrap().root().as_str(), None);
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert_eq!(Tree::parse(&"[".repeat(100_000)).unwrap_err().cause, Cause::TooDeep);
    }

    #[test]
    fn deep_nesting_can_be_passed_over() {
        let deep = format!(r#"{}"]\"]"{}"#, "[".repeat(100_000), "]".repeat(100_000));
        let text = format!(r#"{{"deep":{deep},"after":1}}"#);
        let document = Tree::parse_any_depth(&text).unwrap();
        assert_eq!(document.root().get("deep").unwrap().raw(), deep);
        assert_eq!(document.root().get("after").unwrap().raw(), "1");
        assert!(Tree::parse_any_depth(&text[..100_100]).is_err());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2_000))]

        #[test]
        fn a_string_is_read_as_serde_json_reads_it(
            inside in r#"(a|plain words|é|\\[ntrbf/"\\]|\\u001b|\\u00e9|\\ud83d\\ude00){0,40}(\\ud83d|\\ude00|\\u12|\\x|\\|"|\n)?a{0,20}"#,
        ) {
            let literal = format!("\"{inside}\"");
            let document = Tree::parse(&literal).ok();
            prop_assert_eq!(document.is_some(), serde_json::from_str::<serde::de::IgnoredAny>(&literal).is_ok());
            let text = document.as_ref().and_then(|document| document.root().as_str()).map(Cow::into_owned);
            prop_assert_eq!(text, serde_json::from_str::<String>(&literal).ok());
        }

        #[test]
        fn it_accepts_what_serde_json_accepts(text in r#"([\[\]{},: "\\\n]|"k":|"a long, é string"|-?[01]\.?e?|u00e9|null|true){0,9}"#) {
            let reference = serde_json::from_str::<serde::de::IgnoredAny>(&text);
            prop_assert_eq!(Tree::parse(&text).is_ok(), reference.is_ok());
            prop_assert_eq!(end_of_value(&text), Tree::parse_prefix(&text).map(|it| it.text().len()));
        }
    }
}
