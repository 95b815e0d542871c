//! The proxy: a request for a model is compressed on its way upstream, and all else passes as it is, both ways.

mod client;
mod coding;
mod events;
mod headers;
mod outbound;
mod recount;
mod remote;
mod reply;
mod route;
mod upstream;

use std::sync::Arc;

use axum::body::{Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use axum::routing::any;
use axum::{Extension, Router};
use http_body_util::Full;

use self::client::Clients;
pub use self::client::Environment;
use self::recount::Recount;
use self::remote::{Histories, Learner};
use self::reply::Observers;
use self::route::Route;
use self::upstream::Target;
pub(super) use self::upstream::is_loopback;
pub use self::upstream::{BaseUrl, Provider, Upstream};
use super::ApiError;
use crate::Compressor;
use crate::ccr::Principal;
use crate::ledger::Bill;

/// One tokenwring tells the next that the request is compressed, and that its usage is counted.
const DONE_HEADER: &str = "x-wring-done";

/// The upstreams, and what has been saved on the way to them.
pub struct Proxy {
    compressor: Arc<Compressor>,
    upstreams: Vec<Upstream>,
    clients: Clients,
    histories: Arc<Histories>,
}

impl Proxy {
    pub fn new(compressor: Arc<Compressor>, upstreams: Vec<Upstream>) -> Self {
        let histories = Arc::new(Histories::new(compressor.ccr.clone()));
        Self { compressor, upstreams, clients: Clients::default(), histories }
    }

    /// Follows a client's own proxy and certificate settings.
    pub fn with(self, environment: Environment) -> Self {
        Self { clients: Clients::new(environment), ..self }
    }

    /// For the requests that have gone upstream since this process started.
    pub fn bill(&self) -> Bill {
        let totals = self.compressor.ledger.totals(None);
        Bill::of("total", totals.iter().filter(|(_, account, _)| account.provider.is_some()))
    }
}

pub(super) fn routes(proxy: &Arc<Proxy>) -> Router {
    // One handler takes them all. The patterns are there to be the metrics' labels.
    let prefixed = proxy.upstreams.iter().map(|upstream| format!("/{}/{{*path}}", upstream.name));
    let bare = ["/v1/messages", "/v1/chat/completions", "/v1/responses", "/v1beta/{*path}", "/{*path}", "/"];
    let patterns = prefixed.chain(bare.map(String::from));
    patterns.fold(Router::new(), |router, pattern| router.route(&pattern, any(forward))).with_state(proxy.clone())
}

/// When the client hangs up, this future or its response's body is dropped, and the upstream call with it.
async fn forward(
    State(proxy): State<Arc<Proxy>>,
    Extension(principal): Extension<Principal>,
    request: Request,
) -> Result<Response, ApiError> {
    let (parts, body) = request.into_parts();
    let target = Target::of(&proxy.upstreams, &parts.uri, &parts.headers)?;
    if headers::asks_for_websocket(&parts.headers) {
        // Codex falls back to HTTP at once on this status, and only after seven tries on any other.
        return Err(ApiError::new(StatusCode::UPGRADE_REQUIRED, "tokenwring does not proxy WebSockets: use HTTP"));
    }
    let is_done = parts.headers.contains_key(DONE_HEADER);
    let route = if is_done { Route::Other } else { Route::of(&parts.method, parts.uri.path()) };

    let mut headers = headers::forwarded(&parts.headers);
    if target.is_tokenwring() {
        headers.insert(DONE_HEADER, HeaderValue::from_static("1"));
    }
    let mut observers = Observers::default();
    let mut entry = route.is_billed().then(|| proxy.compressor.ledger.begin(&principal));
    entry.iter_mut().for_each(|entry| entry.provider = Some(target.provider.map_or("other", Provider::name)));
    let body = if route.has_conversation() {
        let (bytes, outcome) = proxy.clone().prepare(body, &mut headers, principal.clone(), route).await?;
        observers.recount = Recount::for_client(&headers, outcome.changes.tokens_saved());
        if let Some(entry) = &mut entry {
            (entry.changes, entry.is_unread) = (outcome.changes, outcome.is_unread);
        }
        observers.learner = outcome.learner;
        // Given plain bytes, reqwest would keep them until the reply, and with them their share of the budget.
        reqwest::Body::wrap(Full::new(bytes))
    } else if body.is_end_stream() {
        Bytes::new().into()
    } else {
        reqwest::Body::wrap_stream(body.into_data_stream())
    };
    let reply = proxy.clients.send(parts.method, target.url, headers, body).await?;
    if route == Route::FetchReply {
        observers.learner = Some(Learner::new(proxy.histories.clone(), principal));
    } else if let Some(mut entry) = entry {
        entry.status = Some(reply.status().as_u16());
        observers.on_usage = Some(Box::new(move |usage| entry.end(usage)));
    }
    Ok(reply::relay(reply, observers))
}
