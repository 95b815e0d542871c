//! A stage's actors and their bounded channels.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_channel::{Receiver, Sender, bounded};
use futures_util::stream::{Select, select};

use super::message::{Message, Stopped};

/// What one worker reads: the channel that all share, and its own.
pub(super) type Mailbox = Select<Receiver<Box<Message>>, Receiver<Box<Message>>>;
type Channel = (Sender<Box<Message>>, Receiver<Box<Message>>);

pub(super) struct Workers {
    /// Whichever worker is idle takes the next message, so one slow block delays no other.
    shared: Channel,
    /// For messages that must meet in one worker's state. Each also says whether its actor could be started.
    own: Vec<(Channel, OnceLock<bool>)>,
    sent: AtomicUsize,
    spawn: Box<dyn Fn(Mailbox) -> bool + Send + Sync>,
}

impl Workers {
    /// `capacity` messages may wait for each worker. After that, senders wait.
    pub fn new(count: usize, capacity: usize, spawn: impl Fn(Mailbox) -> bool + Send + Sync + 'static) -> Self {
        let own = (0..count).map(|_| (bounded(capacity), OnceLock::new())).collect();
        Self { shared: bounded(count * capacity), own, sent: AtomicUsize::new(0), spawn: Box::new(spawn) }
    }

    pub fn start(&self) {
        (0..self.own.len()).for_each(|worker| _ = self.is_running(worker));
    }

    /// The channel of the worker that `key` selects, or else the shared one. Each message starts at most one actor, so a
    /// short command pays only for those that it uses.
    pub fn channel(&self, key: Option<usize>) -> Result<&Sender<Box<Message>>, Stopped> {
        let worker = key.unwrap_or_else(|| self.sent.fetch_add(1, Ordering::Relaxed)) % self.own.len();
        let (sender, _) = if key.is_some() { &self.own[worker].0 } else { &self.shared };
        self.is_running(worker).then_some(sender).ok_or(Stopped)
    }

    fn is_running(&self, worker: usize) -> bool {
        let ((_, own), is_running) = &self.own[worker];
        *is_running.get_or_init(|| (self.spawn)(select(self.shared.1.clone(), own.clone())))
    }
}
