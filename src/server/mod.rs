//! The sidecar: HTTP/1.1 in front of a [`Compressor`](crate::Compressor).

mod api;
mod body;
mod conversation;
mod error;
mod holdout;
mod keys;
mod limits;
mod listen;
pub mod mcp;
mod observe;
mod policy;
mod principal;
mod provider;
pub mod proxy;
mod reload;
mod socket;
mod stream;
mod tcp;
mod upstream;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use axum::middleware::from_fn;
pub use conversation::CONVERSATION_HEADER;
pub use error::ApiError;
pub use keys::Keys;
pub use limits::{MAX_BODY_BYTES, allow_open_files};
pub use principal::PRINCIPAL_HEADER;
pub use tcp::{KEY_HEADER, KEY_PATH, Tcp};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::proxy::{Caching, Holdout, Proxy, Upstream};
use crate::Compressor;

/// Where to listen, and where the proxy sends what it gets.
pub struct Listeners {
    pub socket: PathBuf,
    /// The socket's permissions.
    pub socket_mode: u32,
    /// Serves metrics and health alone.
    pub metrics: Option<SocketAddr>,
    /// Serves what the socket serves, to those who have a key.
    pub tcp: Option<Tcp>,
    pub upstreams: Vec<Upstream>,
    pub caching: Caching,
    /// The share of new conversations that the proxy leaves alone, for keys that have no share of their own.
    pub holdout: Option<Holdout>,
    /// What the controls of a trial get too besides the base URL, for its report.
    pub shared: Vec<String>,
}

impl Listeners {
    /// A private socket, and nothing else.
    pub fn socket(socket: PathBuf) -> Self {
        Self {
            socket,
            socket_mode: 0o600,
            metrics: None,
            tcp: None,
            upstreams: Vec::new(),
            caching: Caching::default(),
            holdout: None,
            shared: Vec::new(),
        }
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
    compressor.pipelines().log_warnings();
    compressor.warm_up();
    let watcher = reload::watch(compressor.clone())?;
    let on_hangup = keys::watch(listeners.tcp.as_ref().map(|tcp| tcp.keys.clone()))?;
    let socket = socket::bind(&listeners.socket, listeners.socket_mode)?;
    tracing::info!("listening on {}", listeners.socket.display());

    let proxy = Proxy::new(compressor.clone(), listeners.upstreams).with_shared(listeners.shared);
    let proxy = Arc::new(proxy.with_caching(listeners.caching).with_holdout(listeners.holdout));
    let routes = routes(&compressor, &stop).merge(proxy::routes(&proxy));
    let on_socket = listen::serve(socket, finished(routes.clone().layer(from_fn(principal::from_header))), &stop);
    let on_tcp = async {
        if let Some(tcp) = listeners.tcp {
            tracing::info!("listening on http://{}", tcp.address);
            tokio::join!(tcp.serve(finished(routes), &stop), stop.run_until_cancelled(on_hangup));
        }
    };
    let on_metrics = async {
        if let Some(listener) = metrics {
            if let Ok(address) = listener.local_addr() {
                tracing::info!("metrics on http://{address}/metrics");
            }
            listen::serve(listener, finished(observe::routes(&compressor)), &stop).await;
        }
    };
    tokio::join!(
        on_socket,
        on_tcp,
        on_metrics,
        stop.run_until_cancelled(watcher),
        stop.run_until_cancelled(observe::upkeep())
    );
    Ok(())
}

/// What one launch of `wring wrap` serves: the API on a socket, and on TCP the proxy, the API and MCP.
/// Both listen when this returns, and the future answers them until it is dropped.
pub fn launch(
    compressor: &Arc<Compressor>,
    proxy: &Arc<Proxy>,
    tcp: Tcp,
    socket: &Path,
) -> anyhow::Result<impl Future<Output = ()> + use<>> {
    compressor.warm_up();
    let socket = socket::bind(socket, 0o600)?;
    let on_socket = finished(api::routes(compressor).layer(from_fn(principal::from_header)));
    let on_tcp = finished(api::routes(compressor).merge(mcp::routes(compressor)).merge(proxy::routes(proxy)));
    Ok(async move {
        let never = CancellationToken::new();
        tokio::join!(listen::serve(socket, on_socket, &never), tcp.serve(on_tcp, &never));
    })
}

/// All that a principal may ask for, but for the proxy.
fn routes(compressor: &Arc<Compressor>, stop: &CancellationToken) -> Router {
    api::routes(compressor)
        .merge(stream::routes(compressor, stop))
        .merge(observe::routes(compressor))
        .merge(mcp::routes(compressor))
}

/// Adds what every listener has: JSON errors for wrong routes, and metrics.
fn finished(router: Router) -> Router {
    router.fallback(error::no_route).method_not_allowed_fallback(error::wrong_method).layer(from_fn(observe::measure))
}
