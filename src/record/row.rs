//! The rows that the store holds. They outlive releases: a variant may be added at the end of [`Row`], and any other
//! change is a new store format.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::ccr::store::Fault;
use crate::ccr::{Ccr, Hash, Key, StoreError};

/// What is stored under a [`Key`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Row {
    Sent(Record),
    /// It was sent as the record under this key says.
    Alias(Key),
    Remote(Segment),
    /// A call had this identity when it was first seen, whatever order its arguments come in now.
    Call(Key),
    /// A result that was sent with references, as it came. If a caller keeps what was sent and then trims a target away,
    /// the lines are written out again from this.
    Unshortened {
        text: String,
        /// The originals with which it is deleted.
        originals: Vec<Hash>,
    },
    Turn(TurnRecord),
    /// The stubs that one turn added.
    Stubs(Vec<Stub>),
}

/// One turn of a conversation whose old results age.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TurnRecord {
    /// In seconds since 1970.
    pub sent_at: u64,
    /// The keys of the [`Row::Stubs`] that it was sent with.
    pub batches: Vec<Key>,
}

/// What is sent in place of an old result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stub {
    /// The key of the result's call, in any order of its arguments.
    pub call: Key,
    /// The result's identity.
    pub result: Key,
    pub record: Arc<Record>,
}

/// How one text was sent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The JSON string that took its place, to the byte. `None` when it was sent as it came.
    pub literal: Option<String>,
    /// Its tokens as it came.
    pub tokens: usize,
    pub savings: Vec<Saving>,
    /// The originals whose markers it shows.
    pub originals: Vec<Hash>,
    pub targets: Vec<Target>,
}

/// An earlier call or result that a text refers to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// The key of its call and of what was sent.
    pub identity: Key,
    /// Where it stood among the calls that could be taken for it. See [`Positions`](super::Positions).
    pub position: u64,
}

/// What one stage saved on one text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saving {
    pub engine: String,
    pub tokens: usize,
    pub techniques: Vec<String>,
}

/// One request or reply of a conversation whose history the provider holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    /// The id of the reply that it follows.
    pub previous: Option<String>,
    /// The originals whose text it holds, and with which it is deleted.
    pub originals: Vec<Hash>,
    /// Its calls and results, as [`Remote`](crate::request::Remote) reads them.
    pub entries: String,
}

impl Record {
    pub fn tokens_saved(&self) -> usize {
        self.savings.iter().map(|saving| saving.tokens).sum()
    }

    pub fn tokens_sent(&self) -> usize {
        self.tokens - self.tokens_saved()
    }

    /// The text of its literal.
    pub(super) fn sent(&self) -> Result<Option<String>, StoreError> {
        self.literal.as_deref().map(serde_json::from_str).transpose().map_err(damaged)
    }
}

impl Row {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a row always serialises")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        postcard::from_bytes(bytes).map_err(damaged)
    }

    /// The originals of which it holds some text.
    pub(super) fn holds_text_of(&self) -> Vec<Hash> {
        match self {
            Self::Sent(Record { literal: Some(_), originals, .. })
            | Self::Remote(Segment { originals, .. })
            | Self::Unshortened { originals, .. } => originals.clone(),
            Self::Stubs(stubs) => stubs.iter().flat_map(|stub| &stub.record.originals).copied().collect(),
            Self::Sent(_) | Self::Alias(_) | Self::Call(_) | Self::Turn(_) => Vec::new(),
        }
    }
}

/// The row under each key, and where that is an alias, the row that it names.
pub async fn read_rows(ccr: &Ccr, keys: Vec<Key>) -> Result<HashMap<Key, Row>, StoreError> {
    if keys.is_empty() {
        return Ok(HashMap::default());
    }
    ccr.rows(keys).await?.into_iter().map(|(key, bytes)| Ok((key, Row::decode(&bytes)?))).collect()
}

fn damaged(error: impl std::fmt::Display) -> StoreError {
    Fault::Damaged.because(format!("a record is damaged: {error}"))
}
