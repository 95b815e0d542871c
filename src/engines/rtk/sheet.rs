//! A text as lines, which the methods edit one after another.

use std::borrow::Cow;
use std::ops::Range;

use crate::engines::{notation, worth};
use crate::text::{indent, lines};

/// What a line is, which decides the methods that may touch it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// Source that the agent may copy, or a line that another points into. It keeps every character and its place.
    Exact,
    /// Part of a stack trace.
    Frame,
    /// A row under a header, which keeps all its cells.
    Row,
    /// A note, or a line that a note or a heading near it is about. No later method changes it.
    Final,
}

#[derive(Debug, Clone)]
pub struct Line<'a> {
    pub text: Cow<'a, str>,
    pub role: Role,
}

impl Line<'_> {
    pub fn new(text: String, role: Role) -> Self {
        Self { text: text.into(), role }
    }

    /// The line that stands where `what` was cut.
    pub fn note(what: impl std::fmt::Display) -> Self {
        Self::new(notation::note(what), Role::Final)
    }

    pub fn is_plain(&self) -> bool {
        self.role == Role::Plain
    }

    pub fn indent(&self) -> usize {
        indent(&self.text)
    }
}

/// New lines for a range of old ones. A method gives its edits in order, and they do not overlap.
#[derive(Debug)]
pub struct Edit {
    pub range: Range<usize>,
    pub lines: Vec<Line<'static>>,
}

impl Edit {
    pub fn remove(range: Range<usize>) -> Self {
        Self { range, lines: Vec::new() }
    }

    pub fn replace(range: Range<usize>, line: Line<'static>) -> Self {
        Self { range, lines: vec![line] }
    }

    pub fn change(index: usize, text: String, role: Role) -> Self {
        Self::replace(index..index + 1, Line::new(text, role))
    }

    /// Whether the edit saves at least this many tokens.
    pub fn saves(&self, lines: &[Line<'_>], tokens: usize) -> bool {
        worth::saves(&join(&lines[self.range.clone()]), &join(&self.lines), tokens)
    }
}

fn join(lines: &[Line<'_>]) -> String {
    let mut text = String::with_capacity(lines.iter().map(|line| line.text.len() + 1).sum());
    text.extend(lines.iter().flat_map(|line| [&*line.text, "\n"]));
    text
}

#[derive(Debug, Clone)]
pub struct Sheet<'a> {
    pub lines: Vec<Line<'a>>,
    /// Those that have changed it, in order.
    pub techniques: Vec<&'static str>,
    ends_in_newline: bool,
}

impl<'a> Sheet<'a> {
    pub fn new(text: &'a str) -> Self {
        let line = |text: &'a str| Line { text: text.strip_suffix('\n').unwrap_or(text).into(), role: Role::Plain };
        Self { lines: lines(text).map(line).collect(), techniques: Vec::new(), ends_in_newline: text.ends_with('\n') }
    }

    pub fn apply(&mut self, technique: &'static str, method: impl FnOnce(&[Line<'a>]) -> Vec<Edit>) {
        let edits = method(&self.lines);
        if edits.is_empty() {
            return;
        }
        if !self.techniques.contains(&technique) {
            self.techniques.push(technique);
        }
        let mut old = std::mem::take(&mut self.lines).into_iter();
        self.lines.reserve(old.len());
        let mut done = 0;
        for edit in edits {
            self.lines.extend(old.by_ref().take(edit.range.start - done));
            old.by_ref().take(edit.range.len()).for_each(drop);
            self.lines.extend(edit.lines);
            done = edit.range.end;
        }
        self.lines.extend(old);
    }

    pub fn text(&self) -> String {
        let mut text = join(&self.lines);
        if !self.ends_in_newline {
            text.pop();
        }
        text
    }
}
