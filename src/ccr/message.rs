//! What the CCR actor is sent, and what it publishes.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use bytestring::ByteString;
use foldhash::HashMap;
use tokio::sync::oneshot;

use super::Key;
use super::marker::Hash;
use super::principal::Principal;
use super::store::{Batch, Race, StoreError, Usage};

/// While a process can reach the store, it does not answer from memory without having asked the store about deletions
/// within this time. So whoever deletes has only to wait this long.
pub const LEASE: Duration = Duration::from_millis(750);

pub(super) type Reply<T> = oneshot::Sender<Result<T, StoreError>>;

pub(super) enum Message {
    Commit(Commit),
    FindRows(FindRows),
    FindOriginal(FindOriginal),
    /// Drop from memory whatever has left the store. The reply is what is wrong with the store, if anything.
    Evict(Reply<()>),
    Usage(Reply<Usage>),
}

pub(super) struct Commit {
    pub batch: Batch,
    pub wait: Wait,
    pub reply: Reply<Race>,
}

/// What becomes of a commit that the store does not take at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wait {
    /// It waits for another process's lock, for seconds.
    Long,
    /// It waits for a lock, but no longer than another process's own commit takes.
    Short,
    /// Its caller is told at once, and its [`extras`](Batch::extras) are written when the store takes them.
    InBackground,
}

pub(super) struct FindRows {
    pub keys: Vec<Key>,
    pub reply: Reply<HashMap<Key, Vec<u8>>>,
}

pub(super) struct FindOriginal {
    pub key: (Principal, Hash),
    pub reply: Reply<Option<ByteString>>,
}

/// What the actor and its callers share. With it, a turn that has nothing new sends no message at all.
pub(super) struct Status {
    /// How many times memory has been emptied.
    pub epoch: AtomicU64,
    /// The actor is at work, and may be waiting for the store.
    pub is_busy: AtomicBool,
    /// How many turns are being decided, and so may commit soon. Callers write this, and the actor all the rest.
    pub turns: AtomicUsize,
    /// Memory holds nothing that was deleted before this.
    lease_start: Mutex<Instant>,
}

impl Status {
    pub fn new() -> Self {
        Self {
            epoch: AtomicU64::new(0),
            is_busy: AtomicBool::new(false),
            turns: AtomicUsize::new(0),
            lease_start: Mutex::new(Instant::now()),
        }
    }

    pub fn has_lease(&self) -> bool {
        self.lease_start.lock().unwrap_or_else(PoisonError::into_inner).elapsed() < LEASE
    }

    pub fn renew_lease(&self, from: Instant) {
        *self.lease_start.lock().unwrap_or_else(PoisonError::into_inner) = from;
    }
}
