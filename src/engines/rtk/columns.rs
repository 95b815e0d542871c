//! States once the words that neighbouring lines share, and lists what differs.

use super::cost::cost;
use super::sheet::{Edit, Line, Role};
use super::{Limits, signs};

const HOLE: &str = "{}";
/// Only a line's first words are compared.
const MOST_WORDS: usize = 40;
const FEWEST_LINES: usize = 5;
/// Tokens that each line must save: a row is harder to read than the line that it stands for.
const LEAST_SAVING: usize = 3;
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

/// For each word of a run's first line, the part that every line has: all of it, a directory or date, or nothing.
#[derive(Clone, Default)]
struct Pattern<'a> {
    shared: Vec<(&'a str, bool)>,
    /// Whether the lines go on differently after these words.
    ragged: bool,
    saving: usize,
}

impl<'a> Pattern<'a> {
    fn start(&mut self, text: &'a str) {
        self.shared.clear();
        self.shared.extend(words(text).take(MOST_WORDS).map(|word| (word, true)));
        (self.ragged, self.saving) = (self.shared.len() == MOST_WORDS, usize::MAX);
    }

    fn admit(&mut self, text: &str) {
        let mut others = words(text);
        let mut changed = self.saving == usize::MAX;
        for place in 0..self.shared.len() {
            let Some(other) = others.next() else {
                self.shared.truncate(place);
                (self.ragged, changed) = (true, true);
                break;
            };
            let (part, whole) = &mut self.shared[place];
            if if *whole { other != *part } else { !other.starts_with(*part) } {
                (*part, *whole, changed) = (stem(part, other), false, true);
            }
        }
        self.ragged |= others.next().is_some();
        if changed {
            self.saving = self
                .shared
                .iter()
                .map(|(part, whole)| cost(part) + usize::from(*whole && part.starts_with(|c: char| c.is_ascii_digit())))
                .sum();
        }
    }

    /// The words up to the last that is shared, and whether anything follows them.
    fn fixed(&self) -> (&[(&'a str, bool)], bool) {
        let length = self.shared.iter().rposition(|(part, _)| !part.is_empty()).map_or(0, |last| last + 1);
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
            row.push_str(&word[part.len()..]);
            used += word.len();
        }
        row.push_str(&text[used..]);
        row.truncate(row.trim_ascii_end().len());
        row
    }
}

/// The directory, module or date that two words start with.
fn stem<'a>(word: &'a str, other: &str) -> &'a str {
    let same = word.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let ends_stem = |end: &usize| match word.as_bytes()[..*end] {
        [.., b'a'..=b'z' | b'A'..=b'Z', b'/'] | [.., b':', b':'] | [.., b'-', _, b'0'..=b'9', b'T'] => {
            other.len() > end + 1
        }
        _ => false,
    };
    &word[..(1..=same).rev().find(ends_stem).unwrap_or(0)]
}

pub fn factor(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    let eligible = |line: &&Line<'_>| line.is_plain() && !line.text.is_empty() && !line.text.contains(HOLE);
    let (mut pattern, mut best) = (Pattern::default(), Pattern::default());
    let mut at = 0;
    while at + FEWEST_LINES <= lines.len() {
        let (mut count, mut most) = (0, 0);
        for (before, line) in lines[at..].iter().take_while(eligible).enumerate() {
            if before == 0 {
                pattern.start(&line.text);
                continue;
            }
            pattern.admit(&line.text);
            if pattern.saving < LEAST_SAVING || before > count + PATIENCE {
                break;
            }
            if before + 1 >= FEWEST_LINES && before * pattern.saving > most {
                (count, most) = (before + 1, before * pattern.saving);
                best.shared.clone_from(&pattern.shared);
                best.ragged = pattern.ragged;
            }
        }
        let run = &lines[at..at + count];
        // A few errors are read with care, and stay whole.
        if most < 30 || count < 2 * FEWEST_LINES && run.iter().any(|line| signs::is_alarm(&line.text)) {
            at += 1;
            continue;
        }
        let rows = run.iter().map(|line| best.row(&line.text));
        let lines = [best.heading(count)].into_iter().chain(rows).map(|text| Line::new(text, Role::Settled)).collect();
        edits.push(Edit { range: at..at + count, lines });
        at += count;
    }
    edits
}
