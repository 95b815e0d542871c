//! Folds the descriptions of a very long help text or manual down to what it takes to choose and use an option.
//!
//! Every heading, term and first sentence stays, as do defaults, allowed values, obligations and warnings. A name
//! that would vanish is listed in the fold's note, so the agent can tell that there is something to retrieve.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashSet;

use super::layout::{Layout, Placed};
use crate::engines::outline::{Part, is_option};

const LEGEND: &str = "[… left out in places below: line wrapping, and sentences. Each note lists the names that only those sentences had]\n";

/// The paragraphs between entries are folded too in a text of this many bytes for each token that makes it long.
const PARAGRAPHS_FROM: usize = 16;

/// A shorter run of sentences is not worth a note.
const SHORTEST_FOLD: usize = 40;

/// Folding is for a text that it shortens by at least this many bytes.
const LEAST_SAVING: usize = 600;

/// A text with fewer entries, and no manual's heading, is an article.
const LEAST_ENTRIES: usize = 12;

/// Words of a sentence that the agent needs in order to use an option correctly and safely.
#[rustfmt::skip]
const CUES: &[&str] = &[
    "default is", "defaults to", "default:", "(default", "the default", "by default", "default value",
    "values are", "values:", "possible value", "valid ", "one of", "choices", "options are", "can be either",
    "are recognized", "accepted", "allowed values", "supported values",
    "format is", "format of", "case-sensitive", "case-insensitive", "at most", "at least",
    "must ", "never ", "cannot ", "requires ", "is required", "do not use", "mutually exclusive", "incompatible",
    "deprecated", "warning:", "caution", "danger", "insecure", "unsafe", "irreversibl", "data loss", "careful",
];

const QUOTES: [char; 7] = ['`', '\'', '"', '‘', '’', '“', '”'];

static CUE_FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(CUES).expect("the cues are few")
});

pub fn prepare() {
    LazyLock::force(&CUE_FINDER);
}

/// A stretch of the laid-out text. Together the pieces are all of it.
struct Piece<'a> {
    text: &'a str,
    kept: bool,
    is_prose: bool,
}

/// The folded text, if it is a help text or a manual.
pub(super) fn descriptions(layout: &Layout, long: usize) -> Option<String> {
    let entries = layout.items.iter().filter(|item| item.part == Part::Entry).count();
    if entries < LEAST_ENTRIES && !layout.text.contains("\nNAME\n") {
        return None;
    }
    let folded = write(&choose(layout, layout.text.len() >= long.saturating_mul(PARAGRAPHS_FROM)));
    (folded.len() + LEAST_SAVING <= layout.text.len()).then_some(folded)
}

fn choose(layout: &Layout, fold_paragraphs: bool) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece<'_>> = Vec::new();
    // Whether a sentence that stays may go on in the next item.
    let mut runs_on = true;
    // Whether the last item was a term, and its description is yet to come.
    let mut is_undescribed = false;
    for (index, item) in layout.items.iter().enumerate() {
        let body = &layout.text[item.body.clone()];
        let is_foldable = item.describes || fold_paragraphs;
        if !item.part.is_prose() || !is_foldable || body.is_empty() {
            // An example goes with the sentence that introduces it.
            let follows_a_fold = pieces.last().is_some_and(|piece| !piece.kept);
            let is_detail = match item.part {
                Part::Code => is_foldable,
                Part::Other => item.describes && body.trim_ascii().contains(' ') && !has_cue(body),
                _ => false,
            };
            let kept = !(is_detail && follows_a_fold);
            pieces.push(Piece { text: &layout.text[item.start..item.body.end], kept, is_prose: item.part.is_prose() });
            runs_on = kept && item.part == Part::Other && !body.ends_with('.');
            is_undescribed = body.is_empty();
            continue;
        }
        let introduces_a_list = layout.items.get(index + 1).is_some_and(|next| is_listed(next, item));
        let mut is_needed = std::mem::take(&mut is_undescribed)
            || runs_on && !item.spaced
            || item.part != Part::Paragraph
            || !item.describes;
        let mut start = item.start;
        let mut end = item.body.start;
        for sentence in sentences(body) {
            let kept = is_needed || introduces_a_list && sentence.ends_with(':') || has_cue(sentence);
            end += sentence.len();
            pieces.push(Piece { text: &layout.text[start..end], kept, is_prose: true });
            start = end;
            // "Deprecated." or "(HTTP)" does not yet say what the option does.
            is_needed &= sentence.len() < 16;
            runs_on = kept && !sentence.ends_with(['.', ')', '!', '?']);
        }
        is_undescribed = runs_on && item.part != Part::Paragraph && body.ends_with(':');
    }
    pieces
}

