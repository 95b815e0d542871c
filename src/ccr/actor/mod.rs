//! The CCR actor. It owns the store, and the dashmap of the newest originals.
//!
//! It takes all the messages that wait, and serves each kind with one call to the store: evictions (`evict`), then
//! lookups (`lookup`), then commits (`commit`). So the slower the store, the more callers share each call.

mod backlog;
mod commit;
mod evict;
mod health;
mod lookup;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use actix::{Actor, AsyncContext, Context, StreamHandler};
use bytestring::ByteString;

use self::backlog::Backlog;
use self::commit::Commits;
use self::evict::POLL_EVERY;
use self::health::Health;
use super::message::{Message, Status};
use super::store::{Fault, Generation};
use super::{Fifo, Hash, Principal, Records, Store, StoreError};

const MEMORY_ENTRIES: usize = 5_000;
const MEMORY_BYTES: usize = 64 << 20;

pub(super) struct CcrActor {
    /// `None` while another thread tries to reach it again.
    store: Option<Box<dyn Store>>,
    store_name: String,
    originals: Fifo<(Principal, Hash), ByteString>,
    records: Arc<dyn Records>,
    status: Arc<Status>,
    health: Health,
    /// The store's generation when it was last asked, and when it is to be asked again.
    generation: Option<Generation>,
    next_poll: Instant,
    commits: Commits,
    backlog: Backlog,
}

impl Actor for CcrActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.supervised(|actor| _ = actor.follow_generation());
        Self::tick_later(context);
    }
}

impl StreamHandler<Vec<Message>> for CcrActor {
    fn handle(&mut self, messages: Vec<Message>, context: &mut Context<Self>) {
        self.supervised(|actor| actor.serve(messages, context));
    }
}

impl CcrActor {
    pub fn new(store: Box<dyn Store>, records: Arc<dyn Records>, status: Arc<Status>) -> Self {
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

    fn serve(&mut self, messages: Vec<Message>, context: &mut Context<Self>) {
        let (mut evictions, mut rows, mut originals, mut usages) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for message in messages {
            match message {
                Message::Evict(reply) => evictions.push(reply),
                Message::FindRows(lookup) => rows.push(lookup),
                Message::FindOriginal(lookup) => originals.push(lookup),
                Message::Usage(reply) => usages.push(reply),
                Message::Commit(commit) => self.commits.push(commit),
            }
        }
        // The timer does not fire while messages keep coming.
        let is_due = Instant::now() >= self.next_poll || !self.status.has_lease();
        if (is_due || !evictions.is_empty()) && self.health.reachable().is_ok() {
            self.poll_store();
        }
        evictions.into_iter().for_each(|reply| _ = reply.send(self.health.check()));
        self.find_originals(originals);
        self.find_rows(rows);
        self.commit_queued(context);
        if !usages.is_empty() {
            let usage = self.call(|store| store.usage());
            usages.into_iter().for_each(|reply| _ = reply.send(usage.clone()));
        }
    }

    /// Each pause starts when the last tick has ended. At a fixed rate, a slow store would leave no time for messages.
    fn tick_later(context: &mut Context<Self>) {
        context.run_later(POLL_EVERY, |actor, context| {
            actor.supervised(|actor| actor.tick(context));
            Self::tick_later(context);
        });
    }

    fn tick(&mut self, context: &mut Context<Self>) {
        if self.health.reachable().is_err() {
            return self.reconnect(context);
        }
        self.poll_store();
        self.check_lock(context);
        self.retry_backlog(context);
    }

    /// Calls the store for a caller. An unreachable one is not called, since each call would wait for a timeout.
    fn call<T>(&mut self, work: impl FnOnce(&mut dyn Store) -> Result<T, StoreError>) -> Result<T, StoreError> {
        self.health.reachable()?;
        self.try_store(work)
    }

    fn try_store<T>(&mut self, work: impl FnOnce(&mut dyn Store) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let Some(store) = &mut self.store else { return Err(Fault::Unreachable.because("it is being reached again")) };
        work(store.as_mut()).map_err(|error| self.failed(error))
    }

    /// Takes note of a failure, and gives it with the store's name.
    fn failed(&mut self, error: StoreError) -> StoreError {
        let error = error.at(&self.store_name);
        self.health.failed(&error);
        error
    }

    fn remember(&self, principal: &Principal, hash: Hash, text: &ByteString) {
        self.originals.insert((principal.clone(), hash), text.clone(), text.len());
    }

    /// Runs a handler, and restarts the actor if it panics: the callers that it was serving get an error, and it goes on
    /// with the same channel and empty memory once the store answers. Actix's `Supervisor` does not catch panics.
    fn supervised(&mut self, handler: impl FnOnce(&mut Self)) {
        self.status.is_busy.store(true, Ordering::SeqCst);
        if catch_unwind(AssertUnwindSafe(|| handler(self))).is_err() {
            self.commits = Commits::default();
            self.evict_all();
            self.failed(Fault::Unreachable.because("its actor panicked, and is restarted"));
        }
        self.status.is_busy.store(false, Ordering::SeqCst);
    }
}
