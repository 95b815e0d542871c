//! How the rest of the program calls the CCR actor: each method sends one message, and waits for its reply.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytestring::ByteString;
use foldhash::HashMap;
use futures_util::StreamExt;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;

use super::actor::CcrActor;
use super::message::{Commit, FindOriginal, FindRows, Message, Reply, Status, Wait};
use super::store::{Batch, Fault, Race, Usage};
use super::{Hash, Key, Principal, Records, Store, StoreError};
use crate::telemetry;

/// How many messages may wait for the actor before their senders must. It takes all that wait at once.
const CAPACITY: usize = 256;

/// A handle on the actor, which stops when the last one is dropped.
#[derive(Clone)]
pub struct Ccr {
    channel: mpsc::Sender<Message>,
    status: Arc<Status>,
}

impl Ccr {
    /// `records` is emptied whenever something may have left the store.
    pub fn start(store: Box<dyn Store>, records: Arc<dyn Records>) -> Self {
        let status = Arc::new(Status::new());
        let actor = CcrActor::new(store, records, status.clone());
        let (channel, messages) = mpsc::channel(CAPACITY);
        // If its thread cannot start, the channel closes, and every call fails.
        crate::actor::spawn("store", actor, ReceiverStream::new(messages).ready_chunks(CAPACITY));
        Self { channel, status }
    }

    /// Says, until the value is dropped, that one more turn may commit soon. Commits wait a little for a crowd of those.
    pub fn expect_commit(&self) -> impl Sized {
        struct Expected<'a>(&'a Status);
        impl Drop for Expected<'_> {
            fn drop(&mut self) {
                self.0.turns.fetch_sub(1, Ordering::Relaxed);
            }
        }
        self.status.turns.fetch_add(1, Ordering::Relaxed);
        Expected(&self.status)
    }

    /// Makes the cache of records safe to answer from, and gives the [`epoch`](Self::epoch).
    pub async fn catch_up(&self) -> u64 {
        // The actor renews the lease by itself. If it is busy and has not, the store is stuck and as good as unreachable.
        if !self.status.has_lease() && !self.status.is_busy.load(Ordering::SeqCst) {
            let _ = self.ask(Message::Evict).await;
        }
        self.epoch()
    }

    /// It changes when memory is emptied.
    pub fn epoch(&self) -> u64 {
        self.status.epoch.load(Ordering::SeqCst)
    }

    /// What is wrong with the store, if anything.
    pub async fn trouble(&self) -> Option<StoreError> {
        self.ask(Message::Evict).await.err()
    }

    /// An original, byte for byte. `None` when this principal has none with that hash.
    pub async fn original(&self, principal: &Principal, hash: Hash) -> Result<Option<ByteString>, StoreError> {
        let key = (principal.clone(), hash);
        counted("read", self.ask(|reply| Message::FindOriginal(FindOriginal { key, reply })).await)
    }

    /// The row under each key, and where that is an alias, the row that it names.
    pub async fn rows(&self, keys: Vec<Key>) -> Result<HashMap<Key, Vec<u8>>, StoreError> {
        counted("read", self.ask(|reply| Message::FindRows(FindRows { keys, reply })).await)
    }

    /// Once this has given [`Race::Won`], the batch outlives the process. A lasting failure has been logged.
    pub async fn commit(&self, batch: Batch) -> Result<Race, StoreError> {
        let wait = if batch.has_text() { Wait::Long } else { Wait::Short };
        self.commit_with(batch, wait).await
    }

    /// The same, for a caller that would rather fail than wait for another process's lock.
    pub(crate) async fn commit_quickly(&self, batch: Batch) -> Result<Race, StoreError> {
        self.commit_with(batch, Wait::Short).await
    }

    /// Tries once. After a failure the actor keeps the batch's [`extras`](Batch::extras), and writes them when it can.
    pub(crate) async fn commit_eventually(&self, batch: Batch) -> Result<Race, StoreError> {
        self.commit_with(batch, Wait::InBackground).await
    }

    async fn commit_with(&self, batch: Batch, wait: Wait) -> Result<Race, StoreError> {
        counted("write", self.ask(|reply| Message::Commit(Commit { batch, wait, reply })).await)
    }

    pub async fn usage(&self) -> Result<Usage, StoreError> {
        counted("read", self.ask(Message::Usage).await)
    }

    async fn ask<T>(&self, message: impl FnOnce(Reply<T>) -> Message) -> Result<T, StoreError> {
        let (reply, answer) = oneshot::channel();
        // A message that cannot be sent is dropped, and with it the reply.
        let _ = self.channel.send(message(reply)).await;
        answer.await.unwrap_or_else(|_| Err(Fault::Unreachable.because("the store's actor stopped before it answered")))
    }
}

fn counted<T>(operation: &'static str, outcome: Result<T, StoreError>) -> Result<T, StoreError> {
    outcome.inspect_err(|_| telemetry::store_error(operation))
}
