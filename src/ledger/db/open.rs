//! Opening the file: making it, or bringing it up to today's format.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use anyhow::ensure;
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::file::{Database, FILE};
use super::migrate;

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

impl Database {
    /// `None` if nothing has been counted in this [directory](crate::ledger::directory).
    pub fn open_existing(directory: &Path) -> anyhow::Result<Option<Self>> {
        match fs::read_dir(directory).map(|mut entries| entries.next()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            first => first?.map(|_| Self::create(directory)).transpose(),
        }
    }

    /// Opens it, after making it if need be.
    pub(crate) fn create(directory: &Path) -> anyhow::Result<Self> {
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
}
