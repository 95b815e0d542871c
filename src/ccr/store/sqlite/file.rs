//! Making the store's file, and opening it only if it is whole and ours.
//!
//! Only SQLite may open the file: closing any other descriptor of it would drop this process's locks.

use std::fmt::Display;
use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use rustix::fs::{Access, access, statvfs};

use crate::ccr::store::{FORMAT, Fault, StoreError, check_format, new_id};

pub(super) const PAGE_BYTES: u64 = 4096;
/// How long to wait for another process's write.
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// With less free space than this, the disk counts as full.
const MIN_FREE_BYTES: u64 = 1 << 20;
const APPLICATION_ID: u32 = u32::from_be_bytes(*b"WRNG");
/// The file, its write-ahead log, and the log's index.
const SUFFIXES: [&str; 3] = ["", "-wal", "-shm"];
const SCHEMA: &str = "
    CREATE TABLE store (id INTEGER NOT NULL, deletions INTEGER NOT NULL, logs INTEGER NOT NULL);
    CREATE TABLE originals (
        hash BLOB NOT NULL UNIQUE, principal TEXT NOT NULL, shown_on INTEGER NOT NULL, text BLOB NOT NULL);
    CREATE TABLE records (
        key BLOB NOT NULL UNIQUE, principal TEXT NOT NULL, shown_on INTEGER NOT NULL, row BLOB NOT NULL);
    CREATE INDEX originals_by_age ON originals (shown_on);
    CREATE INDEX records_by_age ON records (shown_on);";

/// The file as it was when it was opened.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct StoreFile {
    pub path: PathBuf,
    pub is_writable: bool,
    /// For each of [`SUFFIXES`], if that file is there.
    inodes: [Option<u64>; 3],
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        Fault::Unreachable.because(error)
    }
}

impl StoreFile {
    pub fn open(path: &Path) -> Result<(Self, Connection), StoreError> {
        if !path.try_exists()? {
            create(path)?;
        }
        let file = Self::stat(path)?;
        let may_be_cut_short = file.check_header()?;
        file.keep_private();
        let connection = file.connect()?;
        check_format(number(&connection, "PRAGMA user_version")?)?;
        if may_be_cut_short && connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? != "ok"
        {
            return Err(damaged("its end is missing"));
        }
        // The first read has made the log and its index, if they were not there.
        let [_, log, index] = inodes(path);
        Ok((Self { inodes: [file.inodes[0], log, index], ..file }, connection))
    }

    fn stat(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        // Root could write to it anyway, but whoever took the permission away meant it.
        let is_writable = !metadata.permissions().readonly() && access(path, Access::WRITE_OK).is_ok();
        Ok(Self { path: path.to_owned(), is_writable, inodes: inodes(path) })
    }

    /// Reads the file without its log, which may hold a copy of the header and so hide what became of the file. Gives
    /// whether it is shorter than its header says, as it also is for a moment while the log is moved in.
    fn check_header(&self) -> Result<bool, StoreError> {
        access(&self.path, Access::READ_OK).map_err(io::Error::from)?;
        match number(&connection_to(&self.path, "immutable=1")?, "PRAGMA application_id") {
            Ok(APPLICATION_ID) => Ok(false),
            Ok(_) => Err(damaged("it is empty, or another program's")),
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => Ok(true),
            Err(error) => Err(error.into()),
        }
    }

    /// A copy, a backup or a volume's `fsGroup` may have opened the files to others. Only their owner can undo that.
    fn keep_private(&self) {
        for path in SUFFIXES.map(|suffix| beside(&self.path, suffix)) {
            if let Some(mode) = fs::metadata(&path).map(|it| it.mode()).ok().filter(|mode| mode & 0o077 != 0) {
                let _ = fs::set_permissions(path, Permissions::from_mode(mode & 0o700));
            }
        }
    }

    pub fn connect(&self) -> rusqlite::Result<Connection> {
        let access = match self.is_writable {
            true => "mode=rw",
            false if self.log_bytes() > 0 => "mode=ro",
            // SQLite would want to make a log, even to read.
            false => "immutable=1",
        };
        let connection = connection_to(&self.path, access)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(32);
        // A commit outlives the process at once, and a power cut can lose the latest but never damages the file.
        connection
            .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0; PRAGMA secure_delete = ON")?;
        // That needs writes to reach the disk in order, which on macOS a plain fsync does not ensure.
        connection.pragma_update(None, "checkpoint_fullfsync", true)?;
        Ok(connection)
    }

