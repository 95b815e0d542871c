//! Claiming the Unix socket: a stale or deleted one is replaced, and a live one is never taken over.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use axum::serve::Listener;
use socket2::SockRef;
use tokio::net::unix::SocketAddr;
use tokio::net::{UnixListener, UnixSocket, UnixStream};
use tokio::time::{Interval, interval};

/// A reply that fits the socket's buffer leaves in one write. The system may grant less, and macOS starts at 8 KiB.
const SEND_BYTES: usize = 1 << 20;

/// How often the path is checked for still leading to this listener.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// A listener that makes its socket again if that is deleted, and removes it when it is dropped.
pub(super) struct Socket {
    listener: UnixListener,
    path: PathBuf,
    mode: u32,
    identity: Identity,
    checks: Interval,
    /// The socket is gone, it could not be made again, and that has been logged.
    is_lost: bool,
}

/// A file's device and inode. The inode cannot go to another file while the socket is bound to it.
type Identity = (u64, u64);

pub(super) fn bind(path: &Path, mode: u32) -> anyhow::Result<Socket> {
    let (listener, identity) = try_bind(path, mode).with_context(|| format!("cannot listen on {}", path.display()))?;
    Ok(Socket { listener, path: path.to_owned(), mode, identity, checks: interval(CHECK_EVERY), is_lost: false })
}

impl Socket {
    fn is_at_path(&self) -> bool {
        identity(&self.path).is_ok_and(|now| now == self.identity)
    }

    fn bind_again(&mut self) {
        let path = self.path.display();
        match try_bind(&self.path, self.mode) {
            Ok(bound) => {
                tracing::warn!("the socket {path} was deleted, and is made again");
                ((self.listener, self.identity), self.is_lost) = (bound, false);
            }
            Err(_) if self.is_lost => {}
            Err(error) => {
                tracing::error!("the socket {path} was deleted, and cannot be made again: {error:#}");
                self.is_lost = true;
            }
        }
    }
}

impl Listener for Socket {
    type Io = UnixStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (UnixStream, SocketAddr) {
        loop {
            tokio::select! {
                (stream, address) = Listener::accept(&mut self.listener) => {
                    let _ = SockRef::from(&stream).set_send_buffer_size(SEND_BYTES);
                    return (stream, address);
                }
                _ = self.checks.tick() => if !self.is_at_path() { self.bind_again() },
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if self.is_at_path() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn try_bind(path: &Path, mode: u32) -> anyhow::Result<(UnixListener, Identity)> {
    std::os::unix::net::SocketAddr::from_pathname(path)
        .context("a socket's path has at most 107 bytes, or 103 on macOS: choose a shorter --socket")?;
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Whoever may write to the socket must be able to pass through its directory.
    DirBuilder::new().recursive(true).mode(0o700 | (mode & 0o022) >> 1).create(directory)?;
    // Two sidecars that start together take turns, or each could take the other's socket for a stale one.
    let lock = File::open(directory)?;
    lock.lock()?;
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
    Ok((socket.listen(1024)?, identity(path)?))
}

fn identity(path: &Path) -> io::Result<Identity> {
    fs::symlink_metadata(path).map(|metadata| (metadata.dev(), metadata.ino()))
}
