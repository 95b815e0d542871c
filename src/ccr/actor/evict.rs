//! Keeping memory true to the store: what another process has deleted, or the store has lost, must not be served.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::time::Instant;

use actix::{ActorFutureExt, AsyncContext, Context, WrapFuture};
use bytestring::ByteString;

use super::state::{CcrActor, POLL_EVERY};
use crate::ccr::restore::restore;
use crate::ccr::store::Fault;
use crate::ccr::{CachedRow, Hash, Principal, StoreError};

type Originals = Vec<((Principal, Hash), ByteString)>;

impl CcrActor {
    /// Catches up with deletions, and finds out whether a fault has begun or ended.
    pub(super) fn poll_store(&mut self) {
        if self.follow_generation().is_ok() && self.health.start_probe() && self.try_store(|it| it.probe()).is_ok() {
            self.health.probe_passed();
        }
        self.next_poll = Instant::now() + POLL_EVERY;
    }

    /// Empties memory if the store's generation has changed. A store that has only lost writes is given them again.
    pub(super) fn follow_generation(&mut self) -> Result<(), StoreError> {
        let asked_at = Instant::now();
        let now = self.try_store(|store| store.generation())?;
        if let Some(before) = self.generation.replace(now.clone()).filter(|before| *before != now) {
            let (originals, records) = self.evict_all();
            self.health.probe_soon();
            if now.run != before.run && now.deletions <= before.deletions {
                if now.id != before.id {
                    tracing::error!("the store {} came back empty: turn on its appendonly", self.store_name);
                }
                originals.iter().for_each(|((principal, hash), text)| self.remember(principal, *hash, text));
                self.try_store(|store| restore(store, &originals, records))?;
            }
        }
        self.status.renew_lease(asked_at);
        Ok(())
    }

    /// Empties memory, and gives what it held.
    pub(super) fn evict_all(&mut self) -> (Originals, Vec<CachedRow>) {
        // The count goes up first: a request that fills a cache after it was emptied then sees that it must not.
        self.status.epoch.fetch_add(1, Ordering::SeqCst);
        let originals = self.originals.drain();
        let rows = self.records.drain(&originals.iter().map(|((_, hash), _)| *hash).collect());
        (originals, rows)
    }

    /// Tries an unreachable store. That can take seconds, so it is done on another thread, while the actor serves what
    /// is in memory and refuses the rest at once.
    pub(super) fn reconnect(&mut self, context: &mut Context<Self>) {
        let Some(mut store) = self.store.take() else { return };
        let attempt = tokio::task::spawn_blocking(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| store.generation()));
            (store, outcome.unwrap_or_else(|_| Err(Fault::Unreachable.because("it panicked"))))
        });
        context.spawn(attempt.into_actor(self).map(|attempt, actor, _| {
            let Ok((store, outcome)) = attempt else { return };
            actor.store = Some(store);
            actor.supervised(|actor| match outcome {
                Ok(_) => actor.poll_store(),
                Err(error) => _ = actor.failed(error),
            });
        }));
    }
}
