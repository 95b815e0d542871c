//! Reading, replacing and removing whole files.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rustix::fs::{Access, access};

use crate::server::KEY_PATH;

/// Only the owner may read or write.
pub const PRIVATE: u32 = 0o600;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// `None` if there is no such file.
pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// A file's permissions, if it is there.
pub fn mode(path: &Path) -> Option<u32> {
    fs::metadata(path).ok().map(|metadata| metadata.permissions().mode() & 0o7777)
}

/// A rename would replace a read-only file too, but its owner has asked that nothing should.
pub fn check_writable(path: &Path) -> anyhow::Result<()> {
    let target = target(path);
    let folder = target.ancestors().skip(1).find(|folder| folder.exists());
    let is_writable = mode(&target).is_none_or(|mode| mode & 0o200 != 0)
        && folder.is_some_and(|folder| access(folder, Access::WRITE_OK).is_ok());
    ensure!(is_writable, "{} is read-only: make it writable, and run this again", target.display());
    Ok(())
}

/// Replaces a file in one step, or with `None` removes it. A link to it stays. A file keeps its permissions, unless it
/// is new or holds a key: then it is private.
pub fn write(path: &Path, text: Option<&str>) -> anyhow::Result<()> {
    match text {
        Some(text) => {
            replace(path, text.as_bytes(), mode(path).filter(|_| !text.contains(KEY_PATH)).unwrap_or(PRIVATE))
        }
        None => remove(&target(path)).with_context(|| format!("cannot remove {}", path.display())),
    }
}

pub fn replace(path: &Path, bytes: &[u8], mode: u32) -> anyhow::Result<()> {
    replace_if(path, bytes, mode, || Ok(()))
}

/// The same, unless `check` fails. No other writer of ours comes between the two.
pub fn replace_if(
    path: &Path,
    bytes: &[u8],
    mode: u32,
    check: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let file = target(path);
    let replace = || {
        let _lock = lock_folder_of(&file)?;
        check()?;
        anyhow::Ok(write_and_rename(&file, bytes, mode)?)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// Removes what a write that was killed has left beside a file, which may hold a key.
pub fn clear_up(path: &Path) -> anyhow::Result<()> {
    let temporary = temporary(&target(path));
    remove(&temporary).with_context(|| format!("cannot remove {}", temporary.display()))
}

/// Makes the folder if it is missing. Writers share a temporary name, so they take turns.
fn lock_folder_of(path: &Path) -> io::Result<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(path.with_file_name(""))?;
    let folder = File::open(path.with_file_name("."))?;
    // NFS has no lock on a folder, and does without.
    let _ = folder.lock();
    Ok(folder)
}

fn write_and_rename(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let temporary = temporary(path);
    remove(&temporary)?;
    let mut file = File::options().write(true).create_new(true).mode(PRIVATE).open(&temporary)?;
    file.write_all(bytes)
        .and_then(|()| file.set_permissions(Permissions::from_mode(mode)))
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&temporary, path))
        .inspect_err(|_| drop(fs::remove_file(&temporary)))
}

/// The name is fixed, so that the next run finds it after a kill.
fn temporary(path: &Path) -> PathBuf {
    path.with_added_extension("wring-tmp")
}

/// The file behind any links, whether or not it exists.
fn target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.with_file_name(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

fn remove(path: &Path) -> io::Result<()> {
    // On a read-only file system, even removing what is not there fails.
    if path.symlink_metadata().is_ok() { fs::remove_file(path) } else { Ok(()) }
}
