//! What `wring ccr delete` takes out of a store.

use foldhash::HashSet;

use super::Row;
use crate::ccr::store::Removal;
use crate::ccr::{Hash, Principal, Store, StoreError};

/// Removes those of the originals that `owner` has, and the rows that hold any of their text.
pub fn delete(store: &mut dyn Store, owner: Option<&Principal>, hashes: &[Hash]) -> Result<Removal, StoreError> {
    let hashes: HashSet<_> = hashes.iter().collect();
    let mut records = HashSet::default();
    let mut aliases = Vec::new();
    store.each_row(owner, &mut |key, bytes| match Row::decode(bytes) {
        Ok(Row::Alias(record)) => aliases.push((key, record)),
        Ok(row) if row.holds_text_of().iter().any(|it| hashes.contains(it)) => _ = records.insert(key),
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
