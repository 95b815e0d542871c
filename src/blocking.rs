//! Keeping long computations off the threads that serve requests.

use crate::graph::BULK_BYTES;

/// Runs work on `bytes` bytes. Large work gets a thread of its own, since it would stall the tasks that share this one.
pub async fn spawn_if_large<T: Send + 'static>(bytes: usize, work: impl Future<Output = T> + Send + 'static) -> T {
    if bytes <= BULK_BYTES {
        return work.await;
    }
    let runtime = tokio::runtime::Handle::current();
    let finished = tokio::task::spawn_blocking(move || runtime.block_on(work)).await;
    finished.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
