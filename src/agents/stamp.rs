//! What a running sidecar started with, in a file beside its socket. A sidecar reads its settings once, so this is how
//! other commands tell that it needs a restart.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::command::own_program;
use super::{config, disk};
use crate::settings::Settings;

#[derive(Serialize, Deserialize)]
struct Stamp {
    settings_file: Option<PathBuf>,
    client: Option<String>,
    fingerprint: String,
    /// The program, and the files that it reads once. A pipeline's file is not among them, since that is reloaded.
    files: Vec<(PathBuf, Option<Version>)>,
}

/// A file's length, and when it was last changed.
type Version = (u64, SystemTime);

/// Removes the stamp when the sidecar ends.
pub struct Guard(PathBuf);

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

/// Call this once the socket is ours.
pub fn write(settings: &Settings) -> anyhow::Result<Guard> {
    let files = [own_program()?].into_iter().chain(settings.filters.clone()).chain(settings.prices.clone());
    let files = files.map(|file| Ok((std::path::absolute(&file)?, version(&file))));
    let stamp = Stamp {
        settings_file: settings.file().ok().map(Into::into),
        client: settings.client().map(Into::into),
        fingerprint: settings.without_overrides()?.fingerprint(),
        files: files.collect::<anyhow::Result<_>>()?,
    };
    let path = beside(&settings.socket()?);
    disk::write(&path, Some(&serde_json::to_string(&stamp)?))?;
    Ok(Guard(path))
}

/// What has changed since the sidecar at this socket started, if one runs there.
pub fn change_since_start(socket: &Path, settings: &Settings) -> Option<String> {
    let stamp: Stamp = serde_json::from_str(&config::text(&beside(socket))).ok()?;
    // A sidecar that was killed leaves its stamp behind.
    std::os::unix::net::UnixStream::connect(socket).ok()?;
    if let Some((file, _)) = stamp.files.iter().find(|(file, then)| version(file) != *then) {
        return Some(format!("{} has changed since it started", file.display()));
    }
    let own = stamp.client.map_or_else(|| Ok(settings.clone()), |client| settings.for_client(&client));
    let fingerprint = own.and_then(|own| own.without_overrides()).ok()?.fingerprint();
    let has_changed = stamp.settings_file.as_deref() == settings.file().ok() && fingerprint != stamp.fingerprint;
    has_changed.then(|| "its settings have changed since it started".into())
}

fn beside(socket: &Path) -> PathBuf {
    socket.with_added_extension("started")
}

fn version(file: &Path) -> Option<Version> {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
