//! The ledger on disk: one SQLite file, which every process with the same state directory shares.
//!
//! `totals` has the sums for each day and principal, and `conversations` those for each day of a conversation.
//! `requests` is the trail, and `cuts` leads from a marker's hash to the request and the engine that made it.
//! Rows hold JSON, so a new count needs no new schema.

mod conversations;
mod forget;
mod migrate;
mod totals;
mod trail;

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, TransactionBehavior};

use self::conversations::Activities;
pub(super) use self::conversations::Activity;
use self::totals::Sums;
pub use self::trail::{Logged, Selection, TRAIL_DAYS};
use super::writer::Event;

pub const KEPT_DAYS: u32 = 366;
const FILE: &str = "ledger.db";
/// What makes each format from the one before. A step only adds, since an older sidecar may have the file open.
const STEPS: [&str; 2] = [
    "
    CREATE TABLE totals (
        day INTEGER, principal TEXT, sort TEXT, name TEXT, counts TEXT NOT NULL,
        PRIMARY KEY (day, principal, sort, name)) WITHOUT ROWID;
    CREATE TABLE requests (id INTEGER PRIMARY KEY, principal TEXT NOT NULL, entry TEXT NOT NULL);
    CREATE TABLE cuts (
        tag TEXT PRIMARY KEY, day INTEGER NOT NULL, principal TEXT NOT NULL, request INTEGER, cause TEXT NOT NULL,
        retrievals INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
    CREATE TABLE imported (digest TEXT PRIMARY KEY) WITHOUT ROWID;",
    "CREATE TABLE conversations (
        id TEXT NOT NULL, principal TEXT NOT NULL, day INTEGER NOT NULL, account TEXT NOT NULL, sums TEXT NOT NULL,
        UNIQUE (id, principal, day, account));
    CREATE INDEX conversations_by_day ON conversations (day);",
];
const FORMAT: u32 = STEPS.len() as u32;
/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// A process that opens the file alone reads the whole write-ahead log, so that is kept short.
const MAX_LOG_BYTES: u64 = 512 << 10;

pub struct Database {
    connection: Connection,
    directory: PathBuf,
    inode: u64,
}

impl Database {
    /// `None` if nothing has been counted in this [directory](super::directory).
    pub fn open_existing(directory: &Path) -> anyhow::Result<Option<Self>> {
        match fs::read_dir(directory).map(|mut entries| entries.next()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            first => first?.map(|_| Self::create(directory)).transpose(),
        }
    }

    /// Opens it, after making it if need be.
    pub(super) fn create(directory: &Path) -> anyhow::Result<Self> {
        let path = directory.join(FILE);
        DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
        // Processes take turns to open it, since SQLite does not wait for another that is changing the journal mode.
        let lock = File::open(directory)?;
        lock.lock()?;
        if !path.try_exists()? {
            // The log of a file that was removed would be read as this one's. SQLite gives it this file's mode.
            ["-wal", "-shm"].iter().for_each(|suffix| _ = fs::remove_file(directory.join(format!("{FILE}{suffix}"))));
            OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path)?;
        }
        let connection = Connection::open(std::path::absolute(&path)?)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // Closing would otherwise wait for the disk, which takes longer than all the rest of a short command.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let format = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))?;
        ensure!(format <= FORMAT, "it has format {format}, and this wring reads {FORMAT}: upgrade wring");
        if format == 0 {
            connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA page_size = 2048; PRAGMA journal_mode = WAL")?;
        }
        if format < FORMAT {
            let steps = STEPS[format as usize..].concat();
            connection.execute_batch(&format!("BEGIN IMMEDIATE; {steps} PRAGMA user_version = {FORMAT}; COMMIT"))?;
        }
        connection.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA checkpoint_fullfsync = ON; PRAGMA wal_autocheckpoint = 0;
             PRAGMA secure_delete = ON",
        )?;
        let mut database = Self { connection, directory: directory.to_owned(), inode: fs::metadata(path)?.ino() };
        migrate::import_day_files(&mut database.connection, directory)?;
        Ok(database)
    }

    /// Users remove the directory to start afresh, also under a running sidecar.
    pub(super) fn is_in_place(&self) -> bool {
        fs::metadata(self.directory.join(FILE)).is_ok_and(|file| file.ino() == self.inode)
    }

    pub(super) fn write(&mut self, day: u32, events: &[Event]) -> anyhow::Result<()> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if !transaction.prepare_cached("SELECT 1 FROM totals WHERE day = ?")?.exists([day])? {
            transaction.execute("DELETE FROM totals WHERE day < ?", [day.saturating_sub(KEPT_DAYS)])?;
            trail::expire(&transaction, day)?;
            conversations::expire(&transaction, day)?;
        }
        let (mut sums, mut activities) = (Sums::new(&transaction, day), Activities::default());
        for event in events {
            match event {
                Event::Request(logged, spending) => {
                    for (account, spend) in spending {
                        sums.add_spend(&logged.principal, account.clone(), *spend);
                        activities.add(logged, account, *spend);
                    }
                    sums.add_results(&logged.principal, &logged.results, Some(logged.id))?;
                    trail::insert(&transaction, logged)?;
                }
                Event::Results(principal, results) => sums.add_results(principal, results, None)?,
                Event::Counts(principal, spend) => sums.add_spend(principal, Default::default(), **spend),
                Event::Retrieval(principal, hash, tokens) => sums.add_retrievals(principal, &tag(*hash), 1, *tokens)?,
            }
        }
        sums.save()?;
        activities.save(&transaction, day)?;
        transaction.commit()?;
        self.keep_log_short();
        Ok(())
    }

    /// This follows a commit, which must not seem to have failed. If it fails itself, the next one does the work.
    fn keep_log_short(&self) {
        if fs::metadata(self.directory.join(format!("{FILE}-wal"))).is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            let _ = self.empty_log();
        }
    }

    fn empty_log(&self) -> rusqlite::Result<()> {
        self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
    }
}

/// The start of a hash, which is enough to tell a month's originals apart.
fn tag(hash: crate::ccr::Hash) -> String {
    hex::encode(&hash.0[..5])
}
