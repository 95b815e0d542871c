//! What one request would have cost without us.
//!
//! The provider says what it billed for the shortened request. A token that we removed is worth what its part of that
//! request cost: a cache read if it was in the cached history, and otherwise what the other uncached tokens cost.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{Breakpoints, Entry, Purpose};
use crate::bill::{Price, RETRIEVAL_OUTPUT_TOKENS, Tokens, tokenizer_scale};

/// The messages count as not cached at all once the uncached tokens are this share of them.
const COLD: f64 = 0.9;

/// In tokens or in dollars. In dollars none is negative, so each can be a Prometheus counter.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Amounts<T> {
    pub paid: T,
    /// What shorter requests and a warmer cache took off the bill.
    pub avoided: T,
    /// These three are what we added to it.
    pub retrievals: T,
    pub keep_warm: T,
    /// From requests that cost more than without us, since we made the provider write its cache.
    pub cache_writes: T,
}

impl Amounts<Tokens> {
    pub fn at(&self, price: &Price) -> Amounts<f64> {
        let [paid, avoided, retrievals, keep_warm, cache_writes] =
            [self.paid, self.avoided, self.retrievals, self.keep_warm, self.cache_writes].map(|it| price.of(it));
        Amounts { paid, avoided, retrievals, keep_warm, cache_writes }
    }
}

impl Amounts<f64> {
    pub fn saved(&self) -> f64 {
        self.avoided - self.retrievals - self.keep_warm - self.cache_writes
    }

    /// What would have been paid without us.
    pub fn bill(&self) -> f64 {
        self.paid + self.saved()
    }
}

impl<T: AddAssign> AddAssign for Amounts<T> {
    fn add_assign(&mut self, other: Self) {
        self.paid += other.paid;
        self.avoided += other.avoided;
        self.retrievals += other.retrievals;
        self.keep_warm += other.keep_warm;
        self.cache_writes += other.cache_writes;
    }
}

/// For a request whose usage we never see: its history is cached, what it adds is written, and there is no output.
pub(super) fn estimate(entry: &Entry) -> Tokens {
    let (old, new) = (entry.changes.old.sent as f64, entry.changes.new.sent as f64);
    (Tokens::CACHE_READ * old + Tokens::CACHE_WRITE * new) * tokenizer_scale(&entry.changes.model)
}

pub(super) fn amounts(entry: &Entry, paid: Tokens, price: &Price) -> Amounts<Tokens> {
    if entry.purpose == Purpose::KeepWarm {
        return Amounts { paid, keep_warm: paid, ..Amounts::default() };
    }
    let changes = &entry.changes;
    // The messages cannot have taken more tokens than the whole request was billed.
    let scale = tokenizer_scale(&changes.model).min(paid.context() / changes.tokens_sent().max(1) as f64);
    let scaled = |tokens: usize| tokens as f64 * scale;
    let (old, new) = (scaled(changes.old.sent), scaled(changes.new.sent));
    let usual = with_the_clients_own_cache(entry, paid, old, new);

    // One more token in the history, and one more in what the request adds. In doubt, it is the cheap cached sort.
    let mix = |cached: f64| Tokens::CACHE_READ * cached + usual.one_uncached() * (1.0 - cached);
    let is_cold = usual.uncached() >= COLD * (old + new);
    let old_token = mix(if is_cold { 0.0 } else { (usual.cache_read / old.max(1.0)).min(1.0) });
    let new_token = mix(1.0 - (usual.uncached() / new.max(1.0)).min(1.0));

    let avoided = usual - paid + old_token * scaled(changes.old.saved) + new_token * scaled(changes.new.saved);
    let mut retrievals = old_token * scaled(changes.old.retrieved) + new_token * scaled(changes.new.retrieved);
    if changes.only_retrieves {
        // One request need not have been made at all: neither its cost nor what we saved on it counts.
        let history = usual.context() - new - scaled(changes.old.retrieved) + scaled(changes.old.saved);
        let token = if usual.cache_read > 0.0 { Tokens::CACHE_READ } else { old_token };
        retrievals += token * history + Tokens::OUTPUT * RETRIEVAL_OUTPUT_TOKENS;
    }
    match price.of(avoided) >= 0.0 {
        true => Amounts { paid, avoided, retrievals, ..Amounts::default() },
        false => Amounts { paid, cache_writes: avoided * -1.0, retrievals, ..Amounts::default() },
    }
}

/// How the same request would have been billed if we had done nothing to the cache. It has `old` tokens of history,
/// and adds `new` ones.
fn with_the_clients_own_cache(entry: &Entry, paid: Tokens, old: f64, new: f64) -> Tokens {
    let expiry = paid.one_uncached() - Tokens::CACHE_READ;
    if entry.breakpoints == Breakpoints::Added {
        Tokens::INPUT * paid.context() + Tokens::OUTPUT * paid.output
    } else if entry.was_kept_warm {
        // Other conversations might have kept the system prompt and the tools warm, so only the history counts.
        paid + expiry * paid.cache_read.min(old)
    } else if entry.changes.rewrote_warm_cache {
        paid - expiry * (paid.uncached() - new).clamp(0.0, old)
    } else {
        paid
    }
}
