//! Claiming the Unix socket: a stale one is replaced, and a live one is never taken over.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use axum::serve::{Listener, ListenerExt};
use socket2::SockRef;
use tokio::net::{UnixListener, UnixSocket};

/// A reply that fits the socket's buffer leaves in one write. The system may grant less, and macOS starts at 8 KiB.
const SEND_BYTES: usize = 1 << 20;

/// Removes the socket when it is dropped.
pub(super) struct Claim {
    path: PathBuf,
    /// The inode and its change time. A successor may bind the path while this sidecar still drains.
    identity: (u64, i64, i64),
}

pub(super) fn bind(path: &Path, mode: u32) -> anyhow::Result<(impl Listener + use<>, Claim)> {
    let (listener, claim) = try_bind(path, mode).with_context(|| format!("cannot listen on {}", path.display()))?;
    Ok((listener.tap_io(|stream| _ = SockRef::from(&*stream).set_send_buffer_size(SEND_BYTES)), claim))
}

fn try_bind(path: &Path, mode: u32) -> anyhow::Result<(UnixListener, Claim)> {
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Whoever may write to the socket must be able to pass through its directory.
    DirBuilder::new().recursive(true).mode(0o700 | (mode & 0o022) >> 1).create(directory)?;
    // Two sidecars that start together take turns, or each could take the other's socket for a stale one.
    let turn = File::open(directory)?;
    turn.lock()?;
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
        Ok(metadata) if !metadata.file_type().is_socket() => {
            bail!("it exists and is not a socket: choose another --socket")
        }
        Ok(_) => match std::os::unix::net::UnixStream::connect(path) {
            Ok(_) => bail!("a sidecar is already running there: stop it, or choose another --socket"),
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path)?,
            Err(error) => return Err(error.into()),
        },
    }
    let socket = UnixSocket::new_stream()?;
    socket.bind(path)?;
    // Nobody can connect until it listens, so there is no moment with looser permissions.
    fs::set_permissions(path, Permissions::from_mode(mode))?;
    Ok((socket.listen(1024)?, Claim { path: path.to_owned(), identity: identity(path)? }))
}

fn identity(path: &Path) -> std::io::Result<(u64, i64, i64)> {
    fs::symlink_metadata(path).map(|metadata| (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()))
}

impl Drop for Claim {
    fn drop(&mut self) {
        if identity(&self.path).is_ok_and(|now| now == self.identity) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
