//! What a ledger and its entries share: the prices, the totals in memory, and the queue to the writer.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::metrics::Retrievals;
use super::names::OTHER;
use super::writer::Queue;
use super::{Account, Spend};
use crate::bill::Prices;

/// The most principals that the totals in memory tell apart, and the most accounts for each of their arms.
/// They are metric labels.
const MAX_PRINCIPALS: usize = 200;
const MAX_ACCOUNTS: usize = 32;

#[derive(Default)]
pub(super) struct Shared {
    pub prices: Prices,
    pub is_replica: bool,
    /// Since this process started, by principal.
    pub totals: Mutex<BTreeMap<String, BTreeMap<Account, Spend>>>,
    pub retrievals: Mutex<BTreeMap<String, Retrievals>>,
    pub queue: Option<Arc<Queue>>,
}

impl Shared {
    pub fn add_to_totals(&self, principal: &str, account: &Account, spend: Spend) {
        with_own(&self.totals, principal, |own| {
            let has_room =
                own.contains_key(account) || own.keys().filter(|it| it.arm == account.arm).count() < MAX_ACCOUNTS;
            *own.entry(if has_room { account.clone() } else { account.without_model() }).or_default() += spend;
        });
    }
}

/// Changes a principal's part of some totals, or the part of all those past the limit.
pub(super) fn with_own<T: Default>(totals: &Mutex<BTreeMap<String, T>>, principal: &str, change: impl FnOnce(&mut T)) {
    let mut totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
    let has_room = totals.len() < MAX_PRINCIPALS || totals.contains_key(principal);
    change(totals.entry(if has_room { principal } else { OTHER }.to_owned()).or_default());
}
