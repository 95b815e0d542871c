//! The embedded store: one SQLite file, which every process of the user shares.
//!
//! A commit appends to SQLite's write-ahead log and never waits for the disk. Moving the log into the file does wait,
//! and is left to `upkeep`.

mod changes;
mod file;
mod transaction;
mod upkeep;

use std::path::Path;

use bytesize::ByteSize;
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};

use self::file::{PAGE_BYTES, StoreFile, number};
use self::transaction::Transaction;
use self::upkeep::Background;
use super::{Batch, Entry, Fault, Generation, Race, Removal, START_BYTES, Store, StoreError, Usage, check_format};
use crate::ccr::{Hash, Key, Principal};

/// New text stops this share short of the cap. The rest is for noting which blocks went raw.
const RESERVE_DIVISOR: u64 = 16;

pub struct Sqlite {
    connection: Connection,
    /// `None` in memory.
    file: Option<StoreFile>,
    cap: u64,
    background: Option<Background>,
    /// Whether the connection is a placeholder with no tables, which fails every call until the file opens again.
    is_closed: bool,
    /// The generation that was last read.
    generation: Generation,
    reopenings: u32,
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => file::disk_full(),
            Some(ErrorCode::ReadOnly) => file::read_only(),
            Some(ErrorCode::DatabaseBusy) => {
                StoreError { is_locked: true, ..Fault::Unwritable.because("another process keeps it locked") }
            }
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) | None => file::damaged(error),
            Some(_) => Fault::Unreachable.because(error),
        }
    }
}

impl Sqlite {
    pub const DEFAULT_CAP: u64 = 4 << 30;

    /// Opens `store.db` in a directory, making both for this user alone if they are not there.
    pub fn open(state_dir: &Path) -> Result<Self, StoreError> {
        let path = state_dir.join("store.db");
        let opened = StoreFile::open(&path);
        let (file, connection) = opened.map_err(|it| it.at(format!("cannot open the store {}", path.display())))?;
        upkeep::on_opening(&connection, &file);
        Ok(Self::new(connection, Some(file)))
    }

    /// A store that ends with the process.
    pub fn in_memory() -> Result<Self, StoreError> {
        let connection = Connection::open_in_memory()?;
        file::lay_out(&connection)?;
        Ok(Self::new(connection, None))
    }

    fn new(connection: Connection, file: Option<StoreFile>) -> Self {
        let (background, is_closed, generation, reopenings) = Default::default();
        Self { connection, file, cap: Self::DEFAULT_CAP, background, is_closed, generation, reopenings }
    }

    /// The most bytes that it holds. Nothing is ever evicted to stay below that.
    pub fn with_cap(self, cap: u64) -> Self {
        Self { cap, ..self }
    }

    /// Opens it again if one of its files was removed or replaced, or if its permissions changed. Otherwise commits would
    /// go to files that no other process can see.
    fn follow_file(&mut self) -> Result<(), StoreError> {
        if !self.is_closed && self.file.as_ref().is_some_and(StoreFile::has_changed) {
            self.close()?;
        }
        if let Some(file) = self.file.as_mut().filter(|_| self.is_closed) {
            (*file, self.connection) = StoreFile::open(&file.path)?;
            self.is_closed = false;
            tracing::warn!("the files of the store {} changed, and it was opened again", file.path.display());
            // Another store is a fresh start. The same one may have lost writes, and a new `run` has them made again.
            if number(&self.connection, "SELECT id FROM store")? == self.generation.id {
                self.reopenings += 1;
            }
        }
        Ok(())
    }

    /// A process's connections share the log's index, so all of them must be closed before a new one opens.
    fn close(&mut self) -> rusqlite::Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        self.background = None;
        if file.is_parted_from_log() {
            upkeep::rescue_wal(&self.connection);
        }
        (self.connection, self.is_closed) = (Connection::open_in_memory()?, true);
        Ok(())
    }

    fn read_generation(&self) -> Result<Generation, StoreError> {
        check_format(number(&self.connection, "PRAGMA user_version")?)?;
        let mut select = self.connection.prepare_cached("SELECT id, deletions FROM store")?;
        let (id, deletions) = select.query_row([], |row| row.try_into())?;
        Ok(Generation { id, deletions, run: self.reopenings.to_string() })
    }

    /// Writes all the batches in one transaction, or none of them.
    fn write(&self, batches: &[&Batch]) -> Result<Race, StoreError> {
        let transaction = Transaction::writing_now(&self.connection)?;
        let (before, mut grows, mut adds_text) = (used(&transaction)?, false, false);
        for batch in batches {
            let Some(added) = changes::insert(&transaction, batch)? else { return Ok(Race::Lost) };
            grows |= !added.is_empty();
            adds_text |= !added.is_empty() && batch.has_text();
            changes::refresh(&transaction, batch, &added)?;
        }
        let after = used(&transaction)?;
        // One batch may run into the reserve. Several that do are tried one by one, so that only the first does.
        if (adds_text && self.is_full(if batches.len() > 1 { after } else { before })) || (grows && after > self.cap) {
            return Err(self.full());
        }
        transaction.commit()?;
        Ok(Race::Won)
    }

    fn is_full(&self, used: u64) -> bool {
        used >= self.cap - self.cap / RESERVE_DIVISOR
    }

    fn full(&self) -> StoreError {
        let cap = ByteSize(self.cap);
        Fault::Full.because(format!("it is full at its cap of {cap}: raise --store-cap, or run `wring ccr purge`"))
    }
}

