//! How the rest of the program calls the CCR actor.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use bytestring::ByteString;
use tokio::sync::{mpsc, oneshot};

use super::keeper::{Call, Desk, Keeper, Shared};
use super::store::{Batch, Fault, ROW_BYTES, Race, Usage};
use super::{Hash, Key, Principal, RecordCache, Row, Store, StoreError};
use crate::{actor, telemetry};

/// No process answers from memory without having asked the store about deletions within this time, unless it cannot
/// reach the store. So whoever deletes has only to wait this long.
pub const LEASE: Duration = Duration::from_millis(750);
/// Asking well within the lease keeps it off the path of requests, and empties an idle process too.
const LOOK_EVERY: Duration = Duration::from_millis(250);
/// How many calls may wait for the store before their callers must.
const CAPACITY: usize = 256;

/// The most work that a caller does on its own thread.
const QUICK_BYTES: usize = 1 << 20;

/// A handle on the actor.
#[derive(Clone)]
pub struct Ccr {
    calls: Arc<OnceLock<mpsc::Sender<Call>>>,
    keeper: Arc<Mutex<Keeper>>,
    shared: Arc<Shared>,
}

impl Ccr {
    /// `records` is emptied whenever something may have left the store.
    pub fn start(store: Box<dyn Store>, records: Arc<dyn RecordCache>) -> Self {
        let keeper = Keeper::new(store, records);
        let shared = keeper.shared.clone();
        Self { calls: Arc::default(), keeper: Arc::new(Mutex::new(keeper)), shared }
    }

    /// The actor's channel. Its threads start with the first call that needs them, which a short command never makes.
    fn calls(&self) -> &mpsc::Sender<Call> {
        self.calls.get_or_init(|| {
            let calls = actor::spawn("store", CAPACITY, Desk(self.keeper.clone()), std::convert::identity);
            let weak = calls.downgrade();
            if let Err(error) = std::thread::Builder::new().name("wring-watch".into()).spawn(move || watch(&weak)) {
                tracing::error!("cannot start a thread to watch the store: {error}");
            }
            calls
        })
    }

    /// Starts following the store now, for a process that stays.
    pub(crate) fn stay(&self) {
        self.calls();
    }

    /// Makes memory safe to answer from, and gives the [`epoch`](Self::epoch).
    pub async fn catch_up(&self) -> u64 {
        if self.shared.since_last_look() >= LEASE {
            self.look().await;
        }
        self.epoch()
    }

    /// It changes when memory is emptied.
    pub fn epoch(&self) -> u64 {
        self.shared.epoch.load(Ordering::SeqCst)
    }

    /// What is wrong with the store, if anything.
    pub async fn trouble(&self) -> Option<StoreError> {
        self.look().await;
        self.shared.health.trouble()
    }

    /// An original, byte for byte. `None` when this principal has none with that hash.
    pub async fn original(&self, principal: &Principal, hash: Hash) -> Result<Option<ByteString>, StoreError> {
        self.catch_up().await;
        let key = (principal.clone(), hash);
        if let Some(text) = self.shared.memory.get(&key) {
            telemetry::store_lookup(Some("memory"));
            return Ok(Some(text));
        }
        self.call("read", move |keeper| keeper.original(&key.0, hash)).await
    }

    /// The row under each key, and where that is an alias, the row that it names.
    pub async fn rows(&self, keys: Vec<Key>) -> Result<foldhash::HashMap<Key, Row>, StoreError> {
        match self.at_once(keys.len() * ROW_BYTES, |keeper| keeper.rows(keys.clone()).ok()) {
            Some(rows) => Ok(rows),
            None => self.call("read", move |keeper| keeper.rows(keys)).await,
        }
    }

    /// Once this has given [`Race::Won`], the batch outlives the process. A failure has been logged.
    pub async fn commit(&self, batch: Batch) -> Result<Race, StoreError> {
        let win =
            |keeper: &mut Keeper| (keeper.store.commit(&batch).ok()? == Race::Won).then(|| keeper.remember_all(&batch));
        match self.at_once(batch.bytes(), win) {
            Some(()) => Ok(Race::Won),
            None => self.call("write", move |keeper| keeper.commit(batch)).await,
        }
    }

    pub async fn usage(&self) -> Result<Usage, StoreError> {
        self.call("read", |keeper| keeper.store.usage()).await
    }

    /// Waking the actor and being woken again take longer than a small turn's work on a local store. So when the actor
    /// is idle, that work is tried here. Whatever would wait or fail is left to the actor, which reports it.
    fn at_once<T>(&self, bytes: usize, work: impl FnOnce(&mut Keeper) -> Option<T>) -> Option<T> {
        let is_idle = match self.calls.get() {
            Some(calls) => calls.capacity() == CAPACITY,
            // A process that outlasts its first lease needs the threads, which also see to the store's upkeep.
            None => self.shared.since_last_look() < LEASE,
        };
        let may_try = is_idle && bytes <= QUICK_BYTES && self.shared.health.reachable().is_ok();
        let mut keeper = may_try.then(|| self.keeper.try_lock().ok())??;
        let done = keeper.store.hurry(true).then(|| work(&mut keeper))?;
        keeper.store.hurry(false);
        done
    }

    async fn look(&self) {
        let _ = self.ask(Keeper::look).await;
    }

    async fn call<T: Send + 'static>(
        &self,
        operation: &'static str,
        work: impl FnOnce(&mut Keeper) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        self.ask(|keeper| keeper.watched(work)).await.inspect_err(|_| telemetry::store_error(operation))
    }

    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Keeper) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        self.shared.health.reachable()?;
        let (reply, answer) = oneshot::channel();
        // The store may have gone while this call waited its turn.
        let call = |keeper: &mut Keeper| _ = reply.send(keeper.shared.health.reachable().and_then(|()| work(keeper)));
        // If the actor has stopped, the reply is dropped with the call, and that is reported below.
        let _ = self.calls().send(Box::new(call)).await;
        answer.await.unwrap_or_else(|_| Err(Fault::Unreachable.because("the store's thread is not running")))
    }
}

/// Has the actor look at the store until the last handle is dropped. While the store is unreachable, only this tries it.
fn watch(calls: &mpsc::WeakSender<Call>) {
    loop {
        std::thread::sleep(LOOK_EVERY);
        let Some(calls) = calls.upgrade() else { return };
        let (done, finished) = oneshot::channel();
        let _ = calls.blocking_send(Box::new(|keeper| _ = done.send(keeper.look())));
        if finished.blocking_recv().is_err() {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Compressor;

    #[tokio::test]
    async fn a_process_that_outlasts_a_lease_gets_the_threads_unasked() {
        let Compressor { ccr, .. } = Compressor::in_memory(Default::default(), Default::default()).unwrap();
        assert!(ccr.calls.get().is_none());
        tokio::time::sleep(LEASE).await;
        ccr.commit(Batch::default()).await.unwrap();
        assert!(ccr.calls.get().is_some());
    }
}
