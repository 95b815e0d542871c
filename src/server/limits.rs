//! How much the sidecar takes on. Past a limit a client gets a refusal, and the others are not held up.

use std::time::Duration;

use axum::http::StatusCode;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::ApiError;

/// The largest request body.
pub const MAX_BODY_BYTES: usize = 64 << 20;
/// Open connections on each listener.
pub(super) const MAX_CONNECTIONS: usize = 1_000;
/// How long a client may send nothing in the middle of a body, or take nothing of a reply.
pub(super) const STALL: Duration = Duration::from_secs(30);
/// How long a connection may wait for the head of its next request.
pub(super) const IDLE: Duration = Duration::from_secs(300);
/// The slowest that a body may come, in bytes a second, once it has had [`STALL`].
pub(super) const MIN_RATE: usize = 16 << 10;

/// A body up to this size draws on a budget of its own, which large ones cannot use up.
const ORDINARY_BYTES: usize = 4 << 20;
static ORDINARY: Semaphore = Semaphore::const_new(256 << 20);
static LARGE: Semaphore = Semaphore::const_new(2 * MAX_BODY_BYTES);
/// How long a request waits for its share of a budget. Meanwhile its body is not read.
const BUDGET_TIMEOUT: Duration = Duration::from_secs(5);

/// A share of the bytes in flight, until it is dropped.
#[derive(Debug, Default)]
pub(super) struct BytePermit {
    shares: [Option<SemaphorePermit<'static>>; 2],
    bytes: usize,
}

impl BytePermit {
    /// Grows to cover `bytes` in all.
    pub async fn cover(&mut self, bytes: usize) -> Result<(), ApiError> {
        if bytes > MAX_BODY_BYTES {
            return Err(ApiError::too_large());
        }
        if bytes <= self.bytes {
            return Ok(());
        }
        let is_large = usize::from(bytes > ORDINARY_BYTES);
        let wanted = [&ORDINARY, &LARGE][is_large].acquire_many((bytes - self.bytes) as u32);
        let Ok(Ok(more)) = tokio::time::timeout(BUDGET_TIMEOUT, wanted).await else {
            return Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "too many bytes are in flight: try again"));
        };
        match &mut self.shares[is_large] {
            Some(share) => share.merge(more),
            none => *none = Some(more),
        }
        self.bytes = bytes;
        Ok(())
    }
}

/// The usual soft limit of 1,024 open files would be met before [`MAX_CONNECTIONS`].
pub fn allow_open_files() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = (8 * MAX_CONNECTIONS as u64).min(maximum.unwrap_or(u64::MAX));
    if current.is_some_and(|current| current < wanted)
        && let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum })
    {
        tracing::warn!("cannot raise the limit on open files: {error}");
    }
}

impl ApiError {
    pub fn too_large() -> Self {
        Self::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the request is over the limit of {} MiB", MAX_BODY_BYTES >> 20),
        )
    }
}
