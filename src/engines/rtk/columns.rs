//! States once the words that neighbouring lines share, and lists what differs.

use std::ops::Range;

use super::sheet::{Edit, Line, Role};
use super::{Limits, signs};
use crate::tokens::count;

const HOLE: &str = "{}";
/// Only a line's first words are compared.
const MOST_WORDS: usize = 40;
const FEWEST_LINES: usize = 4;
/// Tokens that each line must save, and all together: a row is harder to read than the line that it stands for.
const LEAST_SAVING: usize = 3;
const LEAST_TOTAL: usize = 50;
/// With more holes than this, a reader cannot tell which value fills which.
const MOST_HOLES: usize = 3;
/// A word is split only after a start this long, since a reader looks for whole words.
const SHORTEST_STEM: usize = 16;
/// What a heading costs besides the shared words.
const HEADING_COST: usize = 14;
/// Fewer errors than this are read with care, and stay whole.
const FEWEST_ALARMS: usize = 10;
/// How many lines past the best end so far a longer run is looked for.
const PATIENCE: usize = 24;

/// A line's words, each with the space after it. The first has the line's indentation too.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let start = rest.len() - rest.trim_ascii_start().len();
        let end = rest.as_bytes()[start..].iter().position(|byte| matches!(byte, b' ' | b'\t'));
        let (word, tail) = rest.split_at(end.map_or(rest.len(), |end| start + end + 1));
        rest = tail;
        Some(word).filter(|word| !word.is_empty())
    })
}

/// For each word of a run's first line, the part that every line has: all of it, a directory, or nothing.
#[derive(Clone, Default)]
struct Pattern<'a> {
    shared: Vec<(&'a str, bool)>,
    /// Whether the lines go on differently after these words.
    ragged: bool,
}

impl<'a> Pattern<'a> {
    fn start(&mut self, text: &'a str) {
        self.shared.clear();
        self.shared.extend(words(text).take(MOST_WORDS).map(|word| (word, true)));
        self.ragged = self.shared.len() == MOST_WORDS;
    }

    /// Narrows the pattern to fit one more line, and says whether it had to.
    fn admit(&mut self, text: &str) -> bool {
        let mut others = words(text);
        let mut changed = false;
        for place in 0..self.shared.len() {
            let Some(other) = others.next() else {
                self.shared.truncate(place);
                (self.ragged, changed) = (true, true);
                break;
            };
            let (part, whole) = &mut self.shared[place];
            let fits = if *whole {
                other == *part || part.strip_suffix(' ') == Some(other)
            } else {
                other.trim_ascii_end().len() > part.len() && other.starts_with(*part)
            };
            if !fits {
                (*part, *whole, changed) = (stem(part, other), false, true);
            }
        }
        self.ragged |= others.next().is_some();
        changed
    }

    /// The tokens that the pattern takes out of each line.
    fn saving(&self) -> usize {
        let parts = self.fixed().0.iter().filter(|(part, _)| !part.is_empty());
        count(&parts.flat_map(|(part, _)| [" ", part.trim_ascii_end()]).collect::<String>())
    }

    /// The words up to the last that is shared, and whether anything follows them.
    fn fixed(&self) -> (&[(&'a str, bool)], bool) {
        let mut holes = self.shared.iter().enumerate().filter(|(_, (_, whole))| !whole);
        // The last hole takes the rest of the line.
        let usable = holes.nth(MOST_HOLES - 1).map_or(self.shared.len(), |(place, _)| place);
        // A phrase is searched for whole, so plain words after a hole stay in the row with it.
        let is_plain =
            |word: &str| word.len() > 1 && word.trim_ascii_end().bytes().all(|byte| byte.is_ascii_lowercase());
        let phrase = self.shared.windows(2).skip(1).position(|pair| !pair[0].1 && pair[1].1 && is_plain(pair[1].0));
        let usable = phrase.map_or(usable, |place| usable.min(place + 1));
        let length = self.shared[..usable].iter().rposition(|(part, _)| !part.is_empty()).map_or(0, |last| last + 1);
        (&self.shared[..length], self.ragged || length < self.shared.len())
    }

    fn heading(&self, count: usize) -> String {
        let (fixed, goes_on) = self.fixed();
        let mut form: String = fixed.iter().flat_map(|&(part, whole)| [part, if whole { "" } else { "{} " }]).collect();
        form.push_str(if goes_on { HOLE } else { "" });
        format!("[next {count} lines fill in: {}]", form.trim_ascii_end())
    }

    fn row(&self, text: &str) -> String {
        let mut row = String::new();
        let mut used = 0;
        for (word, (part, _)) in words(text).zip(self.fixed().0) {
            row.push_str(word.get(part.len()..).unwrap_or_default());
            used += word.len();
        }
        row.push_str(&text[used..]);
        row.truncate(row.trim_ascii_end().len());
        row
    }
}

/// The directory or module that two words start with.
fn stem<'a>(word: &'a str, other: &str) -> &'a str {
    // Each word keeps something of its own, and its quotes and brackets.
    let longest = word.trim_ascii_end().len().min(other.trim_ascii_end().len()).saturating_sub(1);
    let same =
        word.bytes().zip(other.bytes()).take(longest).take_while(|(a, b)| a == b && !b"\"'([".contains(a)).count();
    let ends_stem = |end: &usize| matches!(word.as_bytes()[..*end], [.., b'0'..=b'z', b'/'] | [.., b':', b':']);
    &word[..(SHORTEST_STEM..=same).rev().find(ends_stem).unwrap_or(0)]
}

