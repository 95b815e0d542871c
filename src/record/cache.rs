//! The cache of the record: what a process keeps of each item, and of whole rows, from one turn to the next.
//!
//! An agent resends its whole history, and decoding and digesting it again would be most of a turn's work. So items
//! are found here by a fast hash of their raw bytes and of all that came before them. Its secret is random and never
//! leaves the process, so no text can be written to collide with another.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use foldhash::HashSet;
use twox_hash::xxhash3_128::{DEFAULT_SECRET_LENGTH, Hasher};

use super::{Record, Row};
use crate::ccr::store::{Batch, RECORD_DAYS, today};
use crate::ccr::{CachedRow, Fifo, Hash, Key, Principal, Records, StoreError};
use crate::engines::Shown;

const MAX_ENTRIES: usize = 500_000;
const MAX_BYTES: usize = 192 << 20;
const MAX_ROW_BYTES: usize = 96 << 20;
const MOST_FIELDS: usize = 5;
/// What an entry takes besides its texts.
const ENTRY_BYTES: usize = 600;

/// An item whose form is decided.
#[derive(Debug)]
pub struct Recorded {
    /// The chain of calls and original results, up to and including this item.
    pub chain: Key,
    /// The key of a text's record: `chain`, unless it was first sent after another history.
    pub(super) record_key: Key,
    /// Names it as the model sees it, wherever it is in a history.
    pub identity: Key,
    pub record: Record,
    /// `None` for what someone said, which whole-request stages do not read.
    pub shown: Option<Arc<Shown>>,
    /// A fingerprint of what a call asked for, and for a result, of its original body too.
    pub output: u64,
    /// For a call, its key in any order of its arguments.
    pub(super) any_order: Option<Key>,
    /// The rows that must last as long as it is sent.
    pub(super) rows: Vec<Key>,
    /// The day on which the store last heard that it is in use. 0 if this process has not yet told it.
    pub(super) renewed_on: AtomicU32,
    /// Its rows that the store does not have yet.
    pub(super) unsaved: Mutex<Vec<(Key, Bytes)>>,
}

impl Recorded {
    /// The keys of the rows that hold its text: as it was sent, and if it has references, as it came.
    pub fn text_keys(&self) -> impl Iterator<Item = Key> {
        let unshortened = (!self.record.targets.is_empty()).then(|| super::keys::unshortened(self.identity));
        [self.record_key].into_iter().chain(unshortened)
    }
}

/// A whole row in the cache.
#[derive(Debug)]
pub(super) struct CacheEntry {
    pub row: Row,
    /// As in [`Recorded`].
    renewed_on: AtomicU32,
}

impl CacheEntry {
    /// Whether the store has yet to hear today that it is in use.
    pub fn is_due(&self) -> bool {
        self.renewed_on.load(Ordering::Relaxed) < today()
    }

    pub fn add_renewal(&self, key: Key, batch: &mut Batch) {
        batch.renewed_rows.push(key);
        batch.renewed_originals.extend(self.row.originals());
    }

    pub fn mark_renewed(&self) {
        self.renewed_on.store(today(), Ordering::Relaxed);
    }
}

/// Where an item is in [`Cache`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Address(u128);

pub(super) struct Cache {
    secret: [u8; DEFAULT_SECRET_LENGTH],
    items: Fifo<Address, (Principal, Arc<Recorded>)>,
    /// Turns and their stubs, remote histories, and conversations' groups.
    rows: Fifo<Key, (Principal, Arc<CacheEntry>)>,
}

impl Cache {
    pub fn new() -> Self {
        let mut secret = [0; DEFAULT_SECRET_LENGTH];
        getrandom::fill(&mut secret).expect("the system has random numbers");
        Self {
            secret,
            items: Fifo::new("record", MAX_ENTRIES, MAX_BYTES),
            rows: Fifo::new("rows", MAX_ENTRIES, MAX_ROW_BYTES),
        }
    }

    /// The address of an item with these fields, after the one at `previous`.
    pub fn address(&self, previous: Address, fields: &[&[u8]]) -> Address {
        let hash = |bytes: &[u8]| Hasher::oneshot_with_secret(&self.secret, bytes).expect("the secret is long enough");
        let mut hashes = [previous.0; 1 + MOST_FIELDS];
        hashes[1..].iter_mut().zip(fields).for_each(|(of_field, field)| *of_field = hash(field));
        Address(hash(hashes.map(u128::to_le_bytes)[..=fields.len()].as_flattened()))
    }

    pub fn get(&self, address: Address) -> Option<Arc<Recorded>> {
        let (_, recorded) = self.items.get(&address)?;
        self.is_current(&recorded.renewed_on).then_some(recorded)
    }

    pub fn row(&self, key: Key) -> Option<Arc<CacheEntry>> {
        let (_, entry) = self.rows.get(&key)?;
        self.is_current(&entry.renewed_on).then_some(entry)
    }

    /// After long enough the store lets go of an entry's originals, so its markers must not be repeated.
    fn is_current(&self, renewed_on: &AtomicU32) -> bool {
        let renewed_on = renewed_on.load(Ordering::Relaxed);
        let has_expired = renewed_on != 0 && today().saturating_sub(renewed_on) >= RECORD_DAYS;
        if has_expired {
            self.clear();
        }
        !has_expired
    }

    pub fn clear(&self) {
        self.items.clear();
        self.rows.clear();
    }

    pub fn insert_row(&self, key: Key, principal: &Principal, row: Row, renewed_on: u32) -> Arc<CacheEntry> {
        let bytes = ENTRY_BYTES + row.encoded_bytes();
        let entry = Arc::new(CacheEntry { row, renewed_on: renewed_on.into() });
        self.rows.insert(key, (principal.clone(), entry.clone()), bytes);
        entry
    }

    pub fn insert(&self, address: Address, principal: &Principal, recorded: Arc<Recorded>) {
        let shown_bytes =
            |shown: &Shown| if shown.is_call() { shown.origin.arguments.len() * 2 } else { shown.text.len() };
        // Engines keep about half as much again with what is shown.
        let shown = recorded.shown.as_deref().map_or(0, shown_bytes) * 3 / 2;
        let bytes = ENTRY_BYTES + recorded.record.literal.as_ref().map_or(0, |literal| literal.len()) + shown;
        self.items.insert(address, (principal.clone(), recorded), bytes);
    }
}

impl Records for Cache {
    fn alias_in(&self, row: &[u8]) -> Result<Option<Key>, StoreError> {
        Ok(if let Row::Alias(key) = Row::decode(row)? { Some(key) } else { None })
    }

    fn drain(&self, originals: &HashSet<Hash>) -> Vec<CachedRow> {
        let mut identities = HashSet::default();
        let rows = self.rows.drain().into_iter();
        let whole = rows.filter(|(_, (_, it))| it.row.originals().iter().all(|hash| originals.contains(hash)));
        let mut rows: Vec<_> =
            whole.map(|(key, (principal, it))| CachedRow { principal, key, row: it.row.encode() }).collect();
        for (_, (principal, recorded)) in self.items.drain() {
            let Recorded { chain, identity, record, any_order, .. } = &*recorded;
            // A record must not come back without what its markers and references lead to.
            if record.originals.iter().all(|it| originals.contains(it))
                && record.targets.iter().all(|it| identities.contains(&it.identity))
            {
                identities.insert(*identity);
                let (key, row) = match any_order {
                    Some(key) => (*key, Row::Call(*identity)),
                    None => (*chain, Row::Sent(record.clone())),
                };
                rows.push(CachedRow { principal, key, row: row.encode() });
            }
        }
        rows
    }
}
