//! Where originals and the record last.

mod sqlite;

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

pub use sqlite::Sqlite;

use super::{Hash, Key, Original, Principal};

#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

/// Lasting storage, which several processes may share. Its calls block, and only the CCR actor makes them.
pub trait Store: Send {
    /// The encoded [`Row`](super::Row) under each key.
    fn rows(&mut self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>, StoreError>;

    fn original(&mut self, principal: &Principal, hash: Hash) -> Result<Option<Arc<str>>, StoreError>;

    /// The one write, which inserts what is absent: all of the batch, or none of it.
    fn commit(&mut self, batch: &Batch) -> Result<Race, StoreError>;

    fn usage(&mut self) -> Result<Usage, StoreError>;
}

/// What one request adds to the store.
#[derive(Debug, Default)]
pub struct Batch {
    pub principal: Principal,
    pub originals: Vec<Original>,
    /// Rows that say what is about to be sent. If one is there already with other bytes, the race is lost.
    pub decisions: Vec<(Key, Vec<u8>)>,
    /// Rows of which the first stays, whoever wrote it.
    pub extras: Vec<(Key, Vec<u8>)>,
    /// What the request showed again, and so must last longer.
    pub shown_rows: Vec<Key>,
    pub shown_originals: Vec<Hash>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.originals.is_empty()
            && self.decisions.is_empty()
            && self.extras.is_empty()
            && self.shown_rows.is_empty()
            && self.shown_originals.is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Race {
    Won,
    /// Another writer decided otherwise first. Nothing was written, and its rows are the ones to send.
    Lost,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    pub originals: u64,
    pub bytes: u64,
}

/// Days since 1970. Only retention depends on it, and never output.
pub fn today() -> u32 {
    (SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / 86_400) as u32
}
