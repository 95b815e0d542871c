//! States once how neighbouring lines start and end, above what is left of each.
//!
//! ```text
//! [the 2 indented lines below each start with "Requirement already satisfied: "]
//!  flask (3.1.3)
//!  pytest (9.2.0)
//! ```

use super::listing::AFTER_DIRECTORY;
use crate::document::failure::reports_failure;
use crate::engines::notation;
use crate::engines::rtk::sheet::{Edit, Line, Role};
use crate::text::common_prefix;
use crate::tokens::count;

const FEWEST_LINES: usize = 4;
/// A shorter start or end stays in its lines. A line that is whole is easier to read, so it must save this much.
const SHORTEST_BYTES: usize = 10;
const FEWEST_TOKENS: usize = 3;
const LEAST_SAVING: usize = 40;
/// About what a heading costs besides the shared text.
const HEADING_BYTES: usize = 60;
const HEADING_TOKENS: usize = 12;
/// A run ends where this many lines follow that share far more.
const LOOK_AHEAD: usize = 6;

/// How much of a line may be stated in a heading.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    WholeLine,
    /// Only the directory of the path that it starts with. What follows may be a file's own text.
    Directory,
}

/// What all the lines of a run start and end with.
#[derive(Clone, Copy)]
struct Ends<'a> {
    start: &'a str,
    end: &'a str,
    /// The length of the shortest line.
    shortest: usize,
}

impl<'a> Ends<'a> {
    fn of(line: &'a str, reach: Reach) -> Self {
        let listed = line.find(' ').and_then(|space| line.get(..space + 1)?.strip_suffix(AFTER_DIRECTORY));
        let (start, end) = match listed.filter(|directory| directory.ends_with(['/', '\\'])) {
            // A listing's row keeps the last part of its directory.
            Some(directory) => (&directory[..directory.len() - 1], ""),
            // A padded row is read by its places under a header.
            None if reach == Reach::WholeLine && line.contains("  ") && !line.contains('\t') => ("", ""),
            None if reach == Reach::WholeLine => (line, line),
            None => (
                line.split(' ').next().filter(|path| path.starts_with('/') || path.contains(":\\")).unwrap_or_default(),
                "",
            ),
        };
        let start = if reach == Reach::Directory {
            &start[..start.match_indices(':').find(|(at, _)| *at > 1).map_or(start.len(), |(at, _)| at)]
        } else {
            start
        };
        Self { start, end, shortest: line.len() }
    }

    fn shared_with(self, other: Self) -> Self {
        let same = self.end.bytes().rev().zip(other.end.bytes().rev()).take_while(|(a, b)| a == b).count();
        let end = &self.end[self.end.ceil_char_boundary(self.end.len() - same)..];
        Self { start: common_prefix(self.start, other.start), end, shortest: self.shortest.min(other.shortest) }
    }

    /// The start and the end in whole words or parts of a path, leaving something of every line between them.
    fn whole(self) -> (&'a str, &'a str) {
        let long = |text: &'a str| if text.len() >= SHORTEST_BYTES { text } else { "" };
        let start = &self.start[..self.start.floor_char_boundary(self.shortest.saturating_sub(1))];
        let word = start.rfind(' ').map_or(0, |space| space + 1);
        let start = long(&start[..word + stem(&start[word..]).len()]);
        let room = self.shortest.saturating_sub(start.len() + 1);
        let end = &self.end[self.end.ceil_char_boundary(self.end.len().saturating_sub(room))..];
        (start, long(&end[end.find(' ').unwrap_or(end.len())..]))
    }

    fn bytes(self) -> usize {
        if self.start.len().max(self.end.len()) < SHORTEST_BYTES {
            return 0;
        }
        let (start, end) = self.whole();
        start.len() + end.len()
    }
}

/// The directory, module or settings group that a word starts with. Other words are not split, since a reader looks for
/// them whole.
fn stem(word: &str) -> &str {
    let after = |end: Option<usize>, length: usize| end.map_or(0, |end| end + length);
    let group = word.rfind('.').filter(|_| word.matches('.').count() >= 3 && !word.contains(['/', '\\']));
    let stem = &word[..after(word.rfind(['/', '\\']), 1).max(after(word.rfind("::"), 2)).max(after(group, 1))];
    if stem.bytes().filter(u8::is_ascii_lowercase).count() * 2 > stem.len() { stem } else { "" }
}

