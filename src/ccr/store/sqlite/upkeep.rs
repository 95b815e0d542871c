//! The work that must stay off a request's path: checkpointing the write-ahead log (WAL), and sweeping out what has expired.
//!
//! A process that stays does it on a thread. A short command does a little when it opens the store, and only when some
//! is due, so that the store stays bounded for people who never run a sidecar.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::file::{BUSY_TIMEOUT, StoreFile, begin_log, number};
use super::transaction::Transaction;
use crate::ccr::store::{Fault, ORIGINAL_DAYS, RECORD_DAYS, StoreError, today};

/// The first process to open the store reads the whole log, so this bounds the start of a command.
const LOG_BYTES_ON_OPENING: u64 = 1 << 20;
const LOG_BYTES_WHEN_QUIET: u64 = LOG_BYTES_ON_OPENING / 2;
/// Past this the log is checkpointed although requests keep coming, and one of them may wait for the disk.
const LOG_BYTES_WHEN_BUSY: u64 = 32 << 20;

const TICK: Duration = Duration::from_secs(1);
/// How long a command sweeps as a rule, and when it has to wait for the disk anyway.
const SHORT_SWEEP: Duration = Duration::from_micros(500);
const LONG_SWEEP: Duration = Duration::from_millis(20);
/// The thread rests between steps, or a request that waits to write might never get its turn.
const SWEEP_PAUSE: Duration = Duration::from_millis(10);
/// Upkeep can always be done later, and it holds up writers while it waits for readers.
const SHORT_TIMEOUT: Duration = Duration::from_millis(20);

/// Each table, the days that its rows last, and how many go in one step. No record may outlast an original that it
/// shows, so records go first.
const TABLES: [(&str, u32, u32); 2] = [("records", RECORD_DAYS, 64), ("originals", ORIGINAL_DAYS, 4)];

pub(super) fn on_opening(connection: &Connection, file: &StoreFile) {
    if file.is_writable {
        let log_bytes = file.log_bytes();
        let is_long = log_bytes > LOG_BYTES_ON_OPENING;
        best_effort(connection, || {
            sweep(connection, if is_long { LONG_SWEEP } else { SHORT_SWEEP }, Duration::ZERO)?;
            match log_bytes {
                0 => begin_log(connection),
                _ if is_long => checkpoint_wal(connection).map(drop),
                _ => Ok(()),
            }
        });
    }
}

/// Moves the log into the file that a connection has open, and leaves it empty.
pub(super) fn rescue_wal(connection: &Connection) {
    best_effort(connection, || number(connection, "PRAGMA wal_checkpoint(TRUNCATE)").map(drop));
}

/// Dropping it waits until the thread has ended, and so has closed its connection.
pub(super) struct Background {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Background {
    pub fn start(file: &StoreFile) -> Result<Self, StoreError> {
        let (connection, file) = (file.connect()?, file.clone());
        let (stop, stopped) = mpsc::channel();
        let thread = std::thread::Builder::new().name("wring-upkeep".into()).spawn(move || {
            let mut last_bytes = 0;
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if file.has_changed() {
                    continue;
                }
                let bytes = file.log_bytes();
                let limit = if bytes == last_bytes { LOG_BYTES_WHEN_QUIET } else { LOG_BYTES_WHEN_BUSY };
                best_effort(&connection, || sweep(&connection, TICK / 2, SWEEP_PAUSE));
                if bytes > limit {
                    best_effort(&connection, || checkpoint_wal(&connection).map(drop));
                }
                last_bytes = file.log_bytes();
            }
        })?;
        Ok(Self { stop, thread: Some(thread) })
    }
}

/// A lasting fault also fails the next commit, which reports it.
fn best_effort(connection: &Connection, work: impl FnOnce() -> rusqlite::Result<()>) {
    let outcome = connection.busy_timeout(SHORT_TIMEOUT).and_then(|()| work());
    if let Err(error) = outcome.and(connection.busy_timeout(BUSY_TIMEOUT)) {
        tracing::debug!("the store's upkeep is put off: {error}");
    }
}

/// Removes expired rows in small transactions, and gives their pages back.
fn sweep(connection: &Connection, time: Duration, pause: Duration) -> rusqlite::Result<()> {
    let started = Instant::now();
    for (table, days, step) in TABLES {
        let expired = format!("SELECT rowid FROM {table} WHERE shown_on < {}", today().saturating_sub(days));
        while connection.prepare(&expired)?.exists([])? {
            let transaction = Transaction::writing(connection)?;
            transaction.execute(&format!("DELETE FROM {table} WHERE rowid IN ({expired} LIMIT {step})"), [])?;
            transaction.pragma_query(None, "incremental_vacuum", |_| Ok(()))?;
            transaction.commit()?;
            if started.elapsed() > time {
                return Ok(());
            }
            std::thread::sleep(pause);
        }
    }
    Ok(())
}

/// Moves the log into the file and empties it. Gives whether other processes let that finish.
fn checkpoint_wal(connection: &Connection) -> rusqlite::Result<bool> {
    // The first two hold up nobody, and leave little for the last, during which writers wait.
    let mut is_blocked = false;
    for mode in ["PASSIVE", "PASSIVE", "TRUNCATE"] {
        is_blocked = number(connection, &format!("PRAGMA wal_checkpoint({mode})"))? != 0;
    }
    begin_log(connection)?;
    Ok(!is_blocked)
}

/// Leaves no trace of deleted rows. Zeroing them would miss the copies that SQLite left behind when it moved them
/// between pages, and those in the log.
pub(super) fn vacuum(connection: &Connection) -> Result<(), StoreError> {
    connection.execute_batch("VACUUM")?;
    let started = Instant::now();
    // SQLite does not wait for a checkpoint that another process has begun.
    while !checkpoint_wal(connection)? {
        if started.elapsed() > BUSY_TIMEOUT {
            return Err(Fault::Unwritable.because("another process keeps reading it"));
        }
        std::thread::sleep(SHORT_TIMEOUT);
    }
    Ok(())
}
