//! What `wring ccr delete` takes out of a store.

use foldhash::{HashMap, HashSet};
use memchr::memmem::Finder;

use super::Row;
use super::row::Segment;
use crate::ccr::store::Removal;
use crate::ccr::{Hash, Key, Principal, Store, StoreError};

/// Removes those of the originals that `owner` has, and takes their text out of the record.
pub(crate) fn delete(store: &mut dyn Store, owner: Option<&Principal>, hashes: &[Hash]) -> Result<Removal, StoreError> {
    let hashes: HashSet<_> = hashes.iter().copied().collect();
    // A row may quote the marker of an original that has already gone, so `owner`'s rows are read in any case.
    let mut by_principal: HashMap<_, Vec<_>> = owner.map(|owner| (owner.clone(), Vec::new())).into_iter().collect();
    let mut removal = Removal::default();
    for entry in store.list(owner)?.into_iter().filter(|entry| hashes.contains(&entry.hash)) {
        removal.originals.push(entry.hash);
        if let Ok(principal) = entry.principal.parse() {
            let text = store.original(&principal, entry.hash)?;
            by_principal.entry(principal).or_default().extend(text.filter(|text| !text.is_empty()));
        }
    }
    for (principal, texts) in &by_principal {
        let deleted = Deleted { hashes: &hashes, texts: texts.iter().map(Finder::new).collect() };
        deleted.find_rows(store, principal, &mut removal)?;
    }
    store.remove(&removal)?;
    Ok(removal)
}

/// One principal's originals that are being deleted.
struct Deleted<'a> {
    hashes: &'a HashSet<Hash>,
    texts: Vec<Finder<'a>>,
}

impl Deleted<'_> {
    fn find_rows(&self, store: &mut dyn Store, principal: &Principal, removal: &mut Removal) -> Result<(), StoreError> {
        let (mut records, mut aliases) = (HashSet::<Key>::default(), Vec::new());
        let mut segments = HashMap::default();
        store.each_row(Some(principal), &mut |key, bytes| match Row::decode(bytes) {
            Ok(Row::Alias(record)) => aliases.push((key, record)),
            Ok(row) if self.is_in(&row) => match row {
                // The history must stay linked, or the markers of its other results would no longer be renewed.
                Row::Remote(segment) => _ = segments.insert(key, Row::Remote(self.remove_from(&segment)).encode()),
                _ => _ = records.insert(key),
            },
            _ => {}
        })?;
        let aliases = aliases.into_iter().filter(|(_, record)| records.contains(record)).map(|(alias, _)| alias);
        removal.rows.extend(aliases.chain(records.iter().copied()));
        removal.rewrites.extend(segments);
        Ok(())
    }

    /// An output that came a second time may have been sent whole or as a reference, with no marker. So a row is
    /// searched for the text as well as for its hash.
    fn is_in(&self, row: &Row) -> bool {
        let has_text = |held: &String| self.texts.iter().any(|text| text.find(held.as_bytes()).is_some());
        row.originals().iter().any(|hash| self.hashes.contains(hash)) || row.texts().iter().any(has_text)
    }

    fn remove_from(&self, segment: &Segment) -> Segment {
        let mut segment = segment.without_text();
        segment.originals.retain(|hash| !self.hashes.contains(hash));
        segment
    }
}
