//! The CCR actor. It talks to the store, keeps the newest originals in memory, and drops what the store has lost.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use actix::{Actor, Context, StreamHandler};
use bytestring::ByteString;
use foldhash::HashMap;

use super::health::Health;
use super::restore::{RecordCache, restore};
use super::store::{Batch, Fault, Generation, Race};
use super::{Fifo, Hash, Key, Principal, Row, Store, StoreError};
use crate::telemetry;

const MEMORY_ENTRIES: usize = 5_000;
const MEMORY_BYTES: usize = 64 << 20;
/// How often the store is asked whether it takes writes. A failed write is shown for at least as long.
const PROBE_EVERY: Duration = Duration::from_secs(2);
/// Damage shows only when a request meets it, so it is shown for longer.
const DAMAGE_SHOWN_FOR: Duration = Duration::from_secs(300);

pub(super) type Call = Box<dyn FnOnce(&mut Keeper) + Send>;

/// What callers read without waiting for the actor.
pub(super) struct Shared {
    pub memory: Fifo<(Principal, Hash), ByteString>,
    pub health: Health,
    /// How many times memory has been emptied.
    pub epoch: AtomicU64,
    /// Memory holds nothing that was deleted before this.
    looked_at: Mutex<Instant>,
}

impl Shared {
    pub fn since_last_look(&self) -> Duration {
        self.looked_at.lock().unwrap_or_else(PoisonError::into_inner).elapsed()
    }
}

pub(super) struct Keeper {
    pub store: Box<dyn Store>,
    pub shared: Arc<Shared>,
    records: Arc<dyn RecordCache>,
    generation: Option<Generation>,
    probe_at: Instant,
    /// Until then the latest fault is shown, whatever a probe finds.
    shown_until: Instant,
}

/// The actor. A caller that finds it idle may do quick work in its place.
pub(super) struct Desk(pub Arc<Mutex<Keeper>>);

impl Actor for Desk {
    type Context = Context<Self>;
}

