//! Names for what a layout repeats. Each is a look-up for the reader, so there are few, and none is inside another.
//!
//! Only sentences and large objects get a number: ids, names and versions stay where a reader would search for them.
//! The one directory that most paths start with becomes `$DIR`, and likewise `$URL`.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

/// A shorter value costs little more than a name, and is easier to read in place.
pub const SHORTEST: usize = 24;
const SHORTEST_SENTENCE: usize = 40;
const SHORTEST_CONTAINER: usize = 100;
/// Bounds the hashing, which nested values would otherwise repeat at every level.
const LONGEST: usize = 4_000;
const LONGEST_PATH: usize = 300;
const STARTS: [&str; 2] = ["DIR", "URL"];
const MOST_NAMES: usize = 9;
/// What a use of a name costs, in bytes of ordinary text.
const NAME_BYTES: usize = 8;
/// A name must save this many bytes, and all of them a twentieth of the text.
const WORTHWHILE: usize = 200;

/// `title`, a legend, and `text` with names in place of repeats. `spans` are its values, outer before inner. The part
/// of `text` from `preamble` on comes first.
pub fn apply(title: &str, text: &str, preamble: usize, spans: &[Range<usize>]) -> String {
    let plain = || [title, &text[preamble..], &text[..preamble]].concat();
    let spans: Vec<_> = spans.iter().filter(|span| (SHORTEST..=LONGEST).contains(&span.len())).cloned().collect();
    let (values, starts) = (repeats(text, &spans), starts(text, &spans));
    let is_free = |sigil: &char| {
        let is_name = |after: &str| {
            after.starts_with(|next: char| next.is_ascii_digit()) || STARTS.iter().any(|name| after.starts_with(name))
        };
        !text.split(*sigil).skip(1).any(is_name)
    };
    let has_names = !values.is_empty() || starts.iter().any(Option::is_some);
    let Some(sigil) = has_names.then(|| ['$', '@', '§'].into_iter().find(is_free)).flatten() else { return plain() };

    let mut legend: Vec<(String, &str)> = Vec::new();
    let (mut body, mut numbered) = (String::with_capacity(text.len()), 0);
    for part in [preamble..text.len(), 0..preamble] {
        let mut done = part.start;
        for span in spans.iter().filter(|span| part.contains(&span.start)) {
            let value = &text[span.clone()];
            let named_start = || {
                let which = starts.iter().position(|start| directories(value).any(|it| Some(it) == *start))?;
                Some((span.start + usize::from(value.starts_with('"')), starts[which]?, Some(STARTS[which])))
            };
            let named = if values.contains(&value) { Some((span.start, value, None)) } else { named_start() };
            let Some((start, meaning, name)) = named.filter(|_| span.start >= done) else { continue };
            let known = legend.iter().position(|(_, known)| *known == meaning).unwrap_or_else(|| {
                numbered += usize::from(name.is_none());
                legend.push((format!("{sigil}{}", name.unwrap_or(&numbered.to_string())), meaning));
                legend.len() - 1
            });
            body.extend([&text[done..start], &legend[known].0]);
            done = start + meaning.len();
        }
        body.push_str(&text[done..part.end]);
    }
    let legend: String = legend.iter().map(|(name, meaning)| format!("{name}={meaning}\n")).collect();
    let out = format!("{title}[shorthand below, not in the data:\n{legend}]\n{body}");
    if out.len() * 20 < (title.len() + text.len()) * 19 { out } else { plain() }
}

fn saving(length: usize, uses: usize) -> usize {
    (length.saturating_sub(NAME_BYTES) * uses).saturating_sub(length + NAME_BYTES)
}

/// The texts that are worth a name, the best first.
fn ranked(counts: HashMap<&str, usize>) -> Vec<&str> {
    let savings = counts.into_iter().map(|(value, uses)| (Reverse(saving(value.len(), uses)), value));
    let mut savings: Vec<_> = savings.filter(|(saving, _)| saving.0 >= WORTHWHILE).collect();
    savings.sort_unstable();
    savings.into_iter().take(MOST_NAMES).map(|(_, value)| value).collect()
}

fn repeats<'t>(text: &'t str, spans: &[Range<usize>]) -> Vec<&'t str> {
    let may_be_named = |value: &str| match value.as_bytes()[0] {
        b'[' | b'{' => value.len() >= SHORTEST_CONTAINER,
        _ => value.len() >= SHORTEST_SENTENCE && value.matches(' ').nth(3).is_some(),
    };
    // What is inside a repeat will be written only once, so it is counted only once.
    let (mut counts, mut skip_to) = (HashMap::<&str, usize>::default(), 0);
    for span in spans {
        if span.start >= skip_to && may_be_named(&text[span.clone()]) {
            let count = counts.entry(&text[span.clone()]).or_default();
            *count += 1;
            skip_to = if *count > 1 { span.end } else { skip_to };
        }
    }
    ranked(counts)
}

/// What each of [`STARTS`] stands for.
fn starts<'t>(text: &'t str, spans: &[Range<usize>]) -> [Option<&'t str>; 2] {
    let mut counts = [HashMap::default(), HashMap::default()];
    for directory in spans.iter().flat_map(|span| directories(&text[span.clone()])) {
        *counts[usize::from(directory.contains("://"))].entry(directory).or_default() += 1;
    }
    counts.map(|counts| ranked(counts).first().copied())
}

/// The directories that a path or URL starts with.
fn directories(value: &str) -> impl Iterator<Item = &str> {
    let path = value.strip_prefix('"').unwrap_or(value);
    let is_path = path.len() <= LONGEST_PATH
        && !value.starts_with(['[', '{'])
        && memchr::memchr2(b' ', b'\\', path.as_bytes()).is_none();
    let ends = memchr::memchr_iter(b'/', if is_path { path.as_bytes() } else { &[] });
    ends.filter(|&end| end >= SHORTEST).map(|end| &path[..end])
}
