//! Which group of a trial each conversation is in. The first answer that is stored stays, whoever gave it.

use super::row::Group;
use super::{Recorder, Row, keys};
use crate::ccr::store::{Batch, Race};
use crate::ccr::{Principal, StoreError};

impl Recorder {
    /// `None` for a conversation that has not been seen. Asking renews the row.
    pub(crate) async fn group(&self, principal: &Principal, conversation: &str) -> Result<Option<Group>, StoreError> {
        self.ccr.catch_up().await;
        let key = keys::group(principal, conversation);
        let Some(entry) = self.cached_rows(principal, &[key]).await?.remove(0) else { return Ok(None) };
        let Row::Group(group) = entry.row else { return Ok(None) };
        if entry.is_due() {
            self.renew(principal, &[(key, entry)], Vec::new()).await;
        }
        Ok(Some(group))
    }

    /// Puts a conversation in `group`, unless another writer was first. Gives the group that it is in.
    pub(crate) async fn join(
        &self,
        principal: &Principal,
        conversation: &str,
        group: Group,
    ) -> Result<Group, StoreError> {
        let (key, epoch) = (keys::group(principal, conversation), self.ccr.epoch());
        let rows = || vec![(key, Row::Group(group).encode())];
        let empty = || Batch { principal: principal.clone(), ..Batch::default() };
        match self.ccr.commit_quickly(Batch { decisions: rows(), ..empty() }).await {
            Ok(Race::Won) => {}
            Ok(Race::Lost) => return Ok(self.group(principal, conversation).await?.unwrap_or(group)),
            Err(error) if error.fault.is_readable() => {
                let _ = self.ccr.commit_eventually(Batch { extras: rows(), ..empty() }).await;
            }
            Err(error) => return Err(error),
        }
        self.cache_stored(principal, [(key, Row::Group(group))], epoch);
        Ok(group)
    }
}