/// How many of `lines`, from the first, are best written with one pattern, which is left in `best`. Another pattern
/// already saves `floor` tokens on each.
fn best_run<'a>(lines: &'a [Line<'_>], pattern: &mut Pattern<'a>, best: &mut Pattern<'a>, floor: usize) -> usize {
    let has_hole = |text: &[u8]| memchr::memchr_iter(b'{', text).any(|at| text[at..].starts_with(HOLE.as_bytes()));
    let eligible = |line: &&Line<'_>| line.is_plain() && !line.text.is_empty() && !has_hole(line.text.as_bytes());
    let (mut length, mut most, mut saving) = (0, LEAST_TOTAL - 1 + 2 * floor, usize::MAX);
    for (before, line) in lines.iter().take_while(eligible).enumerate() {
        if before == 0 {
            pattern.start(&line.text);
            continue;
        }
        let changed = pattern.admit(&line.text);
        if pattern.fixed().0.is_empty() || before > length + PATIENCE {
            break;
        }
        if before + 1 < FEWEST_LINES {
            continue;
        }
        if changed || saving == usize::MAX {
            let narrowed = pattern.saving().saturating_sub(floor);
            // A new heading costs less than giving up what the lines so far share.
            let ends_here = length > 0 && before * saving.saturating_sub(narrowed) > HEADING_COST + narrowed;
            if narrowed < LEAST_SAVING || ends_here {
                break;
            }
            saving = narrowed;
        }
        if before * saving > most {
            (length, most) = (before + 1, before * saving);
            best.shared.clone_from(&pattern.shared);
            best.ragged = pattern.ragged;
        }
    }
    length
}

/// The runs within `range` that have a pattern which saves more than `floor`.
fn patterns<'a>(lines: &'a [Line<'_>], range: Range<usize>, floor: usize) -> Vec<(Range<usize>, Pattern<'a>)> {
    let mut found = Vec::new();
    let (mut pattern, mut best) = (Pattern::default(), Pattern::default());
    let mut at = range.start;
    while at + FEWEST_LINES <= range.end {
        let run = &lines[at..][..best_run(&lines[at..range.end], &mut pattern, &mut best, floor)];
        if run.is_empty() || run.len() < FEWEST_ALARMS && run.iter().any(|line| signs::is_alarm(&line.text)) {
            at += 1;
            continue;
        }
        found.push((at..at + run.len(), best.clone()));
        at += run.len();
    }
    found
}

pub fn factor(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut write = |range: Range<usize>, pattern: &Pattern<'_>| {
        if range.len() >= FEWEST_LINES {
            let rows = lines[range.clone()].iter().map(|line| pattern.row(&line.text));
            let texts = [pattern.heading(range.len())].into_iter().chain(rows);
            edits.push(Edit { range, lines: texts.map(|text| Line::new(text, Role::Settled)).collect() });
        }
    };
    for (run, loose) in patterns(lines, 0..lines.len(), 0) {
        // A run that starts with odd lines may hold stretches that share much more.
        let mut at = run.start;
        for (stretch, tight) in patterns(lines, run.clone(), loose.saving()) {
            write(at..stretch.start, &loose);
            at = stretch.end;
            write(stretch, &tight);
        }
        write(at..run.end, &loose);
    }
    if !edits.is_empty() {
        let headed = under_a_header(lines);
        edits.retain(|edit| !headed[edit.range.start] && edit.pays(lines));
    }
    edits
}

/// For each line, whether it is in a table with a header in capitals, whose columns must stay as that names them.
fn under_a_header(lines: &[Line<'_>]) -> Vec<bool> {
    let is_header = |text: &str| {
        let is_title = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase());
        !text.bytes().any(|byte| byte.is_ascii_lowercase())
            && text.split_ascii_whitespace().filter(is_title).count() >= 3
    };
    let step = |headed: &mut bool, line: &Line<'_>| {
        *headed = !line.text.is_empty() && (*headed || is_header(&line.text));
        Some(*headed)
    };
    lines.iter().scan(false, step).collect()
}