impl StreamHandler<Call> for Desk {
    fn handle(&mut self, call: Call, _: &mut Context<Self>) {
        call(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

impl Keeper {
    pub fn new(store: Box<dyn Store>, records: Arc<dyn RecordCache>) -> Self {
        let shared = Arc::new(Shared {
            memory: Fifo::new("originals", MEMORY_ENTRIES, MEMORY_BYTES),
            health: Health::new(),
            epoch: AtomicU64::new(0),
            looked_at: Mutex::new(Instant::now()),
        });
        let now = Instant::now();
        let mut keeper = Self { store, shared, records, generation: None, probe_at: now, shown_until: now };
        let _ = keeper.watched(Self::follow_generation);
        keeper
    }

    /// Runs work on the store, and takes note if it fails.
    pub fn watched<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let error = match work(self) {
            Ok(value) => return Ok(value),
            Err(error) => error.at(self.store.name()),
        };
        self.shared.health.failed(&error);
        match error.fault {
            Fault::Full | Fault::Unwritable => self.shown_until = Instant::now() + PROBE_EVERY,
            Fault::Damaged => self.shown_until = Instant::now() + DAMAGE_SHOWN_FOR,
            Fault::Unreachable => self.probe_soon(),
        }
        Err(error)
    }

    /// Catches up with deletions, and finds out whether a fault has begun or ended.
    pub fn look(&mut self) -> Result<(), StoreError> {
        self.watched(|keeper| {
            keeper.follow_generation()?;
            if Instant::now() >= keeper.probe_at {
                keeper.probe_at = Instant::now() + PROBE_EVERY;
                keeper.store.probe()?;
                keeper.probe_passed();
            }
            Ok(())
        })
    }

    fn probe_soon(&mut self) {
        (self.probe_at, self.shown_until) = (Instant::now(), Instant::now());
    }

    fn probe_passed(&mut self) {
        if Instant::now() >= self.shown_until {
            self.shared.health.recovered();
        } else {
            self.probe_at = self.probe_at.min(self.shown_until);
        }
    }

    fn follow_generation(&mut self) -> Result<(), StoreError> {
        let asked_at = Instant::now();
        let now = self.store.generation()?;
        if let Some(before) = self.generation.replace(now.clone()).filter(|before| *before != now) {
            // The count goes up first: a request that fills a cache after it was emptied then sees that it must not.
            self.shared.epoch.fetch_add(1, Ordering::SeqCst);
            let (originals, records) = (self.shared.memory.drain(), self.records.drain());
            self.probe_soon();
            if now.run != before.run && now.deletions <= before.deletions {
                if now.id != before.id {
                    tracing::error!("the store {} came back empty: turn on its appendonly", self.store.name());
                }
                originals.iter().for_each(|((principal, hash), text)| self.remember(principal, *hash, text.clone()));
                restore(self.store.as_mut(), &originals, records)?;
            }
        }
        *self.shared.looked_at.lock().unwrap_or_else(PoisonError::into_inner) = asked_at;
        Ok(())
    }

    fn remember(&self, principal: &Principal, hash: Hash, text: ByteString) {
        let bytes = text.len();
        self.shared.memory.insert((principal.clone(), hash), text, bytes);
    }

    pub fn remember_all(&self, batch: &Batch) {
        batch.originals.iter().for_each(|it| self.remember(&batch.principal, it.hash, it.text.clone()));
    }

    pub fn original(&mut self, principal: &Principal, hash: Hash) -> Result<Option<ByteString>, StoreError> {
        let found = self.store.original(principal, hash)?;
        telemetry::store_lookup(found.as_ref().map(|_| "store"));
        let Some(bytes) = found else { return Ok(None) };
        // Neither store checks the bytes that it holds.
        let text = ByteString::try_from(bytes)
            .ok()
            .filter(|text| Hash::of(principal, text) == hash)
            .ok_or_else(|| Fault::Damaged.because(format!("the original {hash} is damaged: `wring ccr delete` it")))?;
        self.remember(principal, hash, text.clone());
        Ok(Some(text))
    }

    pub fn rows(&mut self, mut wanted: Vec<Key>) -> Result<HashMap<Key, Row>, StoreError> {
        let mut rows = HashMap::default();
        while !wanted.is_empty() {
            let mut named = Vec::new();
            for (key, bytes) in wanted.iter().zip(self.store.rows(&wanted)?) {
                let Some(row) = bytes.as_deref().map(Row::decode).transpose()? else { continue };
                if let Row::Alias(other) = row {
                    named.push(other);
                }
                rows.insert(*key, row);
            }
            named.retain(|key| !rows.contains_key(key));
            wanted = named;
        }
        Ok(rows)
    }

    pub fn commit(&mut self, mut batch: Batch) -> Result<Race, StoreError> {
        let mut outcome = self.store.commit(&batch);
        if matches!(outcome, Ok(Race::Lost)) {
            batch.dangling = self.dangling(&batch)?;
            if !batch.dangling.is_empty() {
                outcome = self.store.commit(&batch);
            }
        }
        match &outcome {
            Ok(Race::Won) => self.remember_all(&batch),
            // What is in use must not expire because nothing more fits.
            Err(error) if error.fault == Fault::Full => {
                let Batch { principal, shown_rows, shown_originals, .. } = batch;
                self.store.commit(&Batch { principal, shown_rows, shown_originals, ..Batch::default() })?;
            }
            _ => {}
        }
        outcome
    }

    /// The aliases in the way of a batch whose records were swept or deleted. They would win every race.
    fn dangling(&mut self, batch: &Batch) -> Result<Vec<(Key, Vec<u8>)>, StoreError> {
        let keys: Vec<_> = batch.decisions.iter().map(|(key, _)| *key).collect();
        let rows = self.rows(keys.clone())?;
        let dangles = |row: &&Row| matches!(row, Row::Alias(record) if !rows.contains_key(record));
        Ok(keys.into_iter().filter_map(|key| Some((key, rows.get(&key).filter(dangles)?.encode()))).collect())
    }
}
