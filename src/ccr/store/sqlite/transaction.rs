//! A transaction whose statements are parsed once. rusqlite's own parses `BEGIN` and `COMMIT` each time, which takes
//! longer than a turn's lookups.

use std::ops::Deref;
use std::time::Duration;

use rusqlite::Connection;

use super::file::BUSY_TIMEOUT;

/// It is rolled back if it is dropped.
pub(super) struct Transaction<'a>(&'a Connection);

impl<'a> Transaction<'a> {
    pub fn reading(connection: &'a Connection) -> rusqlite::Result<Self> {
        run(connection, "BEGIN").map(|()| Self(connection))
    }

    /// It takes the write lock at its start, so it cannot meet another writer halfway.
    pub fn writing(connection: &'a Connection) -> rusqlite::Result<Self> {
        run(connection, "BEGIN IMMEDIATE").map(|()| Self(connection))
    }

    /// It fails if there is another writer.
    pub fn writing_now(connection: &'a Connection) -> rusqlite::Result<Self> {
        connection.busy_timeout(Duration::ZERO)?;
        let transaction = Self::writing(connection);
        connection.busy_timeout(BUSY_TIMEOUT).and(transaction)
    }

    pub fn commit(self) -> rusqlite::Result<()> {
        run(self.0, "COMMIT")
    }
}

impl Deref for Transaction<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.0
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !self.0.is_autocommit() {
            let _ = run(self.0, "ROLLBACK");
        }
    }
}

fn run(connection: &Connection, sql: &str) -> rusqlite::Result<()> {
    connection.prepare_cached(sql)?.execute([]).map(drop)
}
