//! What was saved, and on which requests: the figures of `wring stats`, and the trail of `wring log`.
//!
//! Each request is an [`Entry`], which is priced (`cost`) when it is dropped. It is added to this process's totals in
//! memory, and queued for a thread (`writer`) that puts it in SQLite (`db`), so no request waits for the disk. The
//! ledger holds numbers, hashes and names, and never a text or a command.

mod amounts;
mod bills;
mod changes;
mod conversation;
mod cost;
mod counts;
mod db;
mod entry;
mod event;
mod id;
mod logged;
mod metrics;
mod names;
mod scope;
mod shared;
mod summary;
mod tally;
#[cfg(test)]
mod tests;
mod words;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

pub use self::amounts::Amounts;
pub use self::bills::{Bill, Bills, Row};
pub use self::changes::{Changes, Size, ToolResult};
pub use self::conversation::{Arm, Assignment, Calls, ConversationId};
pub use self::cost::Breakpoints;
pub use self::counts::{Account, Spend};
pub use self::db::{Database, KEPT_DAYS, TRAIL_DAYS};
pub use self::entry::Entry;
use self::event::Event;
pub use self::id::RequestId;
pub use self::logged::{Logged, Purpose};
pub use self::scope::{Scope, Selection};
use self::shared::{Shared, with_own};
pub use self::summary::{Line, ResultSums, Summary};
pub use self::tally::{Tallies, Tally};
use self::writer::Writer;
use crate::bill::Prices;
use crate::ccr::{Hash, Principal};

/// How many `wring log` lists unless it is asked for more.
pub const LISTED_REQUESTS: usize = 50;

/// The default one keeps only its totals in memory. Dropping one writes what it still holds.
#[derive(Default)]
pub struct Ledger {
    shared: Arc<Shared>,
    _writer: Option<Writer>,
}

pub fn directory(state_dir: &Path) -> PathBuf {
    state_dir.join("ledger")
}

impl Ledger {
    /// Makes no file until there is something to write.
    pub fn open(state_dir: &Path) -> Self {
        Self::new(Some(state_dir), Prices::default())
    }

    pub fn new(state_dir: Option<&Path>, prices: Prices) -> Self {
        Self::start(state_dir, prices, false)
    }

    /// For a process that shares its store with others, which have ledgers of their own.
    pub fn of_replica(state_dir: Option<&Path>, prices: Prices) -> Self {
        Self::start(state_dir, prices, true)
    }

    fn start(state_dir: Option<&Path>, prices: Prices, is_replica: bool) -> Self {
        let writer = state_dir.and_then(|state_dir| Writer::start(directory(state_dir)));
        let shared = Shared { prices, is_replica, queue: writer.as_ref().map(Writer::queue), ..Shared::default() };
        Self { shared: Arc::new(shared), _writer: writer }
    }

    pub fn prices(&self) -> &Prices {
        &self.shared.prices
    }

    /// Starts a request's entry, which is recorded when it is dropped.
    pub fn begin(&self, principal: &Principal) -> Entry {
        Entry::new(self.shared.clone(), principal.clone())
    }

    pub(crate) fn retrieval(&self, principal: &Principal, hash: Hash, tokens: usize) {
        with_own(&self.shared.retrievals, principal, |own| own.add(tokens));
        self.shared.queue.iter().for_each(|queue| queue.push(Event::Retrieval(principal.clone(), hash, tokens)));
    }

    pub(crate) fn failed_retrieval(&self, principal: &Principal) {
        let spend = Spend { failed_retrievals: 1, ..Spend::default() };
        self.shared.add_to_totals(principal, &Account::default(), spend);
        self.shared.queue.iter().for_each(|queue| queue.push(Event::Counts(principal.clone(), Box::new(spend))));
        crate::telemetry::failed_retrieval();
    }

    /// What this process has counted, for one principal or for all, each with its principal.
    pub fn totals(&self, principal: Option<&Principal>) -> Vec<Row> {
        let totals = self.shared.totals.lock().unwrap_or_else(PoisonError::into_inner);
        let chosen = totals.iter().filter(|(name, _)| principal.is_none_or(|principal| **principal == ***name));
        chosen
            .flat_map(|(name, own)| own.iter().map(|(account, spend)| (name.clone(), account.clone(), *spend)))
            .collect()
    }

    /// The same in Prometheus's text format, with the retrievals.
    pub fn prometheus(&self, principal: Option<&Principal>) -> String {
        let mut retrievals = self.shared.retrievals.lock().unwrap_or_else(PoisonError::into_inner).clone();
        retrievals.retain(|name, _| principal.is_none_or(|principal| **principal == **name));
        metrics::spending(&self.totals(principal)) + &metrics::retrievals(&retrievals)
    }
}
