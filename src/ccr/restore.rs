//! Giving back to a server that restarted what it may have lost.
//!
//! Markers are out and histories were sent, and this process's memory may hold the last copies. Writes only insert what
//! is absent, so a server that lost nothing is left as it was.

use bytes::Bytes;
use bytestring::ByteString;
use foldhash::{HashMap, HashSet};

use super::store::Batch;
use super::{Hash, Key, Original, Principal, Store, StoreError};

/// How much goes in one commit, so that it does not hold up the server.
const ORIGINALS_AT_ONCE: usize = 16;
const RECORDS_AT_ONCE: usize = 256;

/// What the actor needs from the [record](crate::record), whose rows it stores.
pub trait Records: Send + Sync {
    /// Checks that a row can be read. If it only stands for another row, gives that one's key.
    fn alias_in(&self, row: &[u8]) -> Result<Option<Key>, StoreError>;

    /// Empties the record's memory, which must follow the store. Gives the rows that it held and that need no other
    /// originals than these, oldest first.
    fn drain(&self, originals: &HashSet<Hash>) -> Vec<CachedRow>;
}

pub struct CachedRow {
    pub principal: Principal,
    pub key: Key,
    pub row: Bytes,
}

pub(super) fn restore(
    store: &mut dyn Store,
    originals: &[((Principal, Hash), ByteString)],
    rows: Vec<CachedRow>,
) -> Result<(), StoreError> {
    let mut batches = HashMap::<Principal, Batch>::default();
    for ((principal, hash), text) in originals {
        batches.entry(principal.clone()).or_default().originals.push(Original { hash: *hash, text: text.clone() });
    }
    for CachedRow { principal, key, row } in rows {
        batches.entry(principal).or_default().extras.push((key, row));
    }
    for (principal, Batch { originals, extras, .. }) in batches {
        let empty = || Batch { principal: principal.clone(), ..Batch::default() };
        for originals in originals.chunks(ORIGINALS_AT_ONCE) {
            store.commit(&Batch { originals: originals.to_vec(), ..empty() })?;
        }
        for extras in extras.chunks(RECORDS_AT_ONCE) {
            store.commit(&Batch { extras: extras.to_vec(), ..empty() })?;
        }
    }
    Ok(())
}
