//! Reads help text, manuals and Markdown as headings, entries, paragraphs and code.
//!
//! Caveman leaves alone what is not surely prose, so a line in doubt is [`Part::Other`].

mod line;

use std::ops::Range;

pub use line::is_option;
use line::starts_a_sentence;
use line::{Line, is_wordy};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Heading,
    /// An option, a command or another term, with the first paragraph of its description.
    Entry,
    Bullet,
    Paragraph,
    /// A fenced block, an example, or a command with its output.
    Code,
    /// One line that is none of these.
    Other,
}

impl Part {
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Entry | Self::Bullet | Self::Paragraph)
    }
}

#[derive(Debug, Clone)]
pub struct Item {
    pub part: Part,
    /// The column at which the body's lines start.
    pub column: usize,
    /// Where its text is after any term or bullet, line breaks and all. That of code and of other lines includes their indentation.
    pub body: Range<usize>,
}

/// The items of `text`, which hold all of it but white space.
pub fn parse(text: &str) -> Vec<Item> {
    let lines = line::lines(text);
    let mut reader = Reader { page_width: page_width(&lines), lines: &lines, at: 0 };
    let mut items: Vec<Item> = Vec::new();
    while reader.at < lines.len() {
        let introduction = items.last().filter(|item| item.part.is_prose() && text[item.body.clone()].ends_with(':'));
        items.push(reader.item(introduction.map(|item| item.column)));
    }
    items
}

/// The column at which the text was wrapped, if it was: one that few lines pass.
fn page_width(lines: &[Line<'_>]) -> usize {
    let mut widths: Vec<usize> =
        lines.iter().map(|line| line.width).filter(|width| (40..=200).contains(width)).collect();
    let rank = widths.len() * 4 / 5;
    if widths.is_empty() { 80 } else { (*widths.select_nth_unstable(rank).1).max(64) }
}

struct Reader<'a, 'l> {
    lines: &'l [Line<'a>],
    /// The first line that is not yet part of an item.
    at: usize,
    page_width: usize,
}

