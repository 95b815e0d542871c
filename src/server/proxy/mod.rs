//! The proxy: a request for a model is compressed on its way upstream, and all else passes as it is, both ways.

mod caching;
mod client;
mod coding;
mod events;
mod head;
mod headers;
mod likeness;
mod outbound;
mod recount;
mod reply;
mod route;
mod state;
mod target;
mod trail;
mod trial;
mod warm;

use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Extension, Router};

pub use self::client::Environment;
use self::head::Head;
use self::outbound::Outcome;
use self::recount::Recount;
use self::reply::Observers;
use self::route::Route;
pub use self::state::{Caching, Proxy};
use self::target::Target;
use self::trail::Trail;
pub use super::holdout::{Holdout, NotAShare};
use super::policy::Policy;
pub use super::provider::Provider;
pub use super::upstream::{BaseUrl, Upstream};
use super::{ApiError, conversation};
use crate::bill::Usage;
use crate::ccr::Principal;
use crate::record::Learner;

/// Set on a request to another tokenwring, so that it is not compressed or counted twice.
const DONE_HEADER: &str = "x-wring-done";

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
    policy: Policy,
    request: Request,
) -> Result<Response, ApiError> {
    let (parts, body) = request.into_parts();
    // The first with a name counts, so a key's own come before the sidecar's.
    let upstreams: Vec<_> = policy.upstreams.iter().chain(&proxy.upstreams).collect();
    let target = Target::of(&upstreams, &parts.uri, &parts.headers)?;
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
    let provider = target.provider.map_or("other", Provider::name);
    let conversation = conversation::named_in(&parts.headers);
    let head = Head { principal, policy, route, provider, url: target.url, headers, conversation, trial: None };
    if route.is_billed() {
        return Ok(proxy.forward_billed(head, body).await);
    }
    let learner = (route == Route::FetchReply).then(|| proxy.learner(&head));
    let reply = proxy.forward_free(parts.method, head, body).await?;
    Ok(reply::relay(reply, Observers { learner, ..Observers::default() }))
}

impl Proxy {
    fn learner(&self, head: &Head) -> Learner {
        Learner::new(self.compressor.recorder().clone(), head.principal.clone())
    }

    /// Sends a request that no model answers. Only one that counts a conversation's tokens is shortened.
    async fn forward_free(
        self: Arc<Self>,
        method: Method,
        mut head: Head,
        body: Body,
    ) -> Result<reqwest::Response, ApiError> {
        let body = if head.route == Route::Count {
            self.clone().prepare(&mut head, body).await?.0
        } else if body.is_end_stream() {
            Bytes::new().into()
        } else {
            reqwest::Body::wrap_stream(body.into_data_stream())
        };
        self.clients.send(method, head.url, head.headers, body).await
    }

    /// Sends a conversation to a model. The reply has the trail's headers, even if it is an error of our own.
    async fn forward_billed(self: Arc<Self>, mut head: Head, body: Body) -> Response {
        let mut trail = Trail::begin(self.compressor.ledger(), &head);
        let sent = async {
            let prepared = self.clone().prepare(&mut head, body).await;
            trail.set_conversation(&head);
            let (body, outcome) = prepared?;
            let Outcome { changes, is_unread, breakpoints, was_kept_warm, learner, plan, waits, .. } = outcome;
            let recount = Recount::for_client(&head.headers, changes.tokens_saved());
            let entry = &mut trail.entry;
            (entry.changes, entry.is_unread) = (changes, is_unread);
            (entry.breakpoints, entry.was_kept_warm) = (breakpoints, was_kept_warm);
            let reply = self.clients.send(Method::POST, head.url, head.headers, body).await?;
            Ok::<_, ApiError>((reply, learner, recount, plan, waits))
        };
        let (sent, headers) = (sent.await, trail.headers());
        let mut response = match sent {
            Ok((reply, learner, recount, plan, waits)) => {
                trail.answered(&reply);
                let runtime = tokio::runtime::Handle::current();
                let on_usage = Box::new(move |usage: Option<Usage>| {
                    trail.end(usage);
                    if let Some((plan, usage)) = plan.zip(usage) {
                        runtime.spawn(async move { plan.run(self.compressor.ledger(), &self.clients, usage).await });
                    }
                });
                reply::relay(reply, Observers { on_usage: Some(on_usage), learner, recount, waits })
            }
            Err(error) => {
                trail.entry.status = Some(error.status.as_u16());
                error.into_response()
            }
        };
        response.headers_mut().extend(headers);
        response
    }
}
