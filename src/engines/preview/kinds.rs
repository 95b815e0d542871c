//! Sorts the lines of a long text into kinds, in any language, to find those that are unlike the rest of their kind.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use crate::document::unusual::{self, Column, Finding, Measure, Reason, template};
use crate::text::{fingerprint, group};

/// A kind is rare if it has at most this many lines.
const RARE_LINES: usize = 8;
/// It is uncommon if it has at most one line in this many.
const UNCOMMON: usize = 10;
/// A word is common if one line in this many has it.
const COMMON: usize = 25;
/// About how many lines are read to learn which words are common.
const SAMPLE: usize = 500;
/// How many of a line's fields are compared.
const MOST_FIELDS: usize = 24;
/// Fewer lines than this have no usual values.
const FEWEST_COMPARED: usize = 20;
/// How many kinds may open a record and the records within it, as "suite", "case" and "attempt" do.
const OPENERS: usize = 3;

pub struct Kinds {
    /// The lines of each kind that is not rare, in the order in which the kinds first come.
    routine: Vec<Vec<usize>>,
    rare: Vec<Vec<usize>>,
    /// The lines that share a state, such as a status, once their values have been read.
    states: Vec<Vec<usize>>,
}

impl Kinds {
    /// Lines are of one kind if they have one template. Where that leaves more than `room` bytes of rare lines, as when
    /// each line has a name of its own, they are of one kind if they have the same common words.
    pub fn of(lines: &[&str], room: usize) -> Self {
        let by_template = Self::by(lines, template::of);
        if by_template.rare.iter().flatten().map(|&at| lines[at].len()).sum::<usize>() <= room {
            return by_template;
        }
        drop(by_template);
        let sample = lines.iter().step_by(lines.len().div_ceil(SAMPLE));
        let mut counts: HashMap<&str, usize> = HashMap::default();
        sample.clone().flat_map(|line| words(line)).for_each(|word| *counts.entry(word).or_default() += 1);
        counts.retain(|_, count| *count * COMMON >= sample.len());
        // A line of one word, such as a path, is of another kind than any message.
        Self::by(lines, |line| match memchr::memchr2(b' ', b'\t', line.trim_ascii().as_bytes()) {
            Some(_) => 1 ^ fingerprint(words(line).filter(|word| counts.contains_key(word))),
            None => 0,
        })
    }

    fn by(lines: &[&str], key: impl Fn(&str) -> u64) -> Self {
        let filled = lines.iter().enumerate().filter(|(_, line)| !line.trim_ascii().is_empty());
        let kinds = group(filled.map(|(at, line)| (key(line), at)));
        let (mut rare, routine): (Vec<_>, _) = kinds.into_iter().partition(|same| same.len() <= RARE_LINES);
        rare.sort_by_key(Vec::len);
        Self { routine, rare, states: Vec::new() }
    }

    /// The rarest first.
    pub fn rare_lines(&self) -> Vec<usize> {
        self.rare.concat()
    }

    /// The lines around a pause, an example of each kind, and the lines with an unusual value, the most important first.
    /// Those outside `middle` are shown anyway.
    pub fn unusual_values(&mut self, lines: &[&str], middle: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
        let (mut findings, mut times) = (Vec::new(), vec![None; lines.len()]);
        for same in self.routine.iter().chain(&self.rare) {
            // Fields are compared by their places, among lines that have as many.
            let (mut tables, mut fields) = (HashMap::<usize, Vec<Column<'_>>>::default(), Vec::new());
            for &at in same {
                fields.clear();
                template::read(lines[at], |field| {
                    fields.extend((fields.len() < MOST_FIELDS).then(|| (field.text, field.measure())))
                });
                times[at] = fields
                    .iter()
                    .find_map(|(_, measure)| if let Measure::Time(time) = measure { Some(*time) } else { None });
                if same.len() >= FEWEST_COMPARED {
                    let columns = tables.entry(fields.len()).or_default();
                    columns.resize_with(fields.len(), Column::default);
                    for (column, &(text, measure)) in columns.iter_mut().zip(&fields) {
                        column.add(at, text, measure);
                    }
                }
            }
            let mut tables = Vec::from_iter(tables);
            tables.sort_by_key(|(width, _)| *width);
            let columns =
                tables.iter().flat_map(|(_, columns)| columns).filter(|column| column.len() >= FEWEST_COMPARED);
            self.states.extend(columns.clone().flat_map(Column::states));
            findings.extend(columns.flat_map(|column| column.findings(middle)));
        }
        let examples = self.routine.iter().map(|same| unusual::example(same, middle));
        findings.extend(examples.map(|rows| Finding { reason: Reason::Rare, rows }));
        findings.sort_by_key(|finding| finding.reason);
        let times: Vec<_> = times.into_iter().enumerate().filter_map(|(at, time)| Some((time?, at))).collect();
        unusual::pauses(&times).into_iter().chain(unusual::in_turn(findings.into_iter().map(|finding| finding.rows)))
    }

    /// The first line of each uncommon kind or state that stays only as an example, with how many there are of it in all.
    /// Alone between two gaps, it would read as the only one.
    pub fn examples(&self, kept: &[bool], middle: &Range<usize>) -> BTreeMap<usize, usize> {
        let uncommon = self.routine.iter().chain(&self.states).filter(|same| same.len() * UNCOMMON <= kept.len());
        let example = |same: &Vec<usize>| {
            let shown: Vec<_> = same.iter().copied().filter(|&at| kept[at]).collect();
            let is_example = shown.len() * 2 < same.len() && shown.iter().all(|at| middle.contains(at));
            Some((*shown.first().filter(|_| is_example)?, same.len()))
        };
        uncommon.filter_map(example).collect()
    }

    /// Adds to `kept` the lines that say whose each kept line is, such as `run with seed 31`. Such a line is of one of
    /// the first kinds to come, and nearly always has a line of one other kind after it.
    pub fn keep_openers(&self, kept: &mut [bool]) {
        let opens = |same: &&Vec<usize>| {
            let follows = |other: &Vec<usize>| same.iter().filter(|&at| other.binary_search(&(at + 1)).is_ok()).count();
            let mut others = self.routine.iter().take(OPENERS + 1).filter(|other| other[0] != same[0]);
            others.any(|other| follows(other) * 10 >= same.len() * 9)
        };
        let openers: Vec<_> = self.routine.iter().take(OPENERS).filter(opens).collect();
        let mut record = [None; OPENERS];
        for at in (0..kept.len()).filter(|_| !openers.is_empty()) {
            if let Some(level) = openers.iter().position(|same| same.binary_search(&at).is_ok()) {
                record[level..].fill(None);
                record[level] = Some(at);
            }
            if kept[at] {
                record.iter().flatten().for_each(|&opener| kept[opener] = true);
            }
        }
    }
}

/// The words of a line that have only letters, and its keys and values of that sort.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split([' ', '\t', '=', '"', ',']);
    words.filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic))
}
