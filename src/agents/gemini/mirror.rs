//! Keeping a folder of links in step with a real folder. What a program saves in place of a link moves to the real one.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::disk;

pub struct Mirror {
    /// When the folders were last in step. A real file that is newer than that has changes of its own.
    since: Option<SystemTime>,
    /// What the user should know.
    pub notes: Vec<String>,
}

impl Mirror {
    pub fn since(since: Option<SystemTime>) -> Self {
        Self { since, notes: Vec::new() }
    }

    /// Makes `view` hold a link to each entry of `real`, and nothing else. The entry named `except` is left alone.
    pub fn link(&mut self, view: &Path, real: &Path, except: &str) -> anyhow::Result<()> {
        for entry in fs::read_dir(view)? {
            let entry = entry?;
            let (name, path) = (entry.file_name(), entry.path());
            // Another launch's client may be in the middle of saving.
            let is_transient = path.extension().is_some_and(|it| it == "lock" || it == "tmp" || it == "wring-tmp");
            if entry.file_type()?.is_symlink() {
                if !path.exists() {
                    fs::remove_file(path)?;
                }
            } else if name != except && !is_transient {
                self.move_home(&path, &real.join(name))?;
            }
        }
        for entry in fs::read_dir(real)? {
            let entry = entry?;
            let link = view.join(entry.file_name());
            if entry.file_name() != except && fs::symlink_metadata(&link).is_err() {
                symlink(entry.path(), link)?;
            }
        }
        Ok(())
    }

    fn move_home(&mut self, from: &Path, to: &Path) -> anyhow::Result<()> {
        let kind = fs::symlink_metadata(from)?.file_type();
        if kind.is_dir() {
            fs::create_dir_all(to)?;
            for entry in fs::read_dir(from)? {
                let entry = entry?;
                self.move_home(&entry.path(), &to.join(entry.file_name()))?;
            }
            return Ok(fs::remove_dir(from)?);
        }
        if kind.is_symlink() && fs::symlink_metadata(to).is_err() {
            symlink(fs::read_link(from)?, to)?;
        } else if kind.is_file() {
            self.copy_home(from, to)?;
        }
        Ok(fs::remove_file(from)?)
    }

    /// Where both have changed, the newer keeps the name and the other is put beside it.
    fn copy_home(&mut self, from: &Path, to: &Path) -> anyhow::Result<()> {
        let is_writable = disk::check_writable(to).is_ok();
        let has_changed = modified(to).is_some() && modified(to) >= self.since && fs::read(from)? != fs::read(to)?;
        if is_writable && !has_changed {
            return copy(from, to);
        }
        if !is_writable || modified(from) < modified(to) {
            return self.set_aside(from, to);
        }
        self.set_aside(to, to)?;
        copy(from, to)
    }

    /// Keeps a version of the file `real` that cannot have its name.
    pub fn set_aside(&mut self, version: &Path, real: &Path) -> anyhow::Result<()> {
        let names = (1..).map(|number| real.with_added_extension(format!("conflict-{number}")));
        let beside: PathBuf = names.into_iter().find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
        self.notes.push(format!("{} has two versions: the other is kept as {}", real.display(), beside.display()));
        copy(version, &beside)
    }
}

/// A copy crosses file systems, and goes through a link of the user's own.
fn copy(from: &Path, to: &Path) -> anyhow::Result<()> {
    disk::replace(to, &fs::read(from)?, disk::mode(from).unwrap_or(disk::PRIVATE))
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}
