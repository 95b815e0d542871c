//! A transaction whose statements are parsed once. rusqlite's own parses `BEGIN` and `COMMIT` each time, which takes
//! longer than a turn's lookups.

use std::ops::Deref;

use rusqlite::Connection;

/// It is rolled back if it is dropped.
pub(super) struct Transaction<'a>(&'a Connection);

impl<'a> Transaction<'a> {
    pub fn reading(connection: &'a Connection) -> rusqlite::Result<Self> {
        run(connection, "BEGIN").map(|()| Self(connection))
    }

    /// It waits for other writers at once, and not halfway.
    pub fn writing(connection: &'a Connection) -> rusqlite::Result<Self> {
        run(connection, "BEGIN IMMEDIATE").map(|()| Self(connection))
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
