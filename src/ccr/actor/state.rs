//! What the CCR actor owns, and how each of its handlers calls the store.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytestring::ByteString;

use super::backlog::Backlog;
use super::health::Health;
use crate::ccr::message::{Commit, Status};
use crate::ccr::store::{Fault, Generation};
use crate::ccr::{Fifo, Hash, Principal, Records, Store, StoreError};

const MEMORY_ENTRIES: usize = 5_000;
const MEMORY_BYTES: usize = 64 << 20;
/// Asking well within the [lease](crate::ccr::LEASE) keeps it off the path of requests, and empties an idle process too.
pub(super) const POLL_EVERY: Duration = Duration::from_millis(250);

pub(in crate::ccr) struct CcrActor {
    /// `None` while another thread tries to reach it again.
    pub(super) store: Option<Box<dyn Store>>,
    pub(super) store_name: String,
    pub(super) originals: Fifo<(Principal, Hash), ByteString>,
    pub(super) records: Arc<dyn Records>,
    pub(super) status: Arc<Status>,
    pub(super) health: Health,
    /// The store's generation when it was last asked, and when it is to be asked again.
    pub(super) generation: Option<Generation>,
    pub(super) next_poll: Instant,
    pub(super) commits: Commits,
    pub(super) backlog: Backlog,
}

#[derive(Default)]
pub(super) struct Commits {
    /// Each has a caller that waits for it, so the limits on requests bound this.
    pub(super) queue: Vec<Commit>,
    /// Since when every attempt has found the store locked.
    pub(super) locked_since: Option<Instant>,
    /// When the timer for the queue is due, if one is set.
    pub(super) due: Option<Instant>,
}

impl CcrActor {
    pub(in crate::ccr) fn new(store: Box<dyn Store>, records: Arc<dyn Records>, status: Arc<Status>) -> Self {
        Self {
            store_name: store.name(),
            store: Some(store),
            originals: Fifo::new("originals", MEMORY_ENTRIES, MEMORY_BYTES),
            records,
            status,
            health: Health::new(),
            generation: None,
            next_poll: Instant::now() + POLL_EVERY,
            commits: Commits::default(),
            backlog: Backlog::default(),
        }
    }

    /// Calls the store for a caller. An unreachable one is not called, since each call would wait for a timeout.
    pub(super) fn call<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Store) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.health.reachable()?;
        self.try_store(work)
    }

    pub(super) fn try_store<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Store) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let Some(store) = &mut self.store else { return Err(Fault::Unreachable.because("it is being reached again")) };
        work(store.as_mut()).map_err(|error| self.failed(error))
    }

    /// Takes note of a failure, and gives it with the store's name.
    pub(super) fn failed(&mut self, error: StoreError) -> StoreError {
        let error = error.at(&self.store_name);
        self.health.failed(&error);
        error
    }

    pub(super) fn remember(&self, principal: &Principal, hash: Hash, text: &ByteString) {
        self.originals.insert((principal.clone(), hash), text.clone(), text.len());
    }
}
