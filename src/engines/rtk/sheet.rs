//! A text as lines, which the methods edit one after another.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::code;
use crate::text::lines;
use crate::tokens::count;

/// What a line is, which decides the methods that may touch it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// Program source, which the agent may copy: it keeps every character.
    Code,
    /// Part of a stack trace.
    Trace,
    /// A note, or a line whose meaning depends on a note or heading near it. It stays where it is.
    Settled,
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

    /// The line that stands where `what` was left out.
    pub fn omission(what: impl std::fmt::Display) -> Self {
        Self::new(format!("[… {what}]"), Role::Settled)
    }

    pub fn is_plain(&self) -> bool {
        self.role == Role::Plain
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_ascii_start().len()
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

    /// Whether the edit saves tokens. They are counted only where the bytes leave it in doubt.
    pub fn pays(&self, lines: &[Line<'_>]) -> bool {
        let old = &lines[self.range.clone()];
        let tokens = |lines: &[Line<'_>]| lines.iter().map(|line| count(&line.text) + 1).sum::<usize>();
        bytes(old) > bytes(&self.lines) + 100 || tokens(old) > tokens(&self.lines) + 2
    }
}

pub fn bytes(lines: &[Line<'_>]) -> usize {
    lines.iter().map(|line| line.text.len() + 1).sum()
}

/// Closes edits that are too many and too small for a note each with one note for all.
pub fn noted(mut edits: Vec<Edit>, lines: &[Line<'_>], what: &str) -> Vec<Edit> {
    if !edits.is_empty() {
        edits.push(Edit::replace(lines.len()..lines.len(), Line::omission(what)));
    }
    edits
}

/// The items under each key, in the order in which the keys first come.
pub fn group<K: std::hash::Hash + Eq, T>(items: impl Iterator<Item = (K, T)>) -> Vec<Vec<T>> {
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for (key, item) in items {
        let place = *places.entry(key).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(item);
    }
    groups
}

/// The longest ranges of `0..count` whose indices all pass `test`.
pub fn runs(count: usize, mut test: impl FnMut(usize) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = (next..count).find(|&index| test(index))?;
        let end = (start + 1..count).find(|&index| !test(index)).unwrap_or(count);
        next = end + 1;
        Some(start..end)
    })
}

#[derive(Debug, Clone)]
pub struct Sheet<'a> {
    pub lines: Vec<Line<'a>>,
    pub techniques: Vec<&'static str>,
    ends_in_newline: bool,
}

impl<'a> Sheet<'a> {
    pub fn new(text: &'a str) -> Self {
        let line = |text: &'a str| Line { text: text.strip_suffix('\n').unwrap_or(text).into(), role: Role::Plain };
        let mut lines: Vec<_> = lines(text).map(line).collect();
        code::mark(&mut lines);
        Self { lines, techniques: Vec::new(), ends_in_newline: text.ends_with('\n') }
    }

    pub fn apply(&mut self, technique: &'static str, edits: Vec<Edit>) {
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
        let mut text = String::with_capacity(bytes(&self.lines));
        for line in &self.lines {
            text.push_str(&line.text);
            text.push('\n');
        }
        if !self.ends_in_newline {
            text.pop();
        }
        text
    }
}
