//! The sidecar: HTTP/1.1 in front of a [`Compressor`](crate::Compressor).

mod api;
mod body;
mod error;
mod limits;
mod listen;
mod observe;
mod principal;
mod reload;
mod socket;
mod stream;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use axum::middleware::from_fn;
pub use error::ApiError;
pub use limits::{MAX_BODY_BYTES, allow_open_files};
pub use principal::PRINCIPAL_HEADER;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::Compressor;

/// Where to listen.
#[derive(Debug, Clone)]
pub struct Listeners {
    pub socket: PathBuf,
    /// The socket's permissions.
    pub socket_mode: u32,
    /// Serves metrics and health alone.
    pub metrics: Option<SocketAddr>,
}

impl Listeners {
    /// A private socket, and nothing else.
    pub fn socket(socket: PathBuf) -> Self {
        Self { socket, socket_mode: 0o600, metrics: None }
    }
}

/// Serves until `stop` is cancelled, and then until the requests in flight are answered. Call
/// [`telemetry::install`](crate::telemetry::install) before making the compressor, or its metrics are not recorded.
pub async fn serve(compressor: Arc<Compressor>, listeners: Listeners, stop: CancellationToken) -> anyhow::Result<()> {
    let metrics = match listeners.metrics {
        Some(address) => Some(TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?),
        None => None,
    };
    allow_open_files();
    let watcher = reload::watch(compressor.clone())?;
    let (socket, _claim) = socket::bind(&listeners.socket, listeners.socket_mode)?;
    tracing::info!("listening on {}", listeners.socket.display());

    let on_socket = routes(&compressor, &stop).layer(from_fn(principal::from_header));
    let on_socket = listen::serve(socket, finished(on_socket), &stop);
    let on_metrics = async {
        if let Some(listener) = metrics {
            if let Ok(address) = listener.local_addr() {
                tracing::info!("metrics on http://{address}/metrics");
            }
            listen::serve(listener, finished(observe::routes(&compressor)), &stop).await;
        }
    };
    tokio::join!(on_socket, on_metrics, stop.run_until_cancelled(watcher), stop.run_until_cancelled(observe::upkeep()));
    Ok(())
}

/// All that a principal may ask for.
fn routes(compressor: &Arc<Compressor>, stop: &CancellationToken) -> Router {
    api::routes(compressor).merge(stream::routes(compressor, stop)).merge(observe::routes(compressor))
}

/// Adds what every listener has: JSON errors for wrong routes, and metrics.
fn finished(router: Router) -> Router {
    router.fallback(error::no_route).method_not_allowed_fallback(error::wrong_method).layer(from_fn(observe::measure))
}