/// The bytes in use, wherever they are between the log and the file.
fn used(connection: &Connection) -> rusqlite::Result<u64> {
    let pages = number(connection, "PRAGMA page_count")?.saturating_sub(number(connection, "PRAGMA freelist_count")?);
    Ok(u64::from(pages) * PAGE_BYTES)
}

impl Store for Sqlite {
    fn name(&self) -> String {
        self.file.as_ref().map_or("in memory".into(), |file| file.path.display().to_string())
    }

    fn rows(&mut self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
        let transaction = Transaction::reading(&self.connection)?;
        let mut select = transaction.prepare_cached("SELECT row FROM records WHERE key = ?")?;
        keys.iter().map(|key| Ok(select.query_row([key.0], |row| row.get(0)).optional()?)).collect()
    }

    fn originals(&mut self, keys: &[(Principal, Hash)]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
        let mut select =
            self.connection.prepare_cached("SELECT text FROM originals WHERE hash = ? AND principal = ?")?;
        let texts = keys.iter().map(|(owner, hash)| select.query_row(params![hash.0, &**owner], |row| row.get(0)));
        texts.map(|text| Ok(text.optional()?)).collect()
    }

    fn commit_all(&mut self, batches: &[&Batch]) -> Vec<Result<Race, StoreError>> {
        // A quota or a limit on file sizes shows as an I/O error, and reading still works then.
        let outcome = self.follow_file().and_then(|()| {
            self.write(batches).map_err(|error| match error.fault {
                Fault::Unreachable => Fault::Unwritable.because(error),
                _ => error,
            })
        });
        let holds_for_all = outcome.as_ref().map_or_else(|error| error.is_locked, |race| *race == Race::Won);
        if holds_for_all || batches.len() == 1 {
            return vec![outcome; batches.len()];
        }
        // One batch's failure must not be the others'. Savepoints would do too, but spill text to a temporary file.
        batches.iter().map(|batch| self.commit(batch)).collect()
    }

    fn generation(&mut self) -> Result<Generation, StoreError> {
        self.follow_file()?;
        // Files that were overwritten in place look unchanged, and only a new connection can read them.
        self.generation = self.read_generation().inspect_err(|_| _ = self.close())?;
        Ok(self.generation.clone())
    }

    fn probe(&mut self) -> Result<(), StoreError> {
        if let Some(file) = &self.file {
            if self.background.is_none() && file.is_writable {
                self.background = Some(Background::start(file)?);
            }
            file.takes_writes()?;
        }
        if self.is_full(used(&self.connection)?) { Err(self.full()) } else { Ok(()) }
    }

    fn usage(&mut self) -> Result<Usage, StoreError> {
        let originals = number(&self.connection, "SELECT count(*) FROM originals")?;
        Ok(Usage { originals: Some(originals.into()), bytes: used(&self.connection)? })
    }

    fn list(&mut self, owner: Option<&Principal>) -> Result<Vec<Entry>, StoreError> {
        let mut select = self.connection.prepare(
            "SELECT hash, principal, shown_on, length(text), substr(text, 1, ?2) FROM originals
             WHERE ?1 IS NULL OR principal = ?1",
        )?;
        let entries = select.query_map(params![owner.map(|it| &**it), START_BYTES], |row| {
            let (hash, principal, shown_on, bytes, start): (_, _, _, u32, _) = row.try_into()?;
            Ok(Entry { hash: Hash(hash), principal, shown_on, bytes: bytes.into(), start })
        })?;
        Ok(entries.collect::<Result<_, _>>()?)
    }

    fn each_row(&mut self, owner: Option<&Principal>, visit: &mut dyn FnMut(Key, &[u8])) -> Result<(), StoreError> {
        let mut select = self.connection.prepare("SELECT key, row FROM records WHERE ?1 IS NULL OR principal = ?1")?;
        let mut rows = select.query([owner.map(|it| &**it)])?;
        while let Some(row) = rows.next()? {
            visit(Key(row.get(0)?), &row.get::<_, Vec<u8>>(1)?);
        }
        Ok(())
    }

    fn remove(&mut self, removal: &Removal) -> Result<(), StoreError> {
        // Zeroing pages would take as much free disk as they hold, and `vacuum` does away with them anyway.
        self.connection.execute_batch("PRAGMA secure_delete = FAST")?;
        let deleted = changes::delete(&self.connection, removal);
        self.connection.execute_batch("PRAGMA secure_delete = ON")?;
        deleted?;
        upkeep::vacuum(&self.connection)
            .map_err(|error| error.at("the text is deleted, but the files may hold traces until this is run again"))
    }
}