fn has_cue(sentence: &str) -> bool {
    CUE_FINDER.find_iter(sentence).any(|cue| !sentence[..cue.start()].ends_with(char::is_alphanumeric))
}

fn is_listed(next: &Placed, item: &Placed) -> bool {
    matches!(next.part, Part::Entry | Part::Bullet | Part::Other) && next.depth >= item.depth
}

/// Splits after each full stop that a new sentence follows. The space goes with the new sentence.
fn sentences(paragraph: &str) -> impl Iterator<Item = &str> {
    let is_end = |&stop: &usize| {
        let (before, after) = (&paragraph[..stop], &paragraph.as_bytes()[stop + 1..]);
        matches!(after, [b' ', b'A'..=b'Z', ..])
            && !["e.g", "i.e", " vs", " cf", "E.g", "I.e", ".", " "].iter().any(|short| before.ends_with(short))
    };
    let ends = memchr::memchr_iter(b'.', paragraph.as_bytes()).filter(is_end).map(|stop| stop + 1);
    let mut start = 0;
    ends.chain([paragraph.len()]).map(move |end| &paragraph[std::mem::replace(&mut start, end)..end])
}

fn write(pieces: &[Piece<'_>]) -> String {
    let mut shown: HashSet<&str> =
        pieces.iter().filter(|piece| piece.kept).flat_map(|piece| names(piece.text)).collect();
    let mut out = String::from(LEGEND);
    // A note at the end of a line of code would be copied with it.
    let mut after_code = false;
    for run in pieces.chunk_by(|a, b| a.kept == b.kept) {
        if run[0].kept || run.iter().map(|piece| piece.text.len()).sum::<usize>() < SHORTEST_FOLD {
            out.extend(run.iter().map(|piece| piece.text));
            after_code = run.last().is_some_and(|piece| !piece.is_prose);
            continue;
        }
        out.push_str(if after_code { "\n […" } else { " […" });
        for name in run.iter().flat_map(|piece| names(piece.text)).filter(|name| shown.insert(name)) {
            out.push(' ');
            out.push_str(name);
        }
        out.push(']');
    }
    out
}

/// The options, variables, paths, identifiers and quoted values in `text`.
fn names(text: &str) -> impl Iterator<Item = &str> {
    // Nearly every word is in lower case and nothing else, and is passed over after one look.
    let unusual = text.split_ascii_whitespace().filter(|word| !word.bytes().all(|byte| byte.is_ascii_lowercase()));
    unusual.flat_map(|word| {
        let is_singled_out = word.contains("()") || word.starts_with(QUOTES) && word.matches(QUOTES).count() >= 2;
        // `-a/--text` is two names, and `/etc/hosts` is one.
        let is_pair = word.contains("/-");
        let is_outside = move |c: char| !c.is_ascii_alphanumeric() && !"-_./$~:".contains(c) || is_pair && c == '/';
        let parts = word.split(is_outside).map(|part| part.trim_end_matches(['.', ':', '-']));
        parts.filter(move |part| {
            (is_singled_out && part.len() > 2 || is_name(part))
                && part.len() <= 80
                && part.contains(char::is_alphabetic)
        })
    })
}

fn is_name(word: &str) -> bool {
    let is_marked = word.bytes().skip(1).any(|byte| matches!(byte, b'_' | b'.' | b'A'..=b'Z'));
    is_option(word)
        || word.len() > 2 && !matches!(word, "e.g" | "i.e") && (is_marked || word.starts_with(['/', '.', '$', '~']))
}
