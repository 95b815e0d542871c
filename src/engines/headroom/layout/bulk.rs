//! Strings that are bulk, and not what was asked for: encoded bytes, minified code, a report's copy of its input, and
//! the checksums and manuals that come with each entry of a listing.

use crate::json::{self, Value};
use crate::text::is_base64;

/// Anything shorter stays, since a token or a signature may have to be copied.
const LONG: usize = 2_000;
const DIGEST: usize = 64;

/// Where an API puts the file or the message that it was asked for.
const PAYLOADS: &[&str] = &["content", "contents", "text", "body", "patch", "diff"];
/// Where a report copies the file that it is about, and the fields that show it to be a report.
const COPIES: &[&str] = &["source", "sourceCode", "source_code"];
const FINDINGS: &[&str] = &["messages", "diagnostics", "warnings", "violations", "issues", "offenses"];
const DIGESTS: &[&str] = &["integrity", "checksum", "signature", "sig"];
const MANUALS: &[&str] = &["description", "long_description", "readme", "license"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bulk {
    Blob,
    Digest,
    Manual,
}

impl Bulk {
    pub const ALL: [Self; 3] = [Self::Blob, Self::Digest, Self::Manual];

    /// What `string` is, as the member `key` of `object`.
    pub fn of(object: Value<'_>, key: Value<'_>, string: Value<'_>) -> Option<Self> {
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

    /// How many a document must hold before they are cut. A few checksums or descriptions may be the answer.
    pub fn crowd(self) -> usize {
        match self {
            Self::Blob => 1,
            Self::Digest | Self::Manual => 20,
        }
    }

    /// The string's start, and a note of how much is left out.
    pub fn write(self, out: &mut String, string: Value<'_>) {
        let shown = match self {
            Self::Digest => 12,
            Self::Blob => 40,
            Self::Manual => 200,
        };
        let text = string.as_str().unwrap_or(string.raw().into());
        let preview: String = text.chars().take(shown).collect();
        let rest = text[preview.len()..].chars().count();
        out.push_str(&format!("{}[… {rest} more chars]", json::quote(&preview)));
    }
}

/// Base64 or hex, perhaps in a `data:` URL.
fn is_encoded(text: &str) -> bool {
    let text = text.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")).map_or(text, |(_, data)| data);
    text.bytes().all(|byte| is_base64(byte) || byte == b'"')
}

fn is_minified(text: &str) -> bool {
    let count = |mark: u8| memchr::memchr_iter(mark, text.as_bytes()).count();
    !text.starts_with(['{', '['])
        && !text.contains("\\n")
        && count(b' ') * 25 < text.len()
        && count(b'{').min(count(b';')) * 300 > text.len()
}
