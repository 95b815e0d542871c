//! Short aliases for the hashes, UUIDs, long identifiers and versions that a text repeats.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use super::replacement::Replacement;
use crate::tokens;

/// An alias is the first of these that the text does not hold, and a number, so it can be taken for nothing else.
const SIGILS: [char; 3] = ['§', '†', '¤'];

/// What an alias costs, what its line in the legend costs besides the name, and what the legend's title costs.
const ALIAS_TOKENS: usize = 2;
const LINE_TOKENS: usize = 4;
const TITLE_TOKENS: usize = 16;

/// More aliases than this are too many to keep in mind.
const MOST_ALIASES: usize = 99;

/// Adds the edits for the names in `spans` whose aliases pay for themselves, and returns the legend.
pub(super) fn abbreviate(
    text: &str,
    spans: &[Range<usize>],
    in_paths: bool,
    edits: &mut Vec<Replacement>,
) -> Option<String> {
    let sigil = SIGILS.into_iter().find(|&sigil| !text.contains(sigil))?;
    let mut places: HashMap<&str, Vec<usize>> = HashMap::default();
    for span in spans {
        each_name(text, span.clone(), in_paths, |name, at| places.entry(name).or_default().push(at));
    }
    let saving = |name: &str, uses: usize| {
        let cost = tokens::count(name);
        (cost * uses).checked_sub(ALIAS_TOKENS * uses + cost + LINE_TOKENS).filter(|&saving| saving > 0)
    };
    let repeated = places.into_iter().filter(|(_, places)| places.len() > 1);
    let mut names: Vec<_> =
        repeated.filter_map(|(name, places)| Some((saving(name, places.len())?, name, places))).collect();
    names.sort_unstable_by(|a, b| b.cmp(a));
    names.truncate(MOST_ALIASES);
    if names.iter().map(|(saving, ..)| saving).sum::<usize>() <= TITLE_TOKENS {
        return None;
    }
    names.sort_unstable_by_key(|(_, _, places)| places[0]);

    let mut legend = String::from("[aliases in this text only; write the full form in commands:");
    for (number, (_, name, places)) in (1..).zip(names) {
        let alias = format!("{sigil}{number}");
        let _ = write!(legend, " {alias}={name}");
        edits.extend(places.into_iter().map(|at| Replacement {
            range: at..at + name.len(),
            text: alias.clone().into(),
            capitalise: false,
        }));
    }
    Some(legend + "]\n")
}

/// Calls `found` with each long name and its offset, apart from those in markers and URLs.
fn each_name<'a>(text: &'a str, span: Range<usize>, in_paths: bool, mut found: impl FnMut(&'a str, usize)) {
    let mut start = span.start;
    for word in text[span].split_inclusive([' ', '\t', '\n']) {
        let mut at = start;
        start += word.len();
        if word.len() < 10 || word.contains("hash=") || word.contains(if in_paths { "://" } else { "/" }) {
            continue;
        }
        for run in word.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && !b"_-.+".contains(byte)) {
            if !run.is_empty() {
                let name = text[at..at + run.len()].trim_end_matches('.');
                if is_long_name(name) {
                    found(name, at);
                }
            }
            at += run.len() + 1;
        }
    }
}

fn is_long_name(name: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_version = name
        .strip_prefix('v')
        .unwrap_or(name)
        .split_once(['-', '+'])
        .is_some_and(|(numbers, _)| numbers.contains('.') && numbers.split('.').all(is_number));
    let is_hash = name.len() >= 12 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    // A dot makes a file's name or a time, and a leading dash makes an option.
    let is_identifier = name.len() >= 24
        && !name.contains('.')
        && !name.starts_with('-')
        && name.bytes().skip(1).any(|byte| matches!(byte, b'_' | b'0'..=b'9' | b'A'..=b'Z'));
    (is_version || is_hash || is_identifier) && name.len() <= 200 && name.bytes().any(|byte| byte.is_ascii_alphabetic())
}
