//! Names for what a layout repeats: whole values, and the starts of paths and URLs. They read as shell variables.

use std::ops::Range;

use foldhash::HashMap;

/// A shorter value costs little more than a name, and is easier to read in place.
pub const SHORTEST: usize = 20;
/// Bounds the hashing, which nested values would otherwise repeat at every level.
const LONGEST: usize = 4_000;
const LONGEST_PATH: usize = 300;
/// What a use of a name costs, in bytes of ordinary text.
const NAME_BYTES: usize = 8;
/// Each name is a look-up for the reader, so it must save this many bytes, and all of them a twentieth of the text.
const WORTHWHILE: usize = 60;

/// `title`, a legend, and `text` with names in place of repeats. `spans` are its values, outer before inner. The part
/// of `text` from `preamble` on comes first.
pub fn apply(title: &str, text: &str, preamble: usize, spans: &[Range<usize>]) -> String {
    let is_free = |sigil: &char| {
        !text
            .match_indices(*sigil)
            .any(|(at, mark)| text[at + mark.len()..].starts_with(|next: char| next.is_ascii_digit()))
    };
    let spans: Vec<_> = spans.iter().filter(|span| (SHORTEST..=LONGEST).contains(&span.len())).cloned().collect();
    let named = choose(text, &spans);
    let plain = || [title, &text[preamble..], &text[..preamble]].concat();
    let Some(sigil) = ['$', '@', '§'].into_iter().find(is_free).filter(|_| !named.is_empty()) else {
        return plain();
    };
    let mut namer =
        Namer { text, spans: &spans, named: &named, sigil, numbers: HashMap::default(), legend: Vec::new() };
    let body = namer.write(preamble..text.len(), 0) + &namer.write(0..preamble, 0);
    let mut out = format!("{title}[{sigil}N below is shorthand, not in the data:\n");
    for (number, meaning) in (1..).zip(&namer.legend) {
        out.push_str(&format!("{sigil}{number}={meaning}\n"));
    }
    out.extend(["]\n", &body]);
    if out.len() * 20 < (title.len() + text.len()) * 19 { out } else { plain() }
}

/// What stands for a value, or for its start.
#[derive(Clone, Copy)]
enum Named {
    Whole,
    /// This many bytes, after the opening quote if there is one.
    Start(usize),
    /// The whole value, which the legend spells with a named start.
    Both(usize),
}

fn saving(length: usize, uses: usize) -> usize {
    (length.saturating_sub(NAME_BYTES) * uses).saturating_sub(length + NAME_BYTES)
}

fn choose<'t>(text: &'t str, spans: &[Range<usize>]) -> HashMap<&'t str, Named> {
    // What is inside a repeat will be written only once, so it is counted only once.
    let (mut counts, mut skip_to) = (HashMap::<&str, usize>::default(), 0);
    for span in spans {
        if span.start >= skip_to {
            let count = counts.entry(&text[span.clone()]).or_default();
            *count += 1;
            skip_to = if *count > 1 { span.end } else { skip_to };
        }
    }
    let is_whole = |value: &str, count: usize| saving(value.len(), count) >= WORTHWHILE;
    let mut named: HashMap<_, _> = counts
        .iter()
        .filter(|(value, count)| is_whole(value, **count))
        .map(|(value, _)| (*value, Named::Whole))
        .collect();

    let written = counts.iter().map(|(&value, &count)| (value, if is_whole(value, count) { 1 } else { count }));
    let mut shared = HashMap::<&str, usize>::default();
    for (value, count) in written.clone() {
        starts(value).for_each(|start| *shared.entry(start).or_default() += count);
    }
    let best = |value| starts(value).max_by_key(|start| saving(start.len(), shared[start]));
    let paths: Vec<_> = written.filter_map(|(value, count)| Some((value, count, best(value)?))).collect();
    let mut uses = HashMap::<&str, usize>::default();
    for (_, count, start) in &paths {
        *uses.entry(start).or_default() += count;
    }
    for (value, _, start) in paths.into_iter().filter(|(.., start)| saving(start.len(), uses[start]) >= 2 * WORTHWHILE)
    {
        named.entry(value).and_modify(|named| *named = Named::Both(start.len())).or_insert(Named::Start(start.len()));
    }
    named
}

/// The directories that a path or URL starts with.
fn starts(value: &str) -> impl Iterator<Item = &str> {
    let path = value.strip_prefix('"').unwrap_or(value);
    let is_path = path.len() <= LONGEST_PATH
        && !value.starts_with(['[', '{'])
        && memchr::memchr2(b' ', b'\\', path.as_bytes()).is_none();
    let ends = memchr::memchr_iter(b'/', if is_path { path.as_bytes() } else { &[] });
    ends.filter(|&end| end >= SHORTEST).map(|end| &path[..end])
}

struct Namer<'n, 't> {
    text: &'t str,
    spans: &'n [Range<usize>],
    named: &'n HashMap<&'t str, Named>,
    sigil: char,
    /// By the text named, and whether that is a start.
    numbers: HashMap<(&'t str, bool), usize>,
    legend: Vec<String>,
}

impl<'t> Namer<'_, 't> {
    /// A part of the text with names in it. `first` is the first span that may lie inside it.
    fn write(&mut self, part: Range<usize>, first: usize) -> String {
        let (mut out, mut done) = (String::with_capacity(part.len()), part.start);
        for (index, span) in self.spans.iter().enumerate().skip(first).take_while(|(_, span)| span.start < part.end) {
            let value = &self.text[span.clone()];
            let Some(&named) = (span.start >= done).then(|| self.named.get(value)).flatten() else { continue };
            out.push_str(&self.text[done..span.start]);
            out.push_str(&match named {
                Named::Whole => self.name((value, false), |namer| namer.write(span.clone(), index + 1)),
                Named::Start(length) => self.with_named_start(value, length),
                Named::Both(length) => self.name((value, false), |namer| namer.with_named_start(value, length)),
            });
            done = span.end;
        }
        out + &self.text[done..part.end]
    }

    fn with_named_start(&mut self, value: &'t str, length: usize) -> String {
        let (quote, path) = value.split_at(usize::from(value.starts_with('"')));
        let (start, rest) = path.split_at(length);
        [quote, &self.name((start, true), |_| start.to_owned()), rest].concat()
    }

    /// The name of a text, which is added to the legend on its first use.
    fn name(&mut self, key: (&'t str, bool), meaning: impl FnOnce(&mut Self) -> String) -> String {
        if !self.numbers.contains_key(&key) {
            let meaning = meaning(self);
            self.legend.push(meaning);
            self.numbers.insert(key, self.legend.len());
        }
        format!("{}{}", self.sigil, self.numbers[&key])
    }
}
