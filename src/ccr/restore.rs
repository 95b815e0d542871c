//! Giving back to a server that restarted what it may have lost.
//!
//! Markers are out and histories were sent, and this process's memory may hold the last copies. Writes only insert what
//! is absent, so a server that lost nothing is left as it was.

use bytestring::ByteString;
use foldhash::{HashMap, HashSet};

use super::store::Batch;
use super::{Hash, Key, Original, Principal, Record, Row, Store, StoreError};

/// How much goes in one commit, so that it does not hold up the server.
const ORIGINALS_AT_ONCE: usize = 16;
const RECORDS_AT_ONCE: usize = 256;

/// A cache of records outside the CCR actor, which must follow the store.
pub trait RecordCache: Send + Sync {
    /// Empties it, and gives what it held, oldest first.
    fn drain(&self) -> Vec<Cached>;
}

pub struct Cached {
    pub principal: Principal,
    pub key: Key,
    /// What other records' `targets` call it.
    pub identity: Key,
    pub record: Record,
}

pub(super) fn restore(
    store: &mut dyn Store,
    originals: &[((Principal, Hash), ByteString)],
    records: Vec<Cached>,
) -> Result<(), StoreError> {
    let mut batches = HashMap::<Principal, Batch>::default();
    for ((principal, hash), text) in originals {
        batches.entry(principal.clone()).or_default().originals.push(Original { hash: *hash, text: text.clone() });
    }
    let hashes: HashSet<_> = originals.iter().map(|((_, hash), _)| hash).collect();
    let mut identities = HashSet::default();
    for Cached { principal, key, identity, record } in records {
        // A record must not come back without what its markers and references lead to.
        if record.originals.iter().all(|it| hashes.contains(it))
            && record.targets.iter().all(|it| identities.contains(&it.identity))
        {
            identities.insert(identity);
            batches.entry(principal).or_default().extras.push((key, Row::Sent(record).encode()));
        }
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
