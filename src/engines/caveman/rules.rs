//! The rules of `rules.yaml`, and where in a sentence they apply.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use serde::Deserialize;

use super::level::Level;
use super::replacement::Replacement;

/// Phrases that share a level and the places where they apply.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Group {
    pub name: String,
    pub level: Level,
    at: Place,
    drop: Vec<String>,
    replace: BTreeMap<String, String>,
    not_after: Vec<String>,
    not_before: Vec<String>,
    /// Only before what may be a singular noun or an adjective, which tells the article `a` from the variable.
    before_noun: bool,
    pub examples: Vec<Example>,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Place {
    #[default]
    Anywhere,
    /// At the start of a sentence.
    Start,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
pub(super) struct Example {
    pub from: String,
    pub to: String,
}

pub(super) static GROUPS: LazyLock<Vec<Group>> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("rules.yaml")).expect("the built-in rules are tested"));

impl Group {
    /// Each phrase, and what stands in its place.
    pub fn phrases(&self) -> impl Iterator<Item = (&str, &str)> {
        let dropped = self.drop.iter().map(|phrase| (phrase.as_str(), ""));
        dropped.chain(self.replace.iter().map(|(from, to)| (from.as_str(), to.as_str())))
    }

    fn allows(&self, previous: &str, next: &str) -> bool {
        let may_be_noun =
            next.len() >= 3 && (!next.ends_with('s') || next.ends_with("ss")) && !next.contains(char::is_numeric);
        !is_among(previous, &self.not_after) && !is_among(next, &self.not_before) && (may_be_noun || !self.before_noun)
    }
}

/// The rules of one level and those below it.
pub(super) struct Rules {
    finder: AhoCorasick,
    /// By pattern: its group and its replacement.
    actions: Vec<(&'static Group, &'static str)>,
}

impl Rules {
    pub fn of(level: Level) -> &'static Self {
        static BY_LEVEL: [OnceLock<Rules>; 3] = [const { OnceLock::new() }; 3];
        BY_LEVEL[level as usize].get_or_init(|| {
            let groups = GROUPS.iter().filter(|group| group.level <= level);
            let (patterns, actions): (Vec<_>, _) =
                groups.flat_map(|group| group.phrases().map(move |(from, to)| (from, (group, to)))).unzip();
            // A DFA would scan faster, but takes longer to build than a command-line run has.
            let finder = AhoCorasick::builder()
                .ascii_case_insensitive(true)
                .match_kind(MatchKind::LeftmostLongest)
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .start_kind(aho_corasick::StartKind::Anchored)
                .build(patterns)
                .expect("the built-in rules are tested");
            Self { finder, actions }
        })
    }

    /// Adds the edits for a `span` of prose, and says how many words they save.
    pub fn apply(&self, text: &str, span: Range<usize>, edits: &mut Vec<Replacement>) -> usize {
        let (mut saved, mut resume) = (0, span.start);
        // Where the last phrase dropped from the start of a sentence ends: the sentence now starts there.
        let mut opening = None;
        let spaces = memchr::memchr2_iter(b' ', b'\n', &text.as_bytes()[span.clone()]).map(|at| span.start + at + 1);
        for start in [span.start].into_iter().chain(spaces) {
            if start < resume || !text[start..span.end].starts_with(|c: char| c.is_ascii_alphabetic()) {
                continue;
            }
            let input = aho_corasick::Input::new(text).range(start..span.end).anchored(aho_corasick::Anchored::Yes);
            let Some(found) = self.finder.find(input) else { continue };
            let (group, replacement) = self.actions[found.pattern()];
            let site = Site { before: &text[..start], phrase: &text[found.range()], after: &text[found.end()..] };
            let was_opened = opening == Some(start);
            if !site.suits(group, replacement, was_opened) {
                continue;
            }
            let is_capital = was_opened || site.phrase.starts_with(|c: char| c.is_ascii_uppercase());
            let mut edit = Replacement { range: found.range(), text: replacement.into(), capitalise: is_capital };
            if replacement.is_empty() {
                edit.range.end += 1;
                // Only a word that is surely English gets a capital: `kubectl` must stay as it is.
                edit.capitalise &= is_among(site.next(), &COMMON_OPENERS);
                opening = (is_capital || site.starts_a_sentence()).then_some(edit.range.end);
            }
            saved += site.phrase.split(' ').count() - replacement.split_ascii_whitespace().count();
            resume = edit.range.end;
            edits.push(edit);
        }
        saved
    }
}

const COMMON_OPENERS: [&str; 14] =
    ["the", "this", "these", "that", "it", "you", "we", "they", "there", "when", "some", "each", "all", "an"];

/// No phrase next to one of these is touched: "not simply" is not "not", and "must be" stays whole.
const BINDING: [&str; 13] = [
    "not", "no", "never", "cannot", "nor", "neither", "without", "hardly", "must", "should", "shall", "need",
    "required",
];

/// After one of these, a word is being named and not used.
const NAMING: [&str; 9] =
    ["word", "keyword", "named", "called", "variable", "option", "argument", "parameter", "letter"];

fn is_among(word: &str, words: &[impl AsRef<str>]) -> bool {
    words.iter().any(|other| other.as_ref().eq_ignore_ascii_case(word))
}

fn is_binding(word: &str) -> bool {
    is_among(word, &BINDING) || word.ends_with("n't") || word.ends_with("n’t")
}

/// A phrase where it was found.
struct Site<'a> {
    before: &'a str,
    phrase: &'a str,
    after: &'a str,
}

impl Site<'_> {
    fn suits(&self, group: &Group, replacement: &str, was_opened: bool) -> bool {
        let is_whole = (self.before.is_empty() || self.before.ends_with([' ', '\t', '\n']))
            && match self.after.as_bytes() {
                [b' ', next, ..] if replacement.is_empty() => next.is_ascii_alphanumeric() || b"`'\"-<".contains(next),
                [] | [b' ' | b'\r' | b'\n', ..] => !replacement.is_empty(),
                _ => false,
            };
        if !is_whole {
            return false;
        }
        // Capitals anywhere but at the start of a sentence make a name, a title or a placeholder.
        let is_start = was_opened || self.starts_a_sentence();
        let is_plain = !self.phrase.bytes().skip(usize::from(is_start)).any(|byte| byte.is_ascii_uppercase());
        let (previous, next) = (self.previous(), self.next());
        let is_bound = is_binding(previous) || group.at != Place::Start && is_binding(next);
        let is_named = is_among(previous, &NAMING) || super::outline::is_option(previous);
        is_plain && (is_start || group.at == Place::Anywhere) && !is_bound && !is_named && group.allows(previous, next)
    }

    fn starts_a_sentence(&self) -> bool {
        let before = self.before.trim_ascii_end();
        let starts_a_line = self.before[before.len()..].contains('\n');
        before.is_empty()
            || before.ends_with(['.', '!', '?', '•'])
            || (starts_a_line || before.ends_with([':', '-', '*', ']'])) && self.phrase.starts_with(char::is_uppercase)
    }

    fn previous(&self) -> &str {
        self.before.split_ascii_whitespace().next_back().unwrap_or_default()
    }

    fn next(&self) -> &str {
        let word = self.after.split_ascii_whitespace().next().unwrap_or_default();
        word.trim_end_matches([',', '.', ';', ':', '!', '?', ')'])
    }
}
