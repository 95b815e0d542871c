//! Emptying a store.

use super::{Removal, Store, StoreError};
use crate::ccr::Principal;

/// Removes all that `owner` has.
pub fn purge(store: &mut dyn Store, owner: Option<&Principal>) -> Result<Removal, StoreError> {
    // Originals are listed first, so that a request which lands in between keeps the original of its marker.
    let originals = store.list(owner)?.into_iter().map(|entry| entry.hash).collect();
    let mut removal = Removal { originals, ..Removal::default() };
    store.each_row(owner, &mut |key, _| removal.rows.push(key))?;
    store.remove(&removal)?;
    Ok(removal)
}
