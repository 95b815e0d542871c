//! The counts behind `wring stats`: what was saved, what was retrieved, and what providers said of their caches.
//!
//! A [`Ledger`] adds them up in memory, and a thread appends them to the day's file (`files`), so no turn waits for
//! the disk. A [`Summary`] reads the files back. They hold numbers and the names of tools, engines and filters, and
//! never a text, a command or a principal.

mod counts;
mod files;
mod summary;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use self::counts::Counts;
pub use self::counts::Usage;
pub use self::files::{KEPT_DAYS, directory};
pub use self::summary::{Line, Summary};
use crate::ccr::Hash;
use crate::ccr::store::today;
use crate::record::Record;

/// How long counts gather before they are written. It is also the most that `kill -9` loses.
const GATHERING: Duration = Duration::from_millis(100);

/// The default one keeps nothing. Dropping one writes what it still holds.
#[derive(Default)]
pub struct Ledger {
    book: Option<Arc<Book>>,
    /// Wakes the writing thread, which a short command never starts. One wake-up that waits is enough.
    bell: OnceLock<SyncSender<()>>,
}

struct Book {
    directory: PathBuf,
    opened: Instant,
    pending: Mutex<Option<Counts>>,
    /// Held through a write, so that a process which is ending waits for one that has begun.
    writing: Mutex<()>,
    warning: Once,
}

impl Ledger {
    /// Touches no file until there is something to write.
    pub fn open(state_dir: &Path) -> Self {
        let (pending, writing) = Default::default();
        let book =
            Book { directory: directory(state_dir), opened: Instant::now(), pending, writing, warning: Once::new() };
        Self { book: Some(Arc::new(book)), bell: OnceLock::new() }
    }

    /// Starts the writing thread, for a process that stays.
    pub(crate) fn stay(&self) {
        if let Some(book) = &self.book {
            self.bell.get_or_init(|| start_writer(book.clone()));
        }
    }

    /// A request or a text was answered. The figures cover its whole history.
    pub(crate) fn request(&self, tokens: usize, saved: usize) {
        self.note(|counts| counts.request(tokens, saved));
    }

    /// Results that had not been met before, each with its tool.
    pub(crate) fn results<'a>(&self, new: impl Iterator<Item = (&'a str, &'a Record)>) {
        self.note(|counts| new.for_each(|(tool, record)| counts.result(tool, record)));
    }

    pub(crate) fn retrieval(&self, hash: Hash, tokens: usize) {
        self.note(|counts| counts.retrieval(hash, tokens));
    }

    /// What a provider said that one request used.
    pub fn usage(&self, provider: &str, usage: Usage) {
        self.note(|counts| counts.usage(provider, usage));
    }

    fn note(&self, add: impl FnOnce(&mut Counts)) {
        let Some(book) = &self.book else { return };
        add(book.pending.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_default());
        if book.opened.elapsed() > GATHERING {
            self.stay();
        }
        if let Some(bell) = self.bell.get() {
            let _ = bell.try_send(());
        }
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        if let Some(book) = &self.book {
            book.write();
        }
    }
}

fn start_writer(book: Arc<Book>) -> SyncSender<()> {
    let (bell, rings) = sync_channel(1);
    let write = move || {
        for () in rings {
            std::thread::sleep(GATHERING);
            book.write();
        }
    };
    // Without a thread, the counts are still written at the end.
    let _ = std::thread::Builder::new().name("wring-ledger".into()).spawn(write);
    bell
}

impl Book {
    fn write(&self) {
        let _writing = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(counts) = self.pending.lock().unwrap_or_else(PoisonError::into_inner).take() else { return };
        if let Err(error) = files::append(&self.directory, today(), &counts) {
            let place = self.directory.display();
            self.warning.call_once(|| tracing::warn!("cannot write to {place}, so `wring stats` will lag: {error}"));
        }
    }
}
