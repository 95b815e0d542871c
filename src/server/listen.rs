//! Accepting connections, and draining them on shutdown.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;

use super::ApiError;
use super::limits::{IDLE, MAX_CONNECTIONS, STALL};

/// How long requests in flight get to finish. It is below the 30 seconds after which Kubernetes kills a pod.
const DRAIN: Duration = Duration::from_secs(25);
/// How many connections past the limit are being told so, and how long each has to ask. Any more are closed at once.
const REFUSALS: usize = 100;
const REFUSAL_WAIT: Duration = Duration::from_secs(1);

pub(super) async fn serve(mut listener: impl Listener, router: Router, stop: &CancellationToken) {
    let connections = GracefulShutdown::new();
    let (places, refusals) = (Arc::new(Semaphore::new(MAX_CONNECTIONS)), Arc::new(Semaphore::new(REFUSALS)));
    let refuse = Router::new().fallback(async || {
        ApiError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("{MAX_CONNECTIONS} connections are open already: try again"),
        )
    });
    while let Some((stream, _)) = stop.run_until_cancelled(listener.accept()).await {
        let mut http = http1::Builder::new();
        let (place, routes) = if let Ok(place) = places.clone().try_acquire_owned() {
            http.header_read_timeout(IDLE);
            (place, &router)
        } else if let Ok(place) = refusals.clone().try_acquire_owned() {
            http.header_read_timeout(REFUSAL_WAIT).keep_alive(false);
            (place, &refuse)
        } else {
            continue;
        };
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(STALL));
        let (io, service) = (TokioIo::new(Box::pin(stream)), TowerToHyperService::new(routes.clone()));
        let connection = connections.watch(http.timer(TokioTimer::new()).serve_connection(io, service));
        tokio::spawn(async move {
            if let Err(error) = connection.await {
                tracing::debug!("a connection ended: {error}");
            }
            drop(place);
        });
    }
    drop(listener);
    if tokio::time::timeout(DRAIN, connections.shutdown()).await.is_err() {
        tracing::warn!("some requests were still open after {} seconds", DRAIN.as_secs());
    }
}