impl<'a> Reader<'a, '_> {
    /// Takes the next item. `introduction` is the column of the prose before it, if that ended with a colon.
    fn item(&mut self, introduction: Option<usize>) -> Item {
        let line = self.lines[self.at];
        self.at += 1;
        let description = self.description(&line);
        let bullet = line.after_bullet();

        if let Some(fence) = line.fence() {
            let closes = |next: &Line<'_>| next.fence().is_some_and(|run| run == next.text && run.starts_with(fence));
            let inside = self.lines[self.at..].iter().take_while(|next| !closes(next)).count();
            self.at = self.lines.len().min(self.at + inside + 1);
            return self.exact(Part::Code, &line);
        }
        let starts_a_list = line.is_option() || bullet.or(description).is_some_and(|at| is_wordy(&line.text[at..], 2));
        if let Some(column) = introduction.filter(|&column| line.indent > column && !starts_a_list) {
            return self.code(&line, |next| next.indent > column);
        }
        if line.indent > 3
            && matches!(line.text, "Example:" | "Examples:")
            && self.adjacent().is_some_and(|next| next.indent > line.indent)
        {
            return self.code(&line, |next| next.indent > line.indent);
        }
        if let Some(at) = bullet.filter(|&at| !line.text[at..].contains(": ") || is_wordy(&line.text[at..], 3)) {
            return self.prose(Part::Bullet, &line, at);
        }
        if !line.is_option() && line.opens_code() {
            return self.code(&line, |next| next.indent > line.indent || next.indent == line.indent && !next.spaced);
        }
        if line.is_literal() {
            return self.exact(Part::Other, &line);
        }
        if let Some(at) = description {
            return self.prose(Part::Entry, &line, at);
        }
        self.unlabelled(&line)
    }

    /// The item of a line that is all of one piece: a heading, a term above its description, or a paragraph.
    fn unlabelled(&mut self, line: &Line<'a>) -> Item {
        let deeper = self.lines.get(self.at).filter(|next| next.indent > line.indent).copied();
        let column = deeper.map_or(usize::MAX, |next| next.indent);
        let labelled = |part, body| Item { part, column, body };
        if deeper.is_some() && line.indent <= 3 && line.is_title() {
            return labelled(Part::Heading, line.end()..line.end());
        }
        let wraps = self.adjacent().is_some_and(|next| next.indent == line.indent && self.wraps(line, next));
        let is_sentence = starts_a_sentence(line.text) || line.text.ends_with(['.', '?', '!']);
        let is_paragraph = if line.is_option() {
            wraps && is_wordy(line.text, 5) && !self.lines[self.at].is_option()
        } else {
            is_sentence && is_wordy(line.text, 2) || (wraps || line.indent == 0) && is_wordy(line.text, 6)
        };
        let is_term = !is_paragraph || !line.text.ends_with(['.', ':']) && !self.is_full(line);
        let describes = |next: &Line<'_>| {
            let is_words = is_wordy(next.text, if starts_a_sentence(next.text) { 2 } else { 3 }) || line.is_option();
            let is_own_item =
                next.is_option() && !is_wordy(next.text, 5) || next.after_bullet().is_some() || self.is_row(next);
            !next.spaced && is_words && !is_own_item && (line.is_option() || !next.opens_code() && !next.is_literal())
        };
        if let Some(first) = deeper.filter(|next| is_term && describes(next)) {
            self.at += 1;
            return labelled(Part::Entry, first.start..self.wrapped_end(&first, first.indent));
        }
        if is_paragraph && !self.has_columns(line, 0) && !line.text.contains("  # ") {
            self.prose(Part::Paragraph, line, 0)
        } else if line.is_option() {
            labelled(Part::Entry, line.end()..line.end())
        } else {
            self.exact(Part::Other, line)
        }
    }

    /// Where the description starts, if the line holds a term and its description.
    fn description(&self, line: &Line<'_>) -> Option<usize> {
        const LONGEST_TERM: usize = 100;
        let gaps = || line.gaps().take_while(|&(at, _)| at <= LONGEST_TERM);
        let hanging = || {
            let next = self.adjacent().filter(|next| next.indent >= line.indent + 6)?;
            let (at, _) = gaps().find(|&(at, _)| line.column(at) == next.indent)?;
            (is_wordy(&line.text[at..], 3) && self.wraps(line, next)).then_some(at)
        };
        // Justified prose has gaps too, but its next line starts right under it.
        let second_column =
            |line: &Line<'_>| line.gaps().take(3).find(|&(_, width)| width >= 2).map(|(at, _)| line.column(at));
        let is_like = |next: &Line<'_>| {
            next.is_option() && line.is_option()
                || second_column(line).is_some_and(|own| Some(own) == second_column(next))
        };
        let is_justified =
            self.is_full(line) && self.adjacent().is_some_and(|next| next.indent == line.indent && !is_like(next));
        let mut wide = gaps().filter(|&(_, width)| width >= if is_justified { 5 } else { 2 }).map(|(at, _)| at);
        if line.is_option() {
            let is_outside_brackets =
                |at: usize| line.text[..at].rfind(['<', '[']) <= line.text[..at].rfind(['>', ']']);
            let capital =
                || gaps().map(|(at, _)| at).find(|&at| starts_a_sentence(&line.text[at..]) && is_outside_brackets(at));
            // A description may start with an option's name too, and then its next line starts right under that.
            let hangs =
                |at: usize| self.adjacent().is_some_and(|next| next.indent == line.column(at) && !next.is_option());
            return wide.find(|&at| !is_option(&line.text[at..]) || hangs(at)).or_else(hanging).or_else(capital);
        }
        hanging().or_else(|| {
            let at = wide.next()?;
            let (term, rest) = (line.text[..at].trim_ascii_end(), &line.text[at..]);
            let is_term = term.split_ascii_whitespace().count() <= 3 && !(term.ends_with('.') && is_wordy(term, 1));
            (is_term
                && is_wordy(rest, 1)
                && !rest.starts_with(['#', '/', '='])
                && !rest.ends_with([';', '{'])
                && !self.has_columns(line, at))
            .then_some(at)
        })
    }

    /// Whether the line is spread over the columns of a table after `from`.
    fn has_columns(&self, line: &Line<'_>, from: usize) -> bool {
        let padding = if self.is_full(line) { "       " } else { "   " };
        line.text[from..].contains(padding) || !self.is_full(line) && line.text[from..].contains('\t')
    }

    /// Whether the line is padded after its first word or two, which justified prose is not.
    fn is_row(&self, line: &Line<'_>) -> bool {
        let widest_after = line.gaps().skip(2).map(|(_, width)| width).max().unwrap_or(1);
        widest_after == 1 && line.gaps().take(2).any(|(_, width)| width >= 3)
    }

    fn is_full(&self, line: &Line<'_>) -> bool {
        line.width.abs_diff(self.page_width) <= 1
    }

    /// The next line, if no blank one comes first.
    fn adjacent(&self) -> Option<&Line<'a>> {
        self.lines.get(self.at).filter(|next| !next.spaced)
    }

    /// Whether `next` is on a line of its own only because `line` ran out of room.
    fn wraps(&self, line: &Line<'_>, next: &Line<'_>) -> bool {
        let word = next.text.split_ascii_whitespace().next().unwrap_or_default();
        let ran_out = (line.width + word.len()) * 6 >= self.page_width * 5 && line.width <= self.page_width * 5 / 4;
        let overflows = line.width + 1 + word.len() > self.page_width;
        let is_new_thought = match line.text.as_bytes().last() {
            Some(b'\\') => true,
            Some(b'.' | b':') if next.is_option() || next.is_literal() => true,
            Some(b':') => !overflows,
            Some(b'.') => !overflows && !is_wordy(next.text, 2) || word.ends_with(':') && starts_a_sentence(word),
            _ => word.ends_with(':') && (starts_a_sentence(word) || next.is_literal()),
        };
        ran_out
            && !is_new_thought
            && next.after_bullet().is_none()
            && next.fence().is_none()
            && !self.has_columns(next, 0)
    }

    /// Takes the lines at `column` that `first` wraps onto, and says where the last one ends.
    fn wrapped_end(&mut self, first: &Line<'a>, column: usize) -> usize {
        let mut last = *first;
        while let Some(&next) = self.adjacent().filter(|next| next.indent == column && self.wraps(&last, next)) {
            last = next;
            self.at += 1;
        }
        last.end()
    }

    fn prose(&mut self, part: Part, line: &Line<'a>, at: usize) -> Item {
        // A description may hang to the left or right of where it started.
        let hangs = |next: &&Line<'_>| at > 0 && next.indent > line.indent && !next.is_option();
        let column = self.adjacent().filter(hangs).map_or_else(|| line.column(at), |next| next.indent);
        let body = line.start + at..self.wrapped_end(line, column);
        Item { part, column, body }
    }

    fn code(&mut self, first: &Line<'a>, belongs: impl Fn(&Line<'a>) -> bool) -> Item {
        self.at += self.lines[self.at..].iter().take_while(|next| belongs(next)).count();
        self.exact(Part::Code, first)
    }

    /// The lines taken since `first`, as they are.
    fn exact(&self, part: Part, first: &Line<'a>) -> Item {
        let body = first.margin..self.lines[self.at - 1].end();
        Item { part, column: first.indent, body }
    }
}
