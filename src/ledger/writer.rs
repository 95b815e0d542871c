//! The thread that writes the ledger, and the queue that feeds it.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::Database;
use super::event::Event;
use crate::ccr::store::today;

/// The least time between writes, in which events gather. It is about the most that `kill -9` loses.
const PAUSE: Duration = Duration::from_millis(25);
/// The wait after a first event, in which its reply leaves: the write might otherwise take that thread's core.
const HEAD_START: Duration = Duration::from_millis(1);
/// When this many events wait for a stuck disk, later ones are dropped.
const MAX_WAITING: usize = 100_000;

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    events: Vec<Event>,
    is_closed: bool,
}

/// Dropping it waits until what is queued has been written.
pub(super) struct Writer {
    queue: Arc<Queue>,
    thread: Option<JoinHandle<()>>,
}

impl Queue {
    pub fn push(&self, event: Event) {
        let mut state = self.lock();
        if state.events.len() < MAX_WAITING {
            state.events.push(event);
        }
        if state.events.len() == 1 {
            self.changed.notify_one();
        }
    }

    /// Has events that could not be written tried again, unless the queue is closed. Says whether they will be.
    fn put_back(&self, mut events: Vec<Event>) -> bool {
        let mut state = self.lock();
        if !state.is_closed {
            events.append(&mut state.events);
            events.truncate(MAX_WAITING);
            state.events = events;
        }
        !state.is_closed
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for events. `None` once the queue is closed and empty.
    fn take(&self) -> Option<Vec<Event>> {
        drop(self.changed.wait_while(self.lock(), |state| state.events.is_empty() && !state.is_closed));
        self.pause(HEAD_START);
        Some(std::mem::take(&mut self.lock().events)).filter(|events| !events.is_empty())
    }

    /// Ends early if the queue is closed.
    fn pause(&self, time: Duration) {
        drop(self.changed.wait_timeout_while(self.lock(), time, |state| !state.is_closed));
    }
}

impl Writer {
    pub fn start(directory: PathBuf) -> Option<Self> {
        let queue = Arc::new(Queue::default());
        let own = queue.clone();
        let thread = std::thread::Builder::new().name("wring-ledger".into()).spawn(move || run(&own, &directory));
        let thread = thread.inspect_err(|error| tracing::warn!("`wring stats` will get no counts: {error}")).ok()?;
        Some(Self { queue, thread: Some(thread) })
    }

    pub fn queue(&self) -> Arc<Queue> {
        self.queue.clone()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.queue.lock().is_closed = true;
        self.queue.changed.notify_one();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn run(queue: &Queue, directory: &std::path::Path) {
    // A short command opens the database while it does its own work, and so waits only for the commit.
    let mut database = Database::open_existing(directory).ok().flatten();
    let mut has_warned = false;
    while let Some(events) = queue.take() {
        let opened = database.take().filter(Database::is_in_place).map_or_else(|| Database::create(directory), Ok);
        match opened.and_then(|mut opened| opened.write(today(), &events).map(|()| opened)) {
            Ok(opened) => (database, has_warned) = (Some(opened), false),
            Err(error) => {
                let is_lost = !(is_locked(&error) && queue.put_back(events));
                let place = directory.display();
                if !is_lost {
                    tracing::debug!("{place} is locked, so its counts wait");
                } else if !std::mem::replace(&mut has_warned, true) {
                    tracing::warn!("cannot write to {place}, so `wring stats` misses requests: {error:#}");
                }
            }
        }
        queue.pause(PAUSE);
    }
}

/// Another process has been writing for longer than we wait.
fn is_locked(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
    code == Some(rusqlite::ErrorCode::DatabaseBusy)
}