pub fn state_once(lines: &[Line<'_>], reach: Reach) -> Vec<Edit> {
    let is_free = |line: &&Line<'_>| line.is_plain() && !line.text.is_empty() && line.indent() == 0;
    let ends: Vec<_> =
        lines.iter().map(|line| Some(line).filter(is_free).map(|line| Ends::of(&line.text, reach))).collect();
    // What each line shares with the next.
    let pairs: Vec<_> =
        ends.windows(2).map(|pair| pair[0].zip(pair[1]).map_or(0, |(a, b)| a.shared_with(b).bytes())).collect();
    let mut edits = Vec::new();
    let mut at = 0;
    while at + FEWEST_LINES <= lines.len() {
        let (length, shared) = if pairs[at..at + FEWEST_LINES - 1].contains(&0) {
            (0, None)
        } else {
            run(&lines[at..], &ends[at..], &pairs[at..])
        };
        edits.extend(shared.and_then(|shared| edit(lines, at..at + length, shared)));
        at += length.max(1);
    }
    edits
}

/// How many lines, from the first, go under one heading, and what they share.
fn run<'a>(lines: &[Line<'_>], ends: &[Option<Ends<'a>>], pairs: &[usize]) -> (usize, Option<Ends<'a>>) {
    let Some(mut shared) = ends[0].filter(|_| !reports_failure(&lines[0].text)) else { return (0, None) };
    let (mut length, mut bytes) = (1, 0);
    while let Some(next) = ends.get(length).copied().flatten() {
        let narrowed = shared.shared_with(next);
        let is_same = length > 1
            && (narrowed.start, narrowed.end, narrowed.shortest) == (shared.start, shared.end, shared.shortest);
        let fewer = if is_same { bytes } else { narrowed.bytes() };
        // A new heading may cost less than giving up what the lines so far share, or what the next ones do.
        let loses_too_much =
            length >= FEWEST_LINES && (length - 1) * bytes.saturating_sub(fewer) > HEADING_BYTES + fewer;
        let better_follows = || {
            let ahead = pairs.get(length..length + LOOK_AHEAD).and_then(|pairs| pairs.iter().min());
            pairs[length - 1] < fewer + SHORTEST_BYTES
                && ahead.is_some_and(|ahead| *ahead >= fewer + 2 * SHORTEST_BYTES)
        };
        // A failure stays whole, to be read at a glance.
        if fewer == 0 || loses_too_much || better_follows() || reports_failure(&lines[length].text) {
            break;
        }
        (shared, bytes, length) = (narrowed, fewer, length + 1);
    }
    if length < FEWEST_LINES { (0, None) } else { (length, Some(shared)) }
}

/// Whether a start or an end can be read apart from its lines: it is words or a date, and not a part of a list or of a
/// quoted name.
fn is_a_phrase(text: &str) -> bool {
    let count = |marks: &[char]| text.matches(marks).count();
    let is_date = || text.starts_with(|first: char| first.is_ascii_digit()) && text.contains(['-', '/', ':']);
    let splits_a_name =
        text.rsplit(' ').next().is_some_and(|word| word.matches(['\'', '"']).count() == 1 && word.ends_with('/'));
    (text.contains(char::is_alphabetic) || is_date())
        && count(&['(', '[', '{']) == count(&[')', ']', '}'])
        && !splits_a_name
}

/// The shared `end` of `line`, less a first word that may be the unit of a number before it.
fn after_unit<'a>(end: &'a str, line: &str) -> &'a str {
    let follows_a_number = line[..line.len() - end.len()].ends_with(|last: char| last.is_ascii_digit());
    let word = end.split(' ').nth(1).filter(|word| follows_a_number && !word.contains(['=', '(', '[', '"']));
    word.map_or(end, |unit| &end[1 + unit.len()..])
}

fn edit(lines: &[Line<'_>], mut range: std::ops::Range<usize>, shared: Ends<'_>) -> Option<Edit> {
    // An indented line after them would be read as one of them.
    range.end -= usize::from(lines.get(range.end).is_some_and(|next| next.text.starts_with([' ', '\t'])));
    let (start, end) = shared.whole();
    let end = after_unit(end, &lines[range.start].text);
    let [(start, start_tokens), (end, end_tokens)] = [start, end].map(|text| {
        Some((text, count(text.trim_ascii_end())))
            .filter(|(text, tokens)| *tokens >= FEWEST_TOKENS && is_a_phrase(text))
            .unwrap_or_default()
    });
    let saving = (range.len() - 1) * (start_tokens + end_tokens);
    if saving < LEAST_SAVING + HEADING_TOKENS || start.contains("\" and end with \"") {
        return None;
    }
    let row =
        |line: &Line<'_>| Line::new([" ", &line.text[start.len()..line.text.len() - end.len()]].concat(), Role::Final);
    let heading = Line::new(notation::shared_ends(range.len(), start, end), Role::Final);
    Some(Edit { lines: [heading].into_iter().chain(lines[range.clone()].iter().map(row)).collect(), range })
}
