//! Finding originals and rows, for all the callers that wait.

use bytestring::ByteString;
use foldhash::HashMap;

use super::state::CcrActor;
use crate::ccr::message::{FindOriginal, FindRows};
use crate::ccr::store::Fault;
use crate::ccr::{Hash, Key, Principal, StoreError};
use crate::telemetry;

/// The rows that were found. A damaged one fails only the callers that need it.
pub(super) type Found = HashMap<Key, Result<FoundRow, StoreError>>;

#[derive(Clone)]
pub(super) struct FoundRow {
    pub bytes: Vec<u8>,
    /// The key of the row that it stands for.
    pub alias: Option<Key>,
}

impl CcrActor {
    pub(super) fn find_originals(&mut self, lookups: Vec<FindOriginal>) {
        let (mut keys, mut replies) = (Vec::new(), Vec::new());
        for FindOriginal { key, reply } in lookups {
            if let Some(text) = self.originals.get(&key) {
                telemetry::store_lookup(Some("memory"));
                let _ = reply.send(Ok(Some(text)));
            } else {
                keys.push(key);
                replies.push(reply);
            }
        }
        if keys.is_empty() {
            return;
        }
        match self.call(|store| store.originals(&keys)) {
            Ok(found) => {
                for (((principal, hash), reply), bytes) in keys.iter().zip(replies).zip(found) {
                    telemetry::store_lookup(bytes.as_ref().map(|_| "store"));
                    let _ = reply.send(bytes.map(|bytes| self.verified(principal, *hash, bytes)).transpose());
                }
            }
            Err(error) => replies.into_iter().for_each(|reply| _ = reply.send(Err(error.clone()))),
        }
    }

    /// Checks an original against its hash, which neither store does, and keeps it in memory.
    fn verified(&mut self, principal: &Principal, hash: Hash, bytes: Vec<u8>) -> Result<ByteString, StoreError> {
        let damaged = || Fault::Damaged.because(format!("the original {hash} is damaged: `wring ccr delete` it"));
        let text = ByteString::try_from(bytes).ok().filter(|text| Hash::of(principal, text) == hash);
        text.inspect(|text| self.remember(principal, hash, text)).ok_or_else(|| self.failed(damaged()))
    }

    pub(super) fn find_rows(&mut self, lookups: Vec<FindRows>) {
        let found = self.read_rows(lookups.iter().flat_map(|lookup| &lookup.keys).copied().collect());
        for FindRows { keys, reply } in lookups {
            let _ = reply.send(found.as_ref().map_err(Clone::clone).and_then(|found| select(found, keys)));
        }
    }

    /// The rows under these keys, and those that their aliases name.
    pub(super) fn read_rows(&mut self, mut wanted: Vec<Key>) -> Result<Found, StoreError> {
        let mut found = Found::default();
        while !wanted.is_empty() {
            let mut named = Vec::new();
            for (key, bytes) in wanted.iter().zip(self.call(|store| store.rows(&wanted))?) {
                let Some(bytes) = bytes else { continue };
                let row = self.records.alias_in(&bytes).map(|alias| FoundRow { bytes, alias });
                named.extend(row.as_ref().ok().and_then(|row| row.alias));
                found.insert(*key, row.map_err(|error| self.failed(error)));
            }
            named.retain(|key| !found.contains_key(key));
            wanted = named;
        }
        Ok(found)
    }
}

/// One caller's part of what was found.
fn select(found: &Found, mut keys: Vec<Key>) -> Result<HashMap<Key, Vec<u8>>, StoreError> {
    let mut rows = HashMap::default();
    while let Some(key) = keys.pop() {
        let Some(row) = found.get(&key).filter(|_| !rows.contains_key(&key)).cloned().transpose()? else { continue };
        keys.extend(row.alias);
        rows.insert(key, row.bytes);
    }
    Ok(rows)
}
