//! Small things that many parts do with text.
//!
//! Every line of every result is split here many times. The standard library's searches for a `char` or a `&str`
//! take longer to set up than `memchr` takes to cross a line.

use std::borrow::Cow;
use std::ops::Range;

use bytestring::ByteString;
use twox_hash::XxHash3_64;

/// A text that can be cloned and sliced without a copy. Caches count its length, so it has no room to spare.
pub fn shared(text: Cow<'_, str>) -> ByteString {
    text.into_owned().into_boxed_str().into()
}

/// A quick hash of some texts in order, for telling things apart within one process.
pub fn fingerprint(fields: impl IntoIterator<Item: AsRef<str>>) -> u64 {
    fields.into_iter().fold(0, |seed, field| XxHash3_64::oneshot_with_seed(seed, field.as_ref().as_bytes()))
}

/// The lines of a text, each with its line feed.
pub fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (line, later) = rest.split_at(memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |end| end + 1));
        rest = later;
        (!line.is_empty()).then_some(line)
    })
}

/// What comes before and after the first `mark`, which is ASCII.
#[inline]
pub fn split_at_first(text: &str, mark: u8) -> Option<(&str, &str)> {
    memchr::memchr(mark, text.as_bytes()).map(|at| (&text[..at], &text[at + 1..]))
}

/// What comes before and after the last `mark`, which is ASCII.
#[inline]
pub fn split_at_last(text: &str, mark: u8) -> Option<(&str, &str)> {
    memchr::memrchr(mark, text.as_bytes()).map(|at| (&text[..at], &text[at + 1..]))
}

/// A line number, with its padding, and what follows it.
#[inline]
pub fn split_number(text: &str) -> Option<(&str, &str)> {
    let padding = text.bytes().take_while(|byte| *byte == b' ').count();
    let digits = text.as_bytes()[padding..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    (digits > 0).then(|| text.split_at(padding + digits))
}

/// The padded number and the text of a line that starts as `cat -n` or a read tool starts one.
pub fn split_gutter(line: &str) -> Option<(&str, &str)> {
    let (number, rest) = split_number(line)?;
    Some((number, rest.strip_prefix(['\t', '→'])?))
}

/// A text without the byte-order mark of a file that was saved on Windows.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Whether a byte may be in base64, of either alphabet, or in hex.
pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte)
}

/// A path without its directory.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// `text` as its backspaces leave it, if all that they strike over is emphasis (`A⌫A`, `_⌫A`), figures or a spinner.
pub fn overstrike(text: &str) -> Cow<'_, str> {
    if memchr::memchr(0x08, text.as_bytes()).is_none() {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    let mut parts = text.trim_end_matches('\x08').split('\x08');
    shown.extend(parts.next());
    for part in parts {
        match shown.pop() {
            Some(struck) if struck != '\n' && (!struck.is_alphabetic() || part.starts_with(struck)) => {}
            _ => return text.into(),
        }
        shown.push_str(part);
    }
    shown.into()
}

/// The longest start of `text` that `other` starts with too.
pub fn common_prefix<'a>(text: &'a str, other: &str) -> &'a str {
    &text[..text.floor_char_boundary(text.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count())]
}

/// How many bytes of spaces and tabs a line starts with.
pub fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// The longest ranges of `0..count` whose indices all pass `test`.
pub fn runs(count: usize, mut test: impl FnMut(usize) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = (next..count).find(|&index| test(index))?;
        let end = (start + 1..count).find(|&index| !test(index)).unwrap_or(count);
        next = end + 1;
        Some(start..end)
    })
}

/// `text` with each range replaced. `None` unless the ranges are in order and apart.
pub fn spliced(text: &str, edits: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>) -> Option<String> {
    let (mut out, mut done) = (String::new(), 0);
    for (range, replacement) in edits {
        out.extend([text.get(done..range.start)?, replacement.as_ref()]);
        done = range.end;
    }
    Some(out + &text[done..])
}

/// The items under each key, in the order in which the keys first come.
pub fn group<K: std::hash::Hash + Eq, T>(items: impl Iterator<Item = (K, T)>) -> Vec<Vec<T>> {
    let mut places = foldhash::HashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for (key, item) in items {
        let place = *places.entry(key).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(item);
    }
    groups
}

/// The last bytes of a text, too few for a window of sixteen, as a little-endian number.
#[cold]
pub fn widen(bytes: &[u8]) -> u128 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u128::from(byte))
}
