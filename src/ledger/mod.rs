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
#[cfg(test)]
mod tests;
mod words;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use self::bills::{Bill, Bills};
pub use self::changes::{Changes, Size, ToolResult};
pub use self::conversation::{Arm, Assignment, Calls, ConversationId};
pub use self::cost::Amounts;
pub use self::counts::{Account, Spend};
pub use self::db::{Database, KEPT_DAYS, Logged, TRAIL_DAYS};
pub use self::entry::{Breakpoints, Entry, Purpose};
pub use self::id::RequestId;
pub use self::metrics::prometheus;
pub use self::summary::{Line, Summary};
use self::writer::{Event, Queue, Writer};
use crate::bill::Prices;
use crate::ccr::{Hash, Principal};

/// The most principals that the totals in memory tell apart, and the most accounts for each. They are metric labels.
const MAX_PRINCIPALS: usize = 200;
const MAX_ACCOUNTS: usize = 32;

/// The default one keeps only its totals in memory. Dropping one writes what it still holds.
#[derive(Default)]
pub struct Ledger {
    shared: Arc<Shared>,
    _writer: Option<Writer>,
}

#[derive(Default)]
struct Shared {
    prices: Prices,
    /// Since this process started, by principal.
    totals: Mutex<BTreeMap<String, BTreeMap<Account, Spend>>>,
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
        let writer = state_dir.and_then(|state_dir| Writer::start(directory(state_dir)));
        let shared = Shared { prices, totals: Mutex::default(), queue: writer.as_ref().map(Writer::queue) };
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
        self.shared.queue.iter().for_each(|queue| queue.push(Event::Retrieval(principal.clone(), hash, tokens)));
    }

    pub(crate) fn failed_retrieval(&self, principal: &Principal) {
        let spend = Spend { failed_retrievals: 1, ..Spend::default() };
        self.shared.add_to_totals(principal, &Account::default(), spend);
        self.shared.queue.iter().for_each(|queue| queue.push(Event::Counts(principal.clone(), Box::new(spend))));
        crate::telemetry::failed_retrieval();
    }

    /// What this process has counted, for one principal or for all, each with its principal.
    pub fn totals(&self, principal: Option<&Principal>) -> Vec<(String, Account, Spend)> {
        let totals = self.shared.totals.lock().unwrap_or_else(PoisonError::into_inner);
        let chosen = totals.iter().filter(|(name, _)| principal.is_none_or(|principal| **principal == ***name));
        chosen
            .flat_map(|(name, own)| own.iter().map(|(account, spend)| (name.clone(), account.clone(), *spend)))
            .collect()
    }
}

impl Shared {
    fn add_to_totals(&self, principal: &str, account: &Account, spend: Spend) {
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        let has_room = totals.len() < MAX_PRINCIPALS || totals.contains_key(principal);
        let own = totals.entry(if has_room { principal } else { counts::OTHER }.to_owned()).or_default();
        let has_room = own.len() < MAX_ACCOUNTS || own.contains_key(account);
        *own.entry(if has_room { account.clone() } else { account.without_model() }).or_default() += spend;
    }
}
