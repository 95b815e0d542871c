//! What a running sidecar started with, in a file beside its socket. A sidecar reads its settings once, so this is how
//! other commands tell that it needs a restart.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::command::own_program;
use super::config;
use crate::disk;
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

/// Removes the stamp when the sidecar ends, unless the next one has taken its socket already.
pub struct Guard(PathBuf);

impl Drop for Guard {
    fn drop(&mut self) {
        if !is_served(&self.0) {
            let _ = std::fs::remove_file(beside(&self.0));
        }
    }
}

/// For a sidecar that is about to listen. It runs just as well with no stamp, so a failure is only logged.
pub fn write(settings: &Settings) -> Option<Guard> {
    // A socket that others may use needs a folder that they may enter, which is the listener's to make.
    let has_folder = |socket: &PathBuf| settings.socket_mode == disk::PRIVATE || socket.with_file_name(".").is_dir();
    let socket = settings.socket().ok().filter(|socket| has_folder(socket) && !is_served(socket))?;
    let written = text(settings).and_then(|text| disk::write(&beside(&std::path::absolute(&socket)?), Some(&text)));
    written.inspect_err(|error| tracing::debug!("no stamp: {error:#}")).ok().map(|()| Guard(socket))
}

fn text(settings: &Settings) -> anyhow::Result<String> {
    let files = [own_program()?].into_iter().chain(settings.filters.clone()).chain(settings.prices.clone());
    let files = files.map(|file| Ok((std::path::absolute(&file)?, version(&file))));
    let stamp = Stamp {
        settings_file: settings.file().ok().map(Into::into),
        client: settings.client().map(Into::into),
        fingerprint: fingerprint(settings)?,
        files: files.collect::<anyhow::Result<_>>()?,
    };
    Ok(serde_json::to_string(&stamp)?)
}

/// What has changed since the sidecar at this socket started, if one runs there.
pub fn change_since_start(socket: &Path, settings: &Settings) -> Option<String> {
    // A sidecar that was killed leaves its stamp behind.
    let stamp: Stamp = serde_json::from_str(&config::text(&beside(socket))).ok().filter(|_| is_served(socket))?;
    if let Some((file, _)) = stamp.files.iter().find(|(file, then)| version(file) != *then) {
        return Some(format!("{} has changed since it started", file.display()));
    }
    let own = stamp.client.map_or_else(|| Ok(settings.clone()), |client| settings.for_client(&client));
    let fingerprint = fingerprint(&own.ok()?).ok()?;
    let has_changed = stamp.settings_file.as_deref() == settings.file().ok() && fingerprint != stamp.fingerprint;
    has_changed.then(|| "its settings have changed since it started".into())
}

fn fingerprint(settings: &Settings) -> anyhow::Result<String> {
    let saved = settings.without_overrides()?;
    // A sidecar does not set compact-at, but in a trial it records that both arms have it.
    Ok(format!("{} {}", saved.fingerprint(), saved.holdout.is_some() && saved.compact_at.is_some()))
}

fn is_served(socket: &Path) -> bool {
    std::os::unix::net::UnixStream::connect(socket).is_ok()
}

fn beside(socket: &Path) -> PathBuf {
    socket.with_added_extension("started")
}

fn version(file: &Path) -> Option<Version> {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
