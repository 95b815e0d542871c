//! What is to be taken out of a store.

use super::{Store, StoreError};
use crate::ccr::{Hash, Key, Principal};

#[derive(Debug, Default)]
pub struct Removal {
    pub originals: Vec<Hash>,
    pub rows: Vec<Key>,
    /// Rows that stay, with these bytes in place of their own. They keep their principal and their age.
    pub rewrites: Vec<(Key, Vec<u8>)>,
}

/// Removes all that `owner` has.
pub fn purge(store: &mut dyn Store, owner: Option<&Principal>) -> Result<Removal, StoreError> {
    // Originals are listed first, so that a request which lands in between keeps the original of its marker.
    let originals = store.list(owner)?.into_iter().map(|entry| entry.hash).collect();
    let mut removal = Removal { originals, ..Removal::default() };
    store.each_row(owner, &mut |key, _| removal.rows.push(key))?;
    store.remove(&removal)?;
    Ok(removal)
}
