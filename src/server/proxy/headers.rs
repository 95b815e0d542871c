//! The headers that belong to one connection, and so stop at a proxy.

use axum::http::{HeaderMap, HeaderName, header};

const HOP_BY_HOP: [&str; 9] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// A reply's headers, as its client gets them.
pub(super) fn end_to_end(headers: &HeaderMap) -> HeaderMap {
    without(headers, |_| false)
}

/// A request's headers, as the upstream gets them. Those that are addressed to tokenwring stop here.
pub(super) fn forwarded(headers: &HeaderMap) -> HeaderMap {
    without(headers, |name| name == header::HOST || name == header::EXPECT || name.as_str().starts_with("x-wring-"))
}

pub(super) fn asks_for_websocket(headers: &HeaderMap) -> bool {
    list(headers, header::UPGRADE).any(|protocol| protocol.eq_ignore_ascii_case("websocket"))
}

/// Whether a signature or a digest covers the body, so that changing it would fail the request.
pub(super) fn is_body_signed(headers: &HeaderMap) -> bool {
    headers.get(header::AUTHORIZATION).is_some_and(|value| value.as_bytes().starts_with(b"AWS4-"))
        || ["content-digest", "content-md5", "digest"].iter().any(|name| headers.contains_key(*name))
}

fn without(headers: &HeaderMap, is_ours: impl Fn(&HeaderName) -> bool) -> HeaderMap {
    let named: Vec<_> = list(headers, header::CONNECTION).chain(HOP_BY_HOP).collect();
    let stops = |name: &HeaderName| is_ours(name) || named.iter().any(|it| it.eq_ignore_ascii_case(name.as_str()));
    headers.iter().filter(|(name, _)| !stops(name)).map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn list(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers
        .get_all(name)
        .into_iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|it| it.split(','))
        .map(str::trim)
}
