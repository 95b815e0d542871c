//! What is remembered of each item from one turn to the next.
//!
//! An agent resends its whole history, and decoding and digesting it again would be most of a turn's work. So items
//! are found here by a fast hash of their raw bytes and of all that came before them. Its secret is random and never
//! leaves the process, so no text can be written to collide with another.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use twox_hash::xxhash3_128::{DEFAULT_SECRET_LENGTH, Hasher};

use super::retire::Stub;
use crate::ccr::store::{RECORD_DAYS, today};
use crate::ccr::{Cached, Fifo, Key, Principal, Record, RecordCache};
use crate::engines::Shown;

const MAX_ENTRIES: usize = 500_000;
const MAX_BYTES: usize = 192 << 20;
/// What an entry takes besides its texts.
const ENTRY_BYTES: usize = 600;

/// An item whose form is decided.
#[derive(Debug)]
pub(super) struct Settled {
    /// The chain of calls and original results, up to and including this item.
    pub chain: Key,
    /// Names it as the model sees it, wherever it is in a history.
    pub identity: Key,
    pub record: Record,
    /// `None` for what someone said, which whole-request stages do not read.
    pub shown: Option<Arc<Shown>>,
    /// For a result, a fingerprint of what its call asked for and of its original body.
    pub output: u64,
    /// The store's rows that it rests on.
    pub rows: Vec<Key>,
    /// The day on which the store last heard that it is in use.
    pub kept_on: AtomicU32,
    /// Rows that the store could not take when it was sent.
    pub unsaved: Mutex<Vec<(Key, Vec<u8>)>>,
    /// The stub that last stood in its place.
    pub stub: Mutex<Option<Arc<Stub>>>,
}

pub(super) struct Memo {
    secret: [u8; DEFAULT_SECRET_LENGTH],
    settled: Fifo<u128, (Principal, Arc<Settled>)>,
}

impl Memo {
    pub fn new() -> Self {
        let mut secret = [0; DEFAULT_SECRET_LENGTH];
        getrandom::fill(&mut secret).expect("the system has random numbers");
        Self { secret, settled: Fifo::new("record", MAX_ENTRIES, MAX_BYTES) }
    }

    /// The address of an item with these fields, after the one at `previous`.
    pub fn address(&self, previous: u128, fields: [&[u8]; 4]) -> u128 {
        let hash = |bytes: &[u8]| Hasher::oneshot_with_secret(&self.secret, bytes).expect("the secret is long enough");
        let [a, b, c, d] = fields.map(hash);
        hash([previous, a, b, c, d].map(u128::to_le_bytes).as_flattened())
    }

    pub fn get(&self, address: u128) -> Option<Arc<Settled>> {
        let (_, settled) = self.settled.get(&address)?;
        let kept_on = settled.kept_on.load(Ordering::Relaxed);
        // After this long without a word the store lets go of its originals, and so its markers must not be repeated.
        if kept_on != 0 && today().saturating_sub(kept_on) >= RECORD_DAYS {
            self.clear();
            return None;
        }
        Some(settled)
    }

    pub fn clear(&self) {
        self.settled.clear();
    }

    pub fn insert(&self, address: u128, principal: &Principal, settled: Arc<Settled>) {
        let shown = settled.shown.as_ref().map_or(0, |shown| match shown.kind {
            Some(_) => shown.text.len(),
            None => shown.origin.arguments.len() * 2,
        });
        // Engines keep about half as much again with what is shown.
        let bytes = ENTRY_BYTES + settled.record.literal.as_ref().map_or(0, String::len) + shown * 3 / 2;
        self.settled.insert(address, (principal.clone(), settled), bytes);
    }
}

impl RecordCache for Memo {
    fn drain(&self) -> Vec<Cached> {
        // A call rests on no rows, and has none of its own.
        let texts = self.settled.drain().into_iter().filter(|(_, (_, settled))| !settled.rows.is_empty());
        let cached = |(_, (principal, it)): (_, (_, Arc<Settled>))| Cached {
            principal,
            key: it.chain,
            identity: it.identity,
            record: it.record.clone(),
        };
        texts.map(cached).collect()
    }
}
