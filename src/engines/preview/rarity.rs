//! Finds the lines of a long text that are unlike nearly all the others, in any language.

use foldhash::HashMap;

use super::Lines;
use crate::engines::template;
use crate::text::fingerprint;

/// A line is rare if at most this many are like it.
const RARE: u32 = 8;
/// Where more than one line in this many is rare, being rare is normal.
const NORMAL: usize = 25;
/// How many lines are read to learn which words are common.
const SAMPLE: usize = 500;

pub fn rare_lines(lines: &Lines<'_>) -> Vec<usize> {
    by_key(lines, template::of).or_else(|| by_common_words(lines)).unwrap_or_default()
}

/// Where each line has a name of its own, lines are alike if they have the same common words, or are one word as a path is.
fn by_common_words(lines: &Lines<'_>) -> Option<Vec<usize>> {
    fn words(line: &str) -> impl Iterator<Item = &str> {
        line.split_ascii_whitespace().filter(|word| word.chars().all(char::is_alphabetic))
    }
    let mut counts: HashMap<&str, usize> = HashMap::default();
    let sample = (0..lines.len()).step_by(lines.len().div_ceil(SAMPLE).max(1));
    sample.flat_map(|at| words(lines.get(at))).for_each(|word| *counts.entry(word).or_default() += 1);
    counts.retain(|_, count| *count * NORMAL >= SAMPLE);
    let key = |line: &str| {
        let has_spaces = memchr::memchr2(b' ', b'\t', line.trim_ascii_start().as_bytes()).is_some();
        if has_spaces { 1 ^ fingerprint(words(line).filter(|word| counts.contains_key(word))) } else { 0 }
    };
    by_key(lines, key)
}

fn by_key(lines: &Lines<'_>, key: impl Fn(&str) -> u64) -> Option<Vec<usize>> {
    let most = lines.len() / NORMAL;
    let mut counts: HashMap<u32, u32> = HashMap::default();
    let mut keys = Vec::with_capacity(lines.len());
    for at in 0..lines.len() {
        keys.push(key(lines.get(at)) as u32);
        *counts.entry(keys[at]).or_default() += 1;
        if counts.len() > 4 * most {
            return None;
        }
    }
    let mut rare: Vec<_> = (0..keys.len()).filter(|&at| counts[&keys[at]] <= RARE).collect();
    rare.sort_by_key(|&at| counts[&keys[at]]);
    (rare.len() <= most).then_some(rare)
}
