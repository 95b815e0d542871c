//! The stubs of one turn: those in force, and those that it adds.

use std::sync::Arc;

use super::cache::CacheEntry;
use super::row::{Row, Stub, TurnRecord};
use crate::ccr::Key;
use crate::ccr::store::Batch;

/// What a history knows of its stubs.
#[derive(Default)]
pub(super) struct Stubs {
    /// The key of this turn's row, as long as that is not stored.
    pub undecided: Option<Key>,
    /// The newest turn that is stored.
    pub last: Option<TurnRecord>,
    /// The batches in force.
    pub batches: Vec<(Key, Arc<CacheEntry>)>,
    /// This turn's batch so far, and the item of each stub.
    pub new: Vec<(usize, Stub)>,
    /// The rows that this turn is about to store.
    pub pending: Vec<(Key, Row)>,
}

impl Stubs {
    /// Adds this turn's rows to `batch`, and what keeps the earlier batches in the store.
    pub fn add_to(&self, batch: &mut Batch) {
        batch.decisions.extend(self.pending.iter().map(|(key, row)| (*key, row.encode())));
        self.batches.iter().filter(|(_, entry)| entry.is_due()).for_each(|(key, entry)| entry.add_renewal(*key, batch));
    }

    pub fn mark_renewed(&self) {
        self.batches.iter().for_each(|(_, entry)| entry.mark_renewed());
    }
}
