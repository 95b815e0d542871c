//! Reloads the pipeline on SIGHUP, and when its file changes.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};

use crate::graph::Source;
use crate::{Compressor, telemetry};

/// The file is read this often. Comparing its content also catches editors that rename, and swapped symbolic links.
const POLL: Duration = Duration::from_millis(250);

/// Installs the SIGHUP handler now, and gives the future that watches.
pub(super) fn watch(compressor: Arc<Compressor>) -> io::Result<impl Future<Output = ()>> {
    let mut hangups = signal(SignalKind::hangup())?;
    let file = match &compressor.pipelines().source {
        Source::File(path) => Some(path.clone()),
        Source::Chosen(_) => None,
    };
    let has_file = file.is_some();
    let read = move || file.as_ref().and_then(|path| std::fs::read(path).ok());
    let mut loaded = read();
    Ok(async move {
        let mut last_seen = loaded.clone();
        loop {
            let hung_up = tokio::select! {
                _ = hangups.recv() => true,
                () = tokio::time::sleep(POLL), if has_file => false,
            };
            let content = read();
            // A file that is still being written is not loaded until two reads in a row agree.
            if hung_up || (content != loaded && content == last_seen) {
                loaded.clone_from(&content);
                let reloaded = compressor.pipelines().reload();
                telemetry::reload(reloaded.is_ok());
                match reloaded {
                    Ok(()) => tracing::info!("reloaded the pipeline"),
                    Err(error) => tracing::error!("keeping the old pipeline: {error}"),
                }
            }
            last_seen = content;
        }
    })
}
