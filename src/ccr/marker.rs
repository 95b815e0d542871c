//! Hashes of originals, and the markers that carry them to the model.

use std::fmt;
use std::str::FromStr;

use bytestring::ByteString;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const CLOSING: &str = "[shortened, source intact; full text: ccrRetrieve ";

/// The first 24 hex digits of SHA-256 over a principal and an original.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Hash(pub [u8; 12]);

impl Hash {
    pub fn of(principal: &str, original: &str) -> Self {
        // A principal holds no NUL, so no two pairs give the same input.
        let digest = Sha256::new().chain_update(principal).chain_update([0]).chain_update(original).finalize();
        Self(*digest.first_chunk().expect("SHA-256 has 32 bytes"))
    }

    /// The form that marks a probe of `wring doctor`, whose retrieval is not counted. Its first eight bytes are fixed.
    pub(crate) fn into_probe(mut self) -> Self {
        self.0[..8].copy_from_slice(b"a probe:");
        self
    }

    pub(crate) fn is_probe(self) -> bool {
        self == self.into_probe()
    }

    /// The hashes of what look like markers in a text.
    pub fn found_in(text: &str) -> impl Iterator<Item = Self> {
        memchr::memmem::find_iter(text.as_bytes(), "hash=").filter_map(|at| {
            let (digits, rest) = text[at + "hash=".len()..].split_at_checked(24)?;
            digits.parse().ok().filter(|_| rest.starts_with(" chars="))
        })
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("not a hash: give the 24 hex digits that follow `hash=` in a marker")]
pub struct NotAHash;

impl FromStr for Hash {
    type Err = NotAHash;

    fn from_str(text: &str) -> Result<Self, NotAHash> {
        let digits = text.trim();
        hex::FromHex::from_hex(digits.strip_prefix("hash=").unwrap_or(digits)).map(Self).map_err(|_| NotAHash)
    }
}

/// A text that was cut, and that must be stored before its marker leaves.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Original {
    pub hash: Hash,
    pub text: ByteString,
}

impl Original {
    pub fn new(principal: &str, text: ByteString) -> Self {
        Self { hash: Hash::of(principal, &text), text }
    }

    /// The line that closes a block with cuts in it.
    pub fn marker(&self) -> String {
        format!("{CLOSING}{}]", self.locator())
    }

    /// The marker of an array of which some rows were kept.
    pub fn ionizer(&self, kept: usize, total: usize) -> String {
        format!("[ionizer: kept {kept}/{total} rows; full → CCR retrieve {}]", self.locator())
    }

    /// The line that stands for a whole result, which `words` describe.
    pub fn stub(&self, words: &str) -> String {
        format!("[old result removed: {words}; ccrRetrieve {}]", self.locator())
    }

    fn locator(&self) -> String {
        format!("hash={} chars={}", self.hash, self.text.chars().count())
    }
}

/// A body without its closing [marker](Original::marker), if it ends with one.
pub(crate) fn without_closing_marker(body: &str) -> &str {
    let lines = body.strip_suffix('\n').unwrap_or(body);
    let last = crate::text::split_at_last(lines, b'\n').filter(|(_, last)| last.starts_with(CLOSING));
    // The marker has a line feed after it only if the body had one at its end.
    last.map_or(body, |(before, _)| &body[..before.len() + body.len() - lines.len()])
}
