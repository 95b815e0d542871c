//! The ledger on disk: a file for each day, to which any process appends lines of JSON.
//!
//! A write is one `append`, which costs far less than opening a database, under a lock on the directory.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use jiff::civil::Date;

use super::counts::Counts;
use crate::ccr::store::date_of;

pub const KEPT_DAYS: u32 = 366;
/// A file that grows past this is replaced by the sum of its lines, which is always smaller.
const MAX_FILE_BYTES: u64 = 1 << 20;

pub fn directory(state_dir: &Path) -> PathBuf {
    state_dir.join("ledger")
}

fn path(directory: &Path, day: u32) -> PathBuf {
    directory.join(format!("{}.jsonl", date_of(day)))
}

pub(super) fn append(directory: &Path, day: u32, counts: &Counts) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    let turn = File::open(directory)?;
    turn.lock()?;
    let path = path(directory, day);
    let mut file = OpenOptions::new().append(true).create(true).mode(0o600).open(&path)?;
    let bytes = file.metadata()?.len();
    file.write_all(&line(counts)?)?;
    if bytes == 0 {
        forget_before(directory, date_of(day.saturating_sub(KEPT_DAYS)))?;
    } else if bytes > MAX_FILE_BYTES {
        let sum = directory.join("sum.tmp");
        let mut file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&sum)?;
        file.write_all(&line(&read(directory, day)?.unwrap_or_default())?)?;
        fs::rename(sum, path)?;
    }
    Ok(())
}

/// The newline comes first, so that a line which a full disk tore does not take the next one with it.
fn line(counts: &Counts) -> io::Result<Vec<u8>> {
    let mut line = vec![b'\n'];
    serde_json::to_writer(&mut line, counts)?;
    Ok(line)
}

/// The sum of a day's whole lines.
pub(super) fn read(directory: &Path, day: u32) -> io::Result<Option<Counts>> {
    let bytes = match fs::read(path(directory, day)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    let mut sum = Counts::default();
    for counts in bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()) {
        sum += counts;
    }
    Ok(Some(sum))
}

fn forget_before(directory: &Path, oldest: Date) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        let date = entry.file_name().to_str().and_then(|name| name.strip_suffix(".jsonl")?.parse::<Date>().ok());
        if date.is_some_and(|date| date < oldest) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
