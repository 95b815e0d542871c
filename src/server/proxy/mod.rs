//! The proxy: a request for a model is compressed on its way upstream, and all else passes as it is, both ways.

mod client;
mod coding;
mod headers;
mod upstream;

use std::io::Write;
use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::Response;
use axum::routing::any;
use axum::{Extension, Router};
use futures_util::TryStreamExt;
use http_body_util::BodyExt;

use self::client::Clients;
pub use self::client::Environment;
use self::coding::Coding;
use self::upstream::Target;
pub(super) use self::upstream::is_loopback;
pub use self::upstream::{BaseUrl, Provider, Upstream};
use super::{ApiError, body};
use crate::bill::{Meter, Usage};
use crate::ccr::Principal;
use crate::turn::Totals;
use crate::{Caller, Compressor, Error, Options, ledger, telemetry};

/// One tokenwring tells the next that the request is compressed, and that its usage is counted.
const DONE_HEADER: &str = "x-wring-done";

/// How the paths end that carry a conversation. Gateways put what they like before that.
const GENERATES: [&str; 10] = [
    "/messages",
    "/chat/completions",
    "/responses",
    "/responses/compact",
    ":generateContent",
    ":streamGenerateContent",
    ":rawPredict",
    ":streamRawPredict",
    "/invoke",
    "/invoke-with-response-stream",
];
const COUNTS: [&str; 4] =
    ["/messages/count_tokens", "/responses/input_tokens", ":countTokens", "count-tokens:rawPredict"];

/// The upstreams, and what has been saved on the way to them.
pub struct Proxy {
    compressor: Arc<Compressor>,
    upstreams: Vec<Upstream>,
    clients: Clients,
    /// Over the requests that a model was asked to answer. Counting tokens costs nothing, so it saves nothing.
    pub totals: Totals,
}

impl Proxy {
    pub fn new(compressor: Arc<Compressor>, upstreams: Vec<Upstream>) -> Self {
        Self { compressor, upstreams, clients: Clients::default(), totals: Totals::default() }
    }

    /// Follows a client's own proxy and certificate settings.
    pub fn with(self, environment: Environment) -> Self {
        Self { clients: Clients::new(environment), ..self }
    }

    /// The body to send in place of `bytes`, if there is a shorter one.
    async fn shorten(&self, bytes: &[u8], principal: Principal, counts: bool) -> Result<Option<String>, ApiError> {
        let Ok(text) = body::text(bytes) else { return Ok(None) };
        // Only the request can tell: even under `wring wrap`, a sub-agent may lack the tool.
        let options = Options { principal, caller: Caller::Proxy, is_count: counts, ..Options::default() };
        match self.compressor.compress(text, &options).await {
            Ok(shorter) => {
                if !counts {
                    self.totals.add(&shorter.stats.total);
                }
                Ok(shorter.compressed.then_some(shorter.body))
            }
            Err(error @ (Error::Store(_) | Error::Stopped(_))) => Err(error.into()),
            // The provider knows better what is wrong with it, if anything is.
            Err(_) => Ok(None),
        }
    }

    /// Compresses a body, and makes `headers` describe the result.
    async fn rewrite(
        self: Arc<Self>,
        body: Body,
        headers: &mut HeaderMap,
        principal: Principal,
        counts: bool,
    ) -> Result<Bytes, ApiError> {
        let bytes = body::read(body).await?;
        let Some(decoded) = coding::decoded(headers, &bytes).await? else { return Ok(bytes) };
        let shorter = crate::aside(decoded.len(), async move { self.shorten(&decoded, principal, counts).await });
        let Some(shorter) = shorter.await? else { return Ok(bytes) };
        drop(bytes);
        headers.remove(header::CONTENT_ENCODING);
        headers.insert(header::CONTENT_LENGTH, shorter.len().into());
        // It counts among the bytes in flight until the upstream has taken it.
        body::hold(shorter.into()).await
    }

    /// The one place where a reply's usage is reported.
    fn used(&self, provider: &'static str, usage: Usage) {
        telemetry::provider_usage(provider, usage);
        let Usage { input, cache_read: cache_read_tokens, cache_write: cache_write_tokens, .. } = usage;
        let input_tokens = input.saturating_add(cache_read_tokens).saturating_add(cache_write_tokens);
        self.compressor.ledger.usage(provider, ledger::Usage { input_tokens, cache_read_tokens, cache_write_tokens });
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
    let is_ours = parts.method == Method::POST && !parts.headers.contains_key(DONE_HEADER);
    let ends_in = |endings: &[&str]| is_ours && endings.iter().any(|ending| parts.uri.path().ends_with(ending));
    let (generates, counts) = (ends_in(&GENERATES), ends_in(&COUNTS));

    let mut headers = headers::forwarded(&parts.headers);
    if target.is_tokenwring() {
        headers.insert(DONE_HEADER, HeaderValue::from_static("1"));
    }
    let body = if (generates || counts) && !headers::seals_body(&headers) {
        proxy.clone().rewrite(body, &mut headers, principal, counts).await?.into()
    } else if body.is_end_stream() {
        Bytes::new().into()
    } else {
        reqwest::Body::wrap_stream(body.into_data_stream())
    };
    let reply = proxy.clients.send(parts.method, target.url, headers, body).await?;
    let provider = target.provider.map_or("other", Provider::name);
    Ok(relay(reply, (generates && !counts).then_some(move |usage| proxy.used(provider, usage))))
}

/// Each chunk goes on as it comes, still encoded. A copy is decoded for the meter.
fn relay(reply: reqwest::Response, report: Option<impl FnMut(Usage) + Send + 'static>) -> Response {
    let (mut parts, body) = axum::http::Response::from(reply).into_parts();
    let coding = Coding::of(&parts.headers);
    let mut meter = report.zip(coding).and_then(|(report, coding)| coding.decoder(Meter::new(report)).ok());
    parts.headers = headers::end_to_end(&parts.headers);
    // The upstream's version of HTTP is not the client's.
    parts.version = axum::http::Version::default();
    let chunks = body.into_data_stream().inspect_ok(move |chunk| {
        if meter.as_mut().is_some_and(|meter| meter.write_all(chunk).and_then(|()| meter.flush()).is_err()) {
            meter = None;
        }
    });
    let chunks = chunks.or_else(|error| async {
        // An error drops the connection. What came just before it may say why, so that is written out first.
        tokio::task::yield_now().await;
        Err(error.without_url())
    });
    Response::from_parts(parts, Body::from_stream(chunks))
}