    pub fn has_changed(&self) -> bool {
        !Self::stat(&self.path).is_ok_and(|now| now == *self)
    }

    /// Whether the file and the log that are open no longer lie together. Either the log was deleted, and its commits
    /// would be lost, or the file was replaced, and the log would be applied to the wrong one.
    pub fn is_parted_from_log(&self) -> bool {
        let [file, log, _] = inodes(&self.path);
        match (file == self.inodes[0], log == self.inodes[1]) {
            // A new log with something in it is another process's, which has gone on from the file alone.
            (true, false) => self.log_bytes() == 0,
            (false, true) => true,
            _ => false,
        }
    }

    pub fn log_bytes(&self) -> u64 {
        fs::metadata(beside(&self.path, "-wal")).map_or(0, |log| log.len())
    }

    pub fn takes_writes(&self) -> Result<(), StoreError> {
        // Some file systems report no size at all.
        let is_full = |disk: rustix::fs::StatVfs| disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < MIN_FREE_BYTES;
        match self.is_writable {
            false => Err(read_only()),
            true if statvfs(&self.path).is_ok_and(is_full) => Err(disk_full()),
            true => Ok(()),
        }
    }
}

/// The file gets its name only once it is complete, so a crash here leaves nothing that could be taken for damage.
fn create(path: &Path) -> Result<(), StoreError> {
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    let lock = File::open(directory)?;
    lock.lock()?;
    if path.try_exists()? {
        return Ok(());
    }
    let draft = beside(path, ".new");
    // The log of a store that was removed would be read as this one's.
    for leftover in [beside(path, "-wal"), beside(path, "-shm"), draft.clone()] {
        fs::remove_file(leftover)
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
    }
    // SQLite gives its other files the mode of this one.
    let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&draft)?;
    let connection = connection_to(&draft, "mode=rw")?;
    connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF")?;
    lay_out(&connection)?;
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    drop(connection);
    file.sync_all()?;
    drop(file);
    fs::rename(draft, path)?;
    // A first log overwrites no older one, so its header need not reach the disk before its pages.
    let connection = connection_to(path, "mode=rw")?;
    connection.execute_batch("PRAGMA synchronous = OFF")?;
    Ok(begin_log(&connection)?)
}

pub(super) fn lay_out(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(&format!(
        "PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL;
         BEGIN; {SCHEMA} INSERT INTO store VALUES ({}, 0, 0);
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT",
        new_id()
    ))
}

fn connection_to(path: &Path, access: &str) -> rusqlite::Result<Connection> {
    let escaped: String = path.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
    let connection = Connection::open_with_flags(format!("file:{escaped}?{access}"), flags)?;
    // Closing would otherwise wait for the disk, which takes longer than all the rest of a short command.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(connection)
}

fn inodes(path: &Path) -> [Option<u64>; 3] {
    SUFFIXES.map(|suffix| fs::metadata(beside(path, suffix)).ok().map(|metadata| metadata.ino()))
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The first write to an empty log waits for the disk, so it must not be a request's.
pub(super) fn begin_log(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("UPDATE store SET logs = logs + 1")
}

/// The one number that a statement gives.
pub(super) fn number(connection: &Connection, sql: &str) -> rusqlite::Result<u32> {
    connection.prepare_cached(sql)?.query_row([], |row| row.get::<_, i64>(0)).map(|number| number as u32)
}

pub(super) fn damaged(cause: impl Display) -> StoreError {
    Fault::Damaged.because(format!(
        "it is damaged or not a wring store ({cause}): restore it from a backup, or move it away to start an empty one"
    ))
}

pub(super) fn read_only() -> StoreError {
    Fault::Unwritable.because("it is read-only: let this user write to it, or choose another --state-dir")
}

pub(super) fn disk_full() -> StoreError {
    Fault::Full.because("its disk is full: free some space, or choose another --state-dir")
}
