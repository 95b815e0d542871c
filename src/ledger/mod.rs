//! What was saved, and on which requests: the figures of `wring stats`, and the trail of `wring log`.
//!
//! Each request is an [`Entry`], which is priced (`cost`) when it is dropped. It is added to this process's totals in
//! memory, and queued for a thread (`writer`) that puts it in SQLite (`db`), so no request waits for the disk. The
//! ledger holds numbers, hashes and names, and never a text or a command.

mod bills;
mod changes;
mod conversation;
mod cost;
mod counts;
mod db;
mod entry;
mod id;
mod metrics;
mod summary;
mod tally;
#[cfg(test)]
mod tests;
mod words;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use self::bills::{Bill, Bills, Row};
pub use self::changes::{Changes, Size, ToolResult};
pub use self::conversation::{Arm, Assignment, Calls, ConversationId};
pub use self::cost::Amounts;
pub use self::counts::{Account, Spend};
pub use self::db::{Database, KEPT_DAYS, Logged, Selection, TRAIL_DAYS};
pub use self::entry::{Breakpoints, Entry, Purpose};
pub use self::id::RequestId;
use self::metrics::Retrievals;
pub use self::summary::{Line, ResultSums, Scope, Summary};
pub use self::tally::{Tallies, Tally};
use self::writer::{Event, Queue, Writer};
use crate::bill::Prices;
use crate::ccr::{Hash, Principal};

/// The most principals that the totals in memory tell apart, and the most accounts for each of their arms.
/// They are metric labels.
const MAX_PRINCIPALS: usize = 200;
const MAX_ACCOUNTS: usize = 32;

/// How many `wring log` lists unless it is asked for more.
pub const LISTED_REQUESTS: usize = 50;

/// The default one keeps only its totals in memory. Dropping one writes what it still holds.
#[derive(Default)]
pub struct Ledger {
    shared: Arc<Shared>,
    _writer: Option<Writer>,
}

#[derive(Default)]
struct Shared {
    prices: Prices,
    is_replica: bool,
    /// Since this process started, by principal.
    totals: Mutex<BTreeMap<String, BTreeMap<Account, Spend>>>,
    retrievals: Mutex<BTreeMap<String, Retrievals>>,
    queue: Option<Arc<Queue>>,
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

impl Shared {
    fn add_to_totals(&self, principal: &str, account: &Account, spend: Spend) {
        with_own(&self.totals, principal, |own| {
            let has_room =
                own.contains_key(account) || own.keys().filter(|it| it.arm == account.arm).count() < MAX_ACCOUNTS;
            *own.entry(if has_room { account.clone() } else { account.without_model() }).or_default() += spend;
        });
    }
}

/// Changes a principal's part of some totals, or the part of all those past the limit.
fn with_own<T: Default>(totals: &Mutex<BTreeMap<String, T>>, principal: &str, change: impl FnOnce(&mut T)) {
    let mut totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
    let has_room = totals.len() < MAX_PRINCIPALS || totals.contains_key(principal);
    change(totals.entry(if has_room { principal } else { counts::OTHER }.to_owned()).or_default());
}
