//! A text's lines, each split into what stands before it (a number, a patch's sign) and its content.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use twox_hash::XxHash3_64;

use super::reference::{self, Numbers, Omitted};
use crate::block::{Invocation, Kind, Origin};
use crate::engines::Shown;
use crate::json::Tree;

/// A line this long is a match by itself. A shorter one must match together with the next.
const LONG_LINE: usize = 200;
/// A shorter text in a call is not worth a reference.
const SHORTEST_TEXT: usize = 100;
/// Two lines with less content than this are too common to look for.
const SHORTEST_SEED: usize = 16;

/// The fingerprints of a text's lines.
#[derive(Debug, Default)]
pub struct Lines {
    /// The texts in a call's arguments, unescaped. A result's text is its [`Shown::text`].
    written: Option<String>,
    /// Those of a call's texts that have lines here.
    arguments: Vec<Argument>,
    /// The line numbers that stand before no line of their own: those in references, and in rows that hits share.
    omitted: Vec<Range<u32>>,
    lines: Vec<Line>,
    /// Where a match may start: a fingerprint, and the index of its line.
    pub(super) seeds: Vec<(u32, u32)>,
}

/// One text in a call's arguments.
#[derive(Debug)]
struct Argument {
    lines: Range<usize>,
    /// Its key, where the call has other texts that a reader could take for it, as an edit has.
    key: Option<String>,
    /// The key tells it from all the call's other texts, or there are none. Then it has a start and an end to point at.
    is_distinct: bool,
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
    /// The line is itself a reference.
    Reference,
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

/// What the call put before the lines of a text. Any other number there is the line's own, as an id in a TSV file is.
#[derive(Clone, Copy, Default)]
struct Layout {
    /// A number and a tab or an arrow.
    has_gutter: bool,
    /// `12: `, as opencode's read tool and `awk` write it.
    has_colons: bool,
    /// `12:` and `12-`, or RTK's `12<tab>` for them.
    has_hits: bool,
    is_patch: bool,
}

impl Layout {
    fn of(origin: &Origin, kind: Kind, text: &str) -> Self {
        let counts_lines = |step: &Invocation| {
            step.program == "awk"
                && step.arguments.iter().any(|it| it.contains("NR\"") || it.contains("NR \"") || it.contains("NR,"))
        };
        let by_awk = origin.invocations().flat_map(Invocation::pipeline).any(counts_lines);
        let may_search = kind == Kind::Search || kind == Kind::Source && origin.command.is_some();
        let has_hits = may_search && origin.numbers_hits();
        Self {
            has_gutter: has_hits || by_awk || origin.numbered_listings(text) > 0,
            has_colons: !has_hits && (by_awk || origin.tool == "read"),
            has_hits,
            is_patch: kind == Kind::Diff,
        }
    }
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
        let mut this = Self::default();
        let Some(kind) = shown.kind else { return this.with_arguments(&shown.origin.arguments) };
        this.add(text, 0, Layout::of(shown.origin.producer(), kind, text));
        // They stay in the record's cache for as long as the result does.
        this.lines.shrink_to_fit();
        this.seeds.shrink_to_fit();
        this
    }

    fn with_arguments(mut self, arguments: &str) -> Self {
        let tree = Tree::parse(arguments);
        let mut texts: Vec<(Cow<'_, str>, Cow<'_, str>)> = Vec::new();
        match &tree {
            Ok(tree) => {
                for (key, value) in tree.root().descendants().flat_map(|value| value.members()) {
                    let strings = [value].into_iter().chain(value.elements()).filter_map(|value| value.as_str());
                    texts.extend(strings.map(|text| (key.as_str().unwrap_or_default(), text)));
                }
            }
            Err(_) => texts.push(("".into(), arguments.into())),
        }
        let is_long = |text: &str| text.len() >= SHORTEST_TEXT;
        // What an edit replaced is gone from the file, and would be a confusing thing to point at.
        let is_replaced = |key: &str| key.starts_with("old");
        let needs_keys = texts.iter().any(|(key, _)| is_replaced(key))
            || texts.iter().filter(|(_, text)| is_long(text) || text.contains('\n')).count() > 1;
        let mut uses: HashMap<&str, usize> = HashMap::default();
        texts.iter().for_each(|(key, _)| *uses.entry(key).or_default() += 1);
        let mut written = String::new();
        for (key, text) in texts.iter().filter(|(key, _)| !is_replaced(key)) {
            if is_long(text) {
                let (first, is_patch) = (self.lines.len(), text.contains("*** Begin Patch") || text.contains("\n@@ "));
                self.add(text, written.len(), Layout { is_patch, ..Layout::default() });
                self.arguments.push(Argument {
                    lines: first..self.lines.len().saturating_sub(1),
                    key: needs_keys.then(|| key.to_string()),
                    is_distinct: uses[&**key] == 1,
                });
            }
            // A short text is no target, but a quote must not fit it either.
            written.extend([text, "\n"]);
        }
        Self { written: Some(written), ..self }
    }

