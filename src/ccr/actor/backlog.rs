//! Small rows that the store did not take, kept until it does.

use bytes::Bytes;
use foldhash::HashMap;

use crate::ccr::store::Batch;
use crate::ccr::{Key, Principal};

/// Rows beyond this are dropped. A conversation that goes on brings its own again.
const MAX_BYTES: usize = 16 << 20;
/// What a row takes besides its bytes.
const ROW_BYTES: usize = 100;
/// How many rows go in one commit, so that it does not hold up the store.
const ROWS_AT_ONCE: usize = 256;

#[derive(Default)]
pub(super) struct Backlog {
    rows: HashMap<Principal, HashMap<Key, Bytes>>,
    bytes: usize,
}

impl Backlog {
    /// Of two rows under one key the first stays, as in the store.
    pub fn add(&mut self, batch: Batch) {
        for (key, row) in batch.extras {
            if self.bytes < MAX_BYTES {
                let rows = self.rows.entry(batch.principal.clone()).or_default();
                rows.entry(key).or_insert_with(|| {
                    self.bytes += ROW_BYTES + row.len();
                    row
                });
            }
        }
    }

    /// Empties it.
    pub fn take(&mut self) -> Vec<Batch> {
        let mut batches = Vec::new();
        for (principal, rows) in std::mem::take(self).rows {
            let batch = |rows: &[_]| Batch { principal: principal.clone(), extras: rows.to_vec(), ..Batch::default() };
            batches.extend(Vec::from_iter(rows).chunks(ROWS_AT_ONCE).map(batch));
        }
        batches
    }
}
