//! Whole rows through the cache: turns and their stubs, remote histories, and conversations' groups.

use std::sync::Arc;

use super::cache::CacheEntry;
use super::{Recorder, Row, read_rows};
use crate::ccr::store::{Batch, today};
use crate::ccr::{Key, Principal, StoreError};

impl Recorder {
    /// The row under each key, from the cache or else from the store, with one round trip at most.
    pub(super) async fn cached_rows(
        &self,
        principal: &Principal,
        keys: &[Key],
    ) -> Result<Vec<Option<Arc<CacheEntry>>>, StoreError> {
        let epoch = self.ccr.epoch();
        let mut found: Vec<_> = keys.iter().map(|key| self.cache.row(*key)).collect();
        let missing = keys.iter().zip(&found).filter(|(_, entry)| entry.is_none()).map(|(key, _)| *key);
        let stored = read_rows(&self.ccr, missing.collect()).await?;
        for (key, entry) in keys.iter().zip(&mut found) {
            if let Some(row) = stored.get(key) {
                *entry = Some(self.cache.insert_row(*key, principal, row.clone(), 0));
            }
        }
        self.invalidate_if_stale(epoch);
        Ok(found)
    }

    /// Caches rows whose commit began in `epoch`.
    pub(super) fn cache_stored(&self, principal: &Principal, rows: impl IntoIterator<Item = (Key, Row)>, epoch: u64) {
        rows.into_iter().for_each(|(key, row)| _ = self.cache.insert_row(key, principal, row, today()));
        self.invalidate_if_stale(epoch);
    }

    /// Whoever fills the cache calls this afterwards. If something was deleted since `epoch`, they may have put it back.
    pub(super) fn invalidate_if_stale(&self, epoch: u64) {
        if self.ccr.epoch() != epoch {
            self.cache.clear();
        }
    }

    /// Makes rows, their originals and the rows under `more` last longer. After a failure, which has been logged, they
    /// are still due, and the next request tries again.
    pub(super) async fn renew(&self, principal: &Principal, due: &[(Key, Arc<CacheEntry>)], more: Vec<Key>) {
        let mut batch = Batch { principal: principal.clone(), renewed_rows: more, ..Batch::default() };
        due.iter().for_each(|(key, entry)| entry.add_renewal(*key, &mut batch));
        if !batch.is_empty() && self.ccr.commit(batch).await.is_ok() {
            due.iter().for_each(|(_, entry)| entry.mark_renewed());
        }
    }
}
