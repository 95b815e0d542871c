//! The record of what was sent, as it is stored.
//!
//! Keys and rows outlive releases: a change to how either is made is a new store format, with a migration.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::store::Fault;
use super::{Hash, StoreError};

/// What a row is found by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub [u8; 24]);

impl Key {
    /// A digest of a list of fields. No two lists give the same input.
    pub fn of<'a>(fields: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut digest = Sha256::new();
        for field in fields {
            digest.update((field.len() as u64).to_le_bytes());
            digest.update(field);
        }
        Self(*digest.finalize().first_chunk().expect("SHA-256 has 32 bytes"))
    }
}

/// How one block was sent.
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

/// An earlier text that a block refers to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// The key of its call and of what was sent.
    pub identity: Key,
    /// The sum of its call's places in the [`Census`](crate::block::Census). It falls when a client trims away a call
    /// that a reference counts.
    pub rank: usize,
}

/// What one stage saved on one block.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saving {
    pub engine: String,
    pub tokens: usize,
    pub techniques: Vec<String>,
}

impl Record {
    pub fn tokens_saved(&self) -> usize {
        self.savings.iter().map(|saving| saving.tokens).sum()
    }

    pub fn tokens_sent(&self) -> usize {
        self.tokens - self.tokens_saved()
    }
}

/// What is stored under a [`Key`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Row {
    Sent(Record),
    /// It was sent as the record under this key says.
    Alias(Key),
    Remote(Segment),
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

impl Row {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a row always serialises")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        postcard::from_bytes(bytes).map_err(|error| Fault::Damaged.because(format!("a record is damaged: {error}")))
    }
}
