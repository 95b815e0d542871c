//! Finds the lines of a long text where a word that had long stayed the same changes, as when `drift=0` becomes `drift=7`.

use super::Lines;

/// A word has stayed the same once this many lines in a row have it.
const STEADY: usize = 30;
/// How many words are followed from each end of a line.
const WORDS: usize = 8;
/// The most changes that are given. Where they are many, the longest calms come first.
const MOST: usize = 12;

pub fn after_calm(lines: &Lines<'_>) -> Vec<usize> {
    // For each place: its last word, and how many lines in a row have had it.
    let mut places = [(None, 0); 2 * WORDS];
    let mut found = Vec::new();
    for at in 0..lines.len() {
        let words = lines.get(at).split_ascii_whitespace();
        let (mut first, mut last) = (words.clone(), words.rev());
        let mut calm = 0;
        for (place, (word, count)) in places.iter_mut().enumerate() {
            let new = if place < WORDS { first.next() } else { last.next() };
            if new != *word {
                calm = calm.max(*count);
                (*word, *count) = (new, 0);
            }
            *count += 1;
        }
        if calm >= STEADY {
            found.push((std::cmp::Reverse(calm), at));
        }
    }
    found.sort_unstable();
    found.into_iter().take(MOST).map(|(_, at)| at).collect()
}
