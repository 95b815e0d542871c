//! The TCP listener. Any user of the machine and any web page can reach a port, so each request needs a key.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::Entry;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::keys::Holder;
use super::{ApiError, Keys, listen, upstream};
use crate::telemetry;

/// A client that can only be given a base URL puts its key after this.
pub const KEY_PATH: &str = "/wring/";
pub const KEY_HEADER: &str = "x-wring-key";

/// A bound port, and the keys that open it.
pub struct Tcp {
    listener: TcpListener,
    pub(super) keys: Arc<Keys>,
    pub address: SocketAddr,
}

impl Tcp {
    pub async fn bind(address: SocketAddr, keys: Keys) -> anyhow::Result<Self> {
        let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
        Ok(Self { address: listener.local_addr()?, listener, keys: Arc::new(keys) })
    }

    pub(super) async fn serve(self, router: Router, stop: &CancellationToken) {
        // The outer router has no routes, so the key leaves the path before anything matches it or counts it.
        let guarded = Router::new().fallback_service(router).layer(from_fn_with_state(self.keys, guard));
        // Streamed events are small, and none may wait for the next. A failure only means that the peer has gone.
        listen::serve(self.listener.tap_io(|stream| _ = stream.set_nodelay(true)), guarded, stop).await;
    }
}

async fn guard(State(keys): State<Arc<Keys>>, mut request: Request, next: Next) -> Response {
    match authenticate(&keys, &mut request) {
        Ok(Holder { principal, policy }) => {
            request.extensions_mut().insert(principal);
            request.extensions_mut().insert(policy);
            next.run(request).await
        }
        Err(refusal) => {
            telemetry::request("refused", refusal.status.as_u16(), Duration::ZERO);
            refusal.into_response()
        }
    }
}

/// Finds the key, and removes it from the path and the headers so that it is never forwarded.
fn authenticate(keys: &Keys, request: &mut Request) -> Result<Holder, ApiError> {
    if !request.headers().get_all(header::ORIGIN).iter().all(is_local_origin) {
        return Err(ApiError::new(StatusCode::FORBIDDEN, "requests from other sites' pages are refused"));
    }
    let in_path = split_key(request.uri()).map(|(key, rest)| (keys.holder(key.as_bytes()), rest));
    let in_path = in_path.and_then(|(holder, rest)| {
        *request.uri_mut() = rest;
        holder
    });
    let in_headers = take_from_headers(keys, request.headers_mut());
    in_path.or(in_headers).ok_or_else(|| {
        let ways = format!("send it in the header X-Wring-Key, or start the path with {KEY_PATH}KEY");
        ApiError::new(StatusCode::UNAUTHORIZED, format!("the tokenwring key is missing or unknown: {ways}"))
    })
}

fn split_key(uri: &Uri) -> Option<(&str, Uri)> {
    let keyed = uri.path_and_query()?.as_str().strip_prefix(KEY_PATH)?;
    let (key, rest) = keyed.split_at(keyed.find(['/', '?']).unwrap_or(keyed.len()));
    Some((key, format!("/{}", rest.strip_prefix('/').unwrap_or(rest)).parse().ok()?))
}

/// MCP clients and SDKs send a key where a provider's would go. Whatever else is there is the provider's, and stays.
fn take_from_headers(keys: &Keys, headers: &mut HeaderMap) -> Option<Holder> {
    let mut found = None;
    for name in [KEY_HEADER, "authorization", "x-api-key", "x-goog-api-key"] {
        let last_word = |value: &HeaderValue| keys.holder(value.as_bytes().rsplit(|byte| *byte == b' ').next()?);
        if let Some(holder) = headers.get_all(name).iter().find_map(last_word) {
            headers.remove(name);
            found.get_or_insert(holder);
        }
    }
    found.or(take_from_project(keys, headers))
}

/// `wring wrap codex` puts its key after the user's own project, if there is one.
fn take_from_project(keys: &Keys, headers: &mut HeaderMap) -> Option<Holder> {
    let Entry::Occupied(mut entry) = headers.entry("openai-project") else { return None };
    let value = entry.get().to_str().ok()?;
    let (project, key) = value.rsplit_once(' ').unwrap_or(("", value));
    let holder = keys.holder(key.as_bytes())?;
    _ = if project.is_empty() { entry.remove() } else { entry.insert(project.parse().ok()?) };
    Some(holder)
}

/// `Origin` is not compared with `Host`, since a hostile page can point its own name at this machine (DNS rebinding).
fn is_local_origin(origin: &HeaderValue) -> bool {
    origin.to_str().ok().and_then(|origin| origin.parse().ok()).is_some_and(|url| upstream::is_loopback(&url))
}
