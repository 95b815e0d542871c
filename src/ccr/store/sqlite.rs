//! The embedded store: one SQLite file, which every process of the user shares.

use std::fs::{DirBuilder, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::{Batch, Race, Store, StoreError, Usage, today};
use crate::ccr::{Hash, Key, Principal};

/// The store format, kept in `PRAGMA user_version`.
const FORMAT: u32 = 1;
const SCHEMA: &str = "
    CREATE TABLE originals (
        principal TEXT NOT NULL, hash BLOB NOT NULL, shown_on INTEGER NOT NULL, text TEXT NOT NULL,
        UNIQUE (hash, principal));
    CREATE TABLE records (
        key BLOB NOT NULL UNIQUE, principal TEXT NOT NULL, shown_on INTEGER NOT NULL, row BLOB NOT NULL);";

pub struct Sqlite {
    connection: Connection,
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self(error.to_string())
    }
}

impl Sqlite {
    /// Opens `store.db` in a directory, making both for this user alone if they are not there.
    pub fn open(state_dir: &Path) -> Result<Self, StoreError> {
        let path = state_dir.join("store.db");
        let open = || -> anyhow::Result<Self> {
            DirBuilder::new().recursive(true).mode(0o700).create(state_dir)?;
            // SQLite gives its other files the mode of this one.
            if !path.exists() {
                OpenOptions::new().append(true).create(true).mode(0o600).open(&path)?;
            }
            Ok(Self::prepare(Connection::open(&path)?)?)
        };
        open().map_err(|error| StoreError(format!("cannot open the store {}: {error}", path.display())))
    }

    /// A store that ends with the process.
    pub fn in_memory() -> Result<Self, StoreError> {
        Self::prepare(Connection::open_in_memory()?)
    }

    fn prepare(mut connection: Connection) -> Result<Self, StoreError> {
        connection.busy_timeout(Duration::from_secs(5))?;
        // A commit then survives the process being killed, without waiting for the disk.
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")?;
        let format =
            |connection: &Connection| connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
        if format(&connection)? == 0 {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if format(&transaction)? == 0 {
                transaction.execute_batch(SCHEMA)?;
                transaction.pragma_update(None, "user_version", FORMAT)?;
            }
            transaction.commit()?;
        }
        match format(&connection)? {
            FORMAT => Ok(Self { connection }),
            newer => {
                Err(StoreError(format!("it has format {newer}, and this wring reads format {FORMAT}: upgrade wring")))
            }
        }
    }
}

impl Store for Sqlite {
    fn rows(&mut self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
        let transaction = self.connection.transaction()?;
        let mut select = transaction.prepare_cached("SELECT row FROM records WHERE key = ?")?;
        keys.iter().map(|key| Ok(select.query_row([key.0], |row| row.get(0)).optional()?)).collect()
    }

    fn original(&mut self, principal: &Principal, hash: Hash) -> Result<Option<Arc<str>>, StoreError> {
        let mut select =
            self.connection.prepare_cached("SELECT text FROM originals WHERE hash = ? AND principal = ?")?;
        Ok(select.query_row(params![hash.0, &**principal], |row| row.get(0)).optional()?)
    }

    fn commit(&mut self, batch: &Batch) -> Result<Race, StoreError> {
        let (principal, today) = (&*batch.principal, today());
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        {
            let mut insert =
                transaction.prepare_cached("INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING")?;
            for (key, row) in &batch.decisions {
                if insert.execute(params![key.0, principal, today, row])? == 0 {
                    let mut same = transaction.prepare_cached("SELECT 1 FROM records WHERE key = ? AND row = ?")?;
                    if !same.exists(params![key.0, row])? {
                        return Ok(Race::Lost);
                    }
                }
            }
            for (key, row) in &batch.extras {
                insert.execute(params![key.0, principal, today, row])?;
            }
        }
        for original in &batch.originals {
            let insert = "INSERT INTO originals VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET shown_on = ?3 WHERE shown_on < ?3";
            transaction.prepare_cached(insert)?.execute(params![principal, original.hash.0, today, &*original.text])?;
        }
        for key in &batch.shown_rows {
            let update = "UPDATE records SET shown_on = ?1 WHERE key = ?2 AND shown_on < ?1";
            transaction.prepare_cached(update)?.execute(params![today, key.0])?;
        }
        for hash in &batch.shown_originals {
            let update = "UPDATE originals SET shown_on = ?1 WHERE hash = ?2 AND principal = ?3 AND shown_on < ?1";
            transaction.prepare_cached(update)?.execute(params![today, hash.0, principal])?;
        }
        transaction.commit()?;
        Ok(Race::Won)
    }

    fn usage(&mut self) -> Result<Usage, StoreError> {
        let select = "SELECT (SELECT count(*) FROM originals), (page_count - freelist_count) * page_size
                      FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let (originals, bytes): (i64, i64) = self.connection.query_row(select, [], |row| row.try_into())?;
        Ok(Usage { originals: originals as u64, bytes: bytes as u64 })
    }
}
