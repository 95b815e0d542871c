//! The CCR actor. It owns the store, and the dashmap of the newest originals.
//!
//! It takes all the messages that wait, and serves each kind with one call to the store: evictions (`evict`), then
//! lookups (`lookup`), then commits (`commit`). So the slower the store, the more callers share each call.

mod backlog;
mod commit;
mod evict;
mod health;
mod lookup;
mod state;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::time::Instant;

use actix::{Actor, AsyncContext, Context, StreamHandler};

pub(super) use self::state::CcrActor;
use self::state::{Commits, POLL_EVERY};
use super::message::Message;
use super::store::Fault;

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
    fn serve(&mut self, messages: Vec<Message>, context: &mut Context<Self>) {
        let (mut evictions, mut rows, mut originals, mut usages) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for message in messages {
            match message {
                Message::Evict(reply) => evictions.push(reply),
                Message::FindRows(lookup) => rows.push(lookup),
                Message::FindOriginal(lookup) => originals.push(lookup),
                Message::Usage(reply) => usages.push(reply),
                Message::Commit(commit) => self.commits.queue.push(commit),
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
