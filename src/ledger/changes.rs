//! What compressing did to one request.

use serde::{Deserialize, Serialize};

use super::Calls;
use super::names::name;
use crate::ccr::{Hash, Key};
use crate::record::{Record, Saving};

#[derive(Debug, Clone, Default)]
pub struct Changes {
    /// As the request names it.
    pub model: String,
    pub pipeline: String,
    /// What an earlier request had sent too, and what this one adds.
    pub old: Size,
    pub new: Size,
    /// The results that it adds.
    pub results: Vec<ToolResult>,
    /// Those results' calls. Both arms of a trial must count them alike.
    pub calls: Calls,
    /// All that it adds is retrieved originals, so without our cuts there would have been a request fewer.
    pub only_retrieves: bool,
    /// It changed text that the provider still had in its cache.
    pub rewrote_warm_cache: bool,
}

/// Part of a request, in o200k_base tokens.
#[derive(Debug, Clone, Copy, Default)]
pub struct Size {
    pub sent: usize,
    pub saved: usize,
    /// The part of `sent` that is retrieved originals.
    pub retrieved: usize,
}

/// What became of one result. Its texts are in the store, if anywhere.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub tool: String,
    /// As it came.
    pub tokens: usize,
    pub savings: Vec<Saving>,
    /// Those whose markers it shows.
    #[serde(with = "hex_hashes")]
    pub originals: Vec<Hash>,
    /// The store's keys for the rows that hold its text, in hex. A lone text has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    keys: Vec<String>,
    /// No earlier request held it, such as one that only counted tokens, or a first try.
    #[serde(skip)]
    pub(super) is_first_seen: bool,
}

impl Changes {
    /// Over the whole history.
    pub fn tokens_saved(&self) -> usize {
        self.old.saved + self.new.saved
    }

    pub fn tokens_sent(&self) -> usize {
        self.old.sent + self.new.sent
    }
}

impl Size {
    pub fn add(&mut self, record: &Record, is_retrieved: bool) {
        let saved = record.tokens_saved();
        self.sent += record.tokens - saved;
        self.saved += saved;
        self.retrieved += if is_retrieved { record.tokens - saved } else { 0 };
    }
}

impl ToolResult {
    pub fn new(tool: &str, record: &Record, keys: impl IntoIterator<Item = Key>, is_first_seen: bool) -> Self {
        // A result that we left alone may quote a marker.
        let is_changed = !record.savings.is_empty();
        Self {
            tool: name(tool).to_owned(),
            tokens: record.tokens,
            savings: record.savings.clone(),
            originals: if is_changed { record.originals.clone() } else { Vec::new() },
            keys: keys.into_iter().filter(|_| is_changed).map(|key| hex::encode(key.0)).collect(),
            is_first_seen,
        }
    }

    pub fn tokens_saved(&self) -> usize {
        self.savings.iter().map(|saving| saving.tokens).sum()
    }

    pub fn keys(&self) -> Vec<Key> {
        self.keys.iter().filter_map(|key| hex::FromHex::from_hex(key).ok().map(Key)).collect()
    }

    /// Removes what leads to its texts.
    pub(super) fn forget(&mut self) {
        (self.originals, self.keys) = Default::default();
    }
}

/// A [`Hash`] is serialised as bytes for the store, but people know it by its digits.
mod hex_hashes {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use crate::ccr::Hash;

    pub fn serialize<S: Serializer>(hashes: &[Hash], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(hashes.iter().map(Hash::to_string))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Hash>, D::Error> {
        Vec::<String>::deserialize(deserializer)?.iter().map(|hash| hash.parse().map_err(de::Error::custom)).collect()
    }
}
