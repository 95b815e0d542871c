//! The open file, and its write-ahead log.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use rusqlite::Connection;

pub const KEPT_DAYS: u32 = 366;
pub(super) const FILE: &str = "ledger.db";
/// A process that opens the file alone reads the whole write-ahead log, so that is kept short.
const MAX_LOG_BYTES: u64 = 512 << 10;

pub struct Database {
    pub(super) connection: Connection,
    pub(super) directory: PathBuf,
    pub(super) inode: u64,
}

impl Database {
    /// Users remove the directory to start afresh, also under a running sidecar.
    pub(crate) fn is_in_place(&self) -> bool {
        fs::metadata(self.directory.join(FILE)).is_ok_and(|file| file.ino() == self.inode)
    }

    /// This follows a commit, which must not seem to have failed. If it fails itself, the next one does the work.
    pub(super) fn keep_log_short(&self) {
        if fs::metadata(self.directory.join(format!("{FILE}-wal"))).is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            let _ = self.empty_log();
        }
    }

    pub(super) fn empty_log(&self) -> rusqlite::Result<()> {
        self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
    }
}

/// The start of a hash, which is enough to tell a month's originals apart.
pub(super) fn tag(hash: crate::ccr::Hash) -> String {
    hex::encode(&hash.0[..5])
}
