//! Locates a run within its target, in terms that fit no other lines there.

use memchr::memmem;

use super::lines::View;
use super::reference::{End, Numbers, Span};
use super::runs::Run;

/// How many lines at each end of a run may stay in the search for one that can mark an end.
const MOST_TRIMMED: usize = 24;
/// A line with less than this is not quoted.
const SHORTEST_LINE: usize = 6;
/// A longer line is quoted by its first words: the fewest that are unique, within these bounds.
const QUOTE_BYTES: (usize, usize) = (12, 100);

/// The text that a run is in, and all else that a reader would look through for it.
pub struct Target<'a> {
    pub text: View<'a>,
    /// The other parts of the same result.
    pub others: Vec<View<'a>>,
}

impl Target<'_> {
    /// The run's line numbers in the target, unless any of them is there twice, as after `nl a.py; nl b.py`.
    pub fn numbers(&self, run: &Run) -> Option<Numbers> {
        let numbers = self.text.numbers(run.lines_there())?;
        (self.uses_of(&numbers) == run.lines.len()).then_some(numbers)
    }

    fn uses_of(&self, numbers: &Numbers) -> usize {
        self.texts().map(|text| text.uses_of(numbers)).sum()
    }

    /// The longest part of `run` whose two ends can be told from all other lines of the target, and those ends.
    pub fn between(&self, run: &Run) -> Option<(Run, Span)> {
        let there = run.lines_there();
        let edges = self.text.edges(there.start).filter(|_| self.others.is_empty());
        let end = |line: usize| {
            let number = self.text.line(line).number.filter(|&number| self.uses_of(&(number..=number)) == 1);
            Some((line, number.map(End::Line).or_else(|| self.quote(line).map(End::Quote))?))
        };
        let (first, from) = match &edges {
            Some(edges) if edges.start == there.start => (there.start, End::Edge),
            _ => there.clone().take(MOST_TRIMMED).find_map(end)?,
        };
        let (last, to) = match &edges {
            Some(edges) if edges.end == there.end => (there.end - 1, End::Edge),
            _ => (first..there.end).rev().take(MOST_TRIMMED).find_map(end)?,
        };
        let here = |line: usize| run.lines.start + line - there.start;
        Some((run.part(here(first)..here(last) + 1), Span::Between(from, to)))
    }

    /// The start of a line, if the target has those words nowhere else. `…` ends a quote that is not the whole line.
    fn quote(&self, index: usize) -> Option<String> {
        let line = self.text.content(index).trim();
        let ends_word = |&end: &usize| {
            let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
            let splits_word = || is_word(line.as_bytes()[end - 1]) && is_word(line.as_bytes()[end]);
            end == line.len() || line.is_char_boundary(end) && !splits_word() && !line[..end].ends_with(' ')
        };
        let ends: Vec<_> = (QUOTE_BYTES.0.min(line.len())..=QUOTE_BYTES.1.min(line.len())).filter(ends_word).collect();
        let is_unique = |end: usize| {
            let mut found = self.texts().flat_map(|text| memmem::find_iter(text.text().as_bytes(), &line[..end]));
            found.nth(1).is_none()
        };
        if line.len() < SHORTEST_LINE || !is_unique(*ends.last()?) {
            return None;
        }
        let end = ends[ends.partition_point(|&end| !is_unique(end))];
        // The dots would cost as much as the last few bytes.
        let quote = if end + 6 >= line.len() { line.to_owned() } else { format!("{}…", &line[..end]) };
        (!quote.contains("\" to ") && !quote.contains(['\r', '\x1b'])).then_some(quote)
    }

    fn texts(&self) -> impl Iterator<Item = View<'_>> {
        self.others.iter().copied().chain([self.text])
    }
}