    /// Adds the lines of `text`, which starts at `offset`, and a closing break.
    fn add(&mut self, text: &str, offset: usize, layout: Layout) {
        let Ok(end) = u32::try_from(offset + text.len()) else { return };
        let mut start = offset as u32;
        let mut previous: Option<(u64, usize)> = None;
        for line in crate::text::lines(text) {
            let (prefix, number, mut mark) = prefix(line.as_bytes(), layout);
            if let Some(numbers) = line.starts_with('[').then(|| reference::read(line.trim_end())).flatten() {
                self.omitted.push(numbers);
                mark = Mark::Reference;
            }
            self.omitted.extend(shared_row_numbers(line).map(|number| number..number.saturating_add(1)));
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

/// The numbers of a row that search hits with equal text share: `12,40<tab>text`.
fn shared_row_numbers(line: &str) -> impl Iterator<Item = u32> {
    let numbers = &line[..line.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b',').count()];
    let is_shared = numbers.contains(',') && line[numbers.len()..].starts_with('\t');
    numbers.split(',').filter(move |_| is_shared).filter_map(|number| number.parse().ok())
}

/// The length of what stands before a line's content, and what it says.
fn prefix(line: &[u8], layout: Layout) -> (usize, Option<u32>, Mark) {
    if layout.is_patch {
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
        [b'\t', ..] if layout.has_gutter => (1, Mark::None),
        _ if layout.has_gutter && rest.starts_with("→".as_bytes()) => ("→".len(), Mark::None),
        [b':', b' ', ..] if layout.has_colons => (2, Mark::None),
        [b':', ..] if layout.has_hits => (1, Mark::Hit),
        [b'-', ..] if layout.has_hits => (1, Mark::NearHit),
        _ => return (0, None, Mark::None),
    };
    let number = number.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
    (padding + digits + separator, Some(number), mark)
}

impl<'a> View<'a> {
    /// A call or a result as it is shown. Its lines are found once, and kept from turn to turn.
    pub fn of(shown: &'a Shown) -> Self {
        shown.derived(|| Lines::of(shown, &shown.text)).view(&shown.text)
    }

    pub fn text(self) -> &'a str {
        self.text
    }

    /// Whether it has enough text for a run to start in.
    pub fn can_match(self) -> bool {
        !self.lines.seeds.is_empty()
    }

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

    /// Whether a line has a number, or several that it shares with equal hits.
    pub fn is_row(self, index: usize) -> bool {
        self.line(index).number.is_some() || shared_row_numbers(self.content(index)).next().is_some()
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

    /// The numbers of lines that are numbered one after another.
    pub fn numbers(self, lines: Range<usize>) -> Option<Numbers> {
        let first = self.line(lines.start).number?;
        let last = first + (lines.len() - 1) as u32;
        lines.zip(first..).all(|(index, number)| self.line(index).number == Some(number)).then_some(first..=last)
    }

    /// How many of its lines have one of these numbers, counting those that its references stand for.
    pub fn uses_of(self, numbers: &Numbers) -> usize {
        let shown = self.lines.lines.iter().filter(|line| line.number.is_some_and(|it| numbers.contains(&it)));
        let overlap = |it: &Range<u32>| (it.start.max(*numbers.start())..it.end.min(numbers.end() + 1)).len();
        shown.count() + self.lines.omitted.iter().map(overlap).sum::<usize>()
    }

    /// How a reference describes these lines.
    pub fn omitted(self, lines: Range<usize>) -> Omitted {
        let (first, numbers) = (self.line(lines.start), self.numbers(lines.clone()));
        let all = |test: &dyn Fn(Line) -> bool| lines.clone().all(|index| test(self.line(index)));
        let is_regular = all(&|line| line.mark == first.mark && (numbers.is_some() || line.number.is_none()));
        // Irregular lines have the very numbers and signs that they have in the target.
        let adjective = match first.mark {
            _ if !is_regular && all(&|line| line.number.is_none()) => "diff ",
            _ if !is_regular => "numbered ",
            Mark::Added => "added ",
            Mark::Removed => "removed ",
            Mark::Kept | Mark::NearHit => "context ",
            Mark::Hit => "matching ",
            Mark::None | Mark::Reference | Mark::Break => "",
        };
        Omitted { count: lines.len(), numbers: numbers.filter(|_| is_regular), adjective }
    }

    /// All the lines of the text that the line at `index` is in, if "its start" and "its end" can mean only that text's.
    pub fn edges(self, index: usize) -> Option<Range<usize>> {
        self.argument_at(index).map_or(Some(0..self.len()), |it| it.is_distinct.then(|| it.lines.clone()))
    }

    /// The key of the argument that a call's line is in, where a reader needs it.
    pub fn argument(self, index: usize) -> Option<&'a str> {
        self.argument_at(index)?.key.as_deref()
    }

    /// The file that a line of a call's patch belongs to.
    pub fn patched_file(self, index: usize) -> Option<&'a str> {
        let above = (self.argument_at(index)?.lines.start..=index).rev();
        let mut headings = above.filter_map(|line| self.slice(line..line + 1).strip_prefix("*** "));
        headings.find_map(|heading| Some(heading.split_once(" File: ")?.1.trim_end()))
    }

    fn argument_at(self, index: usize) -> Option<&'a Argument> {
        self.lines.arguments.iter().find(|argument| argument.lines.contains(&index))
    }
}
