//! Line patterns: literal text with holes, such as `test {word} ... ok`.
//!
//! They stand in for regular expressions because one is ready in a microsecond, and the CLI starts cold on every run.

use anyhow::Context as _;
use regex::Regex;

use super::hole::{self, Part};
pub use super::hole::{Captures, words};

/// A pattern for one whole line.
#[derive(Debug)]
pub enum Pattern {
    Holes { parts: Vec<Part>, sees_indent: bool },
    Regex(Regex),
}

impl Pattern {
    pub fn parse(source: &str) -> anyhow::Result<Self> {
        if let Some(expression) = source.strip_prefix("re:") {
            return Ok(Self::Regex(Regex::new(expression)?));
        }
        let anchored = source.strip_prefix('^');
        let parts = hole::parse(anchored.unwrap_or(source.trim_start()).trim_end());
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

    pub fn matches(&self, line: Trimmed<'_>) -> bool {
        match self {
            Self::Regex(regex) => regex.is_match(line.whole),
            Self::Holes { .. } => self.match_holes(line, None),
        }
    }

    /// Like [`matches`](Self::matches), and adds the named holes to `captures`.
    pub fn capture<'a>(&'a self, line: Trimmed<'a>, captures: &mut Captures<'a>) -> bool {
        let Self::Regex(regex) = self else { return self.match_holes(line, Some(captures)) };
        let Some(found) = regex.captures(line.whole) else { return false };
        captures
            .extend(regex.capture_names().flatten().map(|name| (name, found.name(name).map_or("", |m| m.as_str()))));
        true
    }

    fn match_holes<'a>(&'a self, line: Trimmed<'a>, captures: Option<&mut Captures<'a>>) -> bool {
        let Self::Holes { parts, sees_indent } = self else { return false };
        hole::matches(parts, if *sees_indent { line.whole } else { line.bare }, captures)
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
        parts.iter().all(|part| part.name.as_deref().is_some_and(&has_hole) || part.has_only(&has_word))
    }
}

/// A line as patterns see it: without trailing blanks.
#[derive(Debug, Clone, Copy)]
pub struct Trimmed<'a> {
    pub whole: &'a str,
    /// Also without indentation.
    pub bare: &'a str,
}

impl<'a> Trimmed<'a> {
    pub fn new(text: &'a str) -> Self {
        let whole = text.trim_ascii_end();
        Self { whole, bare: whole.trim_ascii_start() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, line: &str) -> bool {
        Pattern::parse(pattern).unwrap().matches(Trimmed::new(line))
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
            assert!(pattern.capture(Trimmed::new("C:a.c:12: oops"), &mut captures));
            captures.sort_unstable();
            assert_eq!(captures, [("file", "C:a.c"), ("line", "12")]);
        }
    }

    #[test]
    fn a_line_that_would_backtrack_for_ever_does_not_match() {
        assert!(!matches("{*}a{*}a{*}a{*}a{*}b{*}", &"a".repeat(100_000)));
    }
}
