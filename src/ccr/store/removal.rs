//! Choosing what `wring ccr delete` and `purge` take out of a store.

use foldhash::HashSet;

use super::{Store, StoreError};
use crate::ccr::{Hash, Key, Principal, Row};

#[derive(Debug, Default)]
pub struct Removal {
    pub originals: Vec<Hash>,
    pub rows: Vec<Key>,
}

/// Removes those of the originals that `owner` has, and the records that hold what was left of their text.
pub fn delete(store: &mut dyn Store, owner: Option<&Principal>, hashes: &[Hash]) -> Result<Removal, StoreError> {
    let hashes: HashSet<_> = hashes.iter().collect();
    let mut records = HashSet::default();
    let mut aliases = Vec::new();
    store.each_row(owner, &mut |key, bytes| match Row::decode(bytes) {
        Ok(Row::Alias(record)) => aliases.push((key, record)),
        Ok(Row::Sent(record)) if record.literal.is_some() && record.originals.iter().any(|it| hashes.contains(it)) => {
            records.insert(key);
        }
        Ok(Row::Remote(segment)) if segment.originals.iter().any(|it| hashes.contains(it)) => _ = records.insert(key),
        _ => {}
    })?;
    let aliases = aliases.into_iter().filter(|(_, record)| records.contains(record)).map(|(alias, _)| alias);
    let removal = Removal {
        originals: store.list(owner)?.into_iter().map(|entry| entry.hash).filter(|it| hashes.contains(it)).collect(),
        rows: aliases.chain(records.iter().copied()).collect(),
    };
    store.remove(&removal)?;
    Ok(removal)
}

/// Removes all that `owner` has.
pub fn purge(store: &mut dyn Store, owner: Option<&Principal>) -> Result<Removal, StoreError> {
    // Originals are listed first, so that a request which lands in between keeps the original of its marker.
    let originals = store.list(owner)?.into_iter().map(|entry| entry.hash).collect();
    let mut removal = Removal { originals, rows: Vec::new() };
    store.each_row(owner, &mut |key, _| removal.rows.push(key))?;
    store.remove(&removal)?;
    Ok(removal)
}
