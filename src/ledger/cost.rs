//! What one request would have cost without us.
//!
//! The provider says what it billed for the shortened request. A token that we removed is worth what its part of that
//! request cost: a cache read if it was in the cached history, and otherwise what the other uncached tokens cost.

use super::{Amounts, Changes, Purpose};
use crate::bill::{Price, RETRIEVAL_OUTPUT_TOKENS, Tokens, tokenizer_scale};

/// The messages count as not cached at all once the uncached tokens are this share of them.
const COLD: f64 = 0.9;

/// Who told Anthropic what to cache.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Breakpoints {
    /// The client did, or the provider needs none.
    #[default]
    Own,
    Missing,
    Added,
}

/// All that we did to a request.
pub(super) struct Treatment<'a> {
    pub changes: &'a Changes,
    pub purpose: Purpose,
    pub breakpoints: Breakpoints,
    pub was_kept_warm: bool,
}

/// For a request whose usage we never see: its history is cached, what it adds is written, and there is no output.
pub(super) fn estimate(changes: &Changes) -> Tokens {
    let (old, new) = (changes.old.sent as f64, changes.new.sent as f64);
    (Tokens::CACHE_READ * old + Tokens::CACHE_WRITE * new) * tokenizer_scale(&changes.model)
}

pub(super) fn amounts(treatment: &Treatment<'_>, paid: Tokens, price: &Price) -> Amounts<Tokens> {
    if treatment.purpose == Purpose::KeepWarm {
        return Amounts { paid, keep_warm: paid, ..Amounts::default() };
    }
    let changes = treatment.changes;
    // The messages cannot have taken more tokens than the whole request was billed.
    let scale = tokenizer_scale(&changes.model).min(paid.context() / changes.tokens_sent().max(1) as f64);
    let scaled = |tokens: usize| tokens as f64 * scale;
    let (old, new) = (scaled(changes.old.sent), scaled(changes.new.sent));
    let usual = with_the_clients_own_cache(treatment, paid, old, new);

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
fn with_the_clients_own_cache(treatment: &Treatment<'_>, paid: Tokens, old: f64, new: f64) -> Tokens {
    let expiry = paid.one_uncached() - Tokens::CACHE_READ;
    if treatment.breakpoints == Breakpoints::Added {
        Tokens::INPUT * paid.context() + Tokens::OUTPUT * paid.output
    } else if treatment.was_kept_warm {
        // Other conversations might have kept the system prompt and the tools warm, so only the history counts.
        paid + expiry * paid.cache_read.min(old)
    } else if treatment.changes.rewrote_warm_cache {
        paid - expiry * (paid.uncached() - new).clamp(0.0, old)
    } else {
        paid
    }
}
