//! Strings that are bulk, and not what was asked for: encoded bytes, minified code, a report's copy of its input, and
//! the checksums and manuals that come with each entry of a listing.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::document::notation;
use crate::engines::worth::{LONG_TOKENS, has_tokens};
use crate::json::{self, Value};
use crate::text::is_base64;

/// Anything shorter stays, since a token or a signature may have to be copied.
const LONG: usize = 2_000;
const DIGEST: usize = 64;
/// How many checksums or descriptions a document must hold before they are cut.
const CROWD: usize = 20;

/// Where an API puts the file or the message that it was asked for.
const PAYLOADS: &[&str] = &["content", "contents", "text", "body", "patch", "diff"];
/// Where a report copies the file that it is about, and the fields that show it to be a report.
const COPIES: &[&str] = &["source", "sourceCode", "source_code"];
const FINDINGS: &[&str] = &["messages", "diagnostics", "warnings", "violations", "issues", "offenses"];
const DIGESTS: &[&str] = &["integrity", "checksum", "signature", "sig"];
const MANUALS: &[&str] = &["description", "long_description", "readme", "license"];

/// The bulk of some JSON values, which is looked for when the first long string is written.
pub struct Bulk<'r, 'a> {
    roots: &'r [Value<'a>],
    text: &'a str,
    /// By where each string starts, which tells it from an equal one elsewhere.
    found: OnceCell<HashMap<*const u8, Sort>>,
}

impl<'r, 'a> Bulk<'r, 'a> {
    pub fn new(roots: &'r [Value<'a>], text: &'a str) -> Self {
        Self { roots, text, found: OnceCell::new() }
    }

    /// If `string` is bulk, writes its start and a note of how much is left out.
    pub fn write(&self, out: &mut String, string: Value<'_>) -> bool {
        let found = || self.found.get_or_init(|| self.find()).get(&string.raw().as_ptr());
        let Some(sort) = (string.raw().len() > DIGEST).then(found).flatten() else { return false };
        let text = string.as_str().unwrap_or(string.raw().into());
        let preview: String = text.chars().take(sort.shown()).collect();
        let rest = text[preview.len()..].chars().count();
        out.extend([json::quote(&preview), notation::note(format_args!("{rest} more chars"))]);
        true
    }

    fn find(&self) -> HashMap<*const u8, Sort> {
        let objects = self.roots.iter().flat_map(|root| root.descendants()).filter(|value| value.size() > 1);
        let members = objects.flat_map(|object| object.members().map(move |(key, value)| (object, key, value)));
        let mut found: HashMap<_, _> = members
            .filter_map(|(object, key, value)| Some((value.raw().as_ptr(), Sort::of(object, key, value)?)))
            .collect();
        // A few checksums or descriptions may be the answer.
        for few in [Sort::Digest, Sort::Manual] {
            if found.values().filter(|sort| **sort == few).count() < CROWD {
                found.retain(|_, sort| *sort != few);
            }
        }
        if found.is_empty() || has_tokens(self.text, LONG_TOKENS) { found } else { HashMap::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Blob,
    Digest,
    Manual,
}

impl Sort {
    /// What `string` is, as the member `key` of `object`.
    fn of(object: Value<'_>, key: Value<'_>, string: Value<'_>) -> Option<Self> {
        let text = string.raw().strip_prefix('"').filter(|text| text.len() >= DIGEST)?;
        let is_one_of = |key: Value<'_>, names: &[&str]| names.iter().any(|name| key.is(name));
        if text.len() < LONG {
            (is_one_of(key, DIGESTS) && is_encoded(text)).then_some(Self::Digest)
        } else if is_one_of(key, COPIES) {
            object.members().any(|(key, _)| is_one_of(key, FINDINGS)).then_some(Self::Blob)
        } else if is_one_of(key, MANUALS) {
            Some(Self::Manual)
        } else {
            (!is_one_of(key, PAYLOADS) && (is_encoded(text) || is_minified(text))).then_some(Self::Blob)
        }
    }

    /// How many of its characters stay.
    fn shown(self) -> usize {
        match self {
            Self::Digest => 12,
            Self::Blob => 40,
            Self::Manual => 200,
        }
    }
}

/// Base64 or hex, perhaps in a `data:` URL.
fn is_encoded(text: &str) -> bool {
    let text = text.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")).map_or(text, |(_, data)| data);
    // A list of names has short lines too.
    let mut rows = text.trim_end_matches('"').trim_end_matches("\\n").split("\\n");
    rows.clone().all(|row| row.bytes().all(is_base64)) && rows.next().is_some_and(|first| first.len() >= 60)
}

fn is_minified(text: &str) -> bool {
    let count = |mark: u8| memchr::memchr_iter(mark, text.as_bytes()).count();
    !text.starts_with(['{', '['])
        && !text.contains("\\n")
        && count(b' ') * 25 < text.len()
        && count(b'{').min(count(b';')) * 300 > text.len()
}
