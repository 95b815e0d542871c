//! Where a request goes. The choice is among the configured upstreams, and no part of a request becomes a host.

use axum::http::{HeaderMap, StatusCode, Uri};
use reqwest::Url;

use crate::server::provider::{Provider, rest_after};
use crate::server::upstream::{BaseUrl, Upstream};
use crate::server::{ApiError, KEY_PATH};

/// Where one request is sent.
pub(super) struct Target {
    /// `None` for a route of no known provider.
    pub provider: Option<Provider>,
    pub url: Url,
}

impl Target {
    pub fn of(upstreams: &[&Upstream], uri: &Uri, headers: &HeaderMap) -> Result<Self, ApiError> {
        let path = uri.path();
        if has_parent_segment(path) {
            return Err(ApiError::bad_request(
                "the path has a `..` segment, which could leave the upstream's own path",
            ));
        }
        let prefixed = upstreams.iter().find_map(|it| Some((*it, rest_after(path.get(1..)?, &it.name)?)));
        let owned = || Some((named(upstreams, Provider::of_route(path)?)?, path));
        let Some((upstream, path)) = prefixed.or_else(owned) else {
            let base = shared_base(upstreams).ok_or_else(no_provider)?;
            return Ok(Self { provider: None, url: base.join(path, uri.query()) });
        };
        Ok(Self { provider: Some(upstream.provider), url: upstream.url(path, uri.query(), headers) })
    }

    /// Whether the upstream is itself a tokenwring, as it is under a nested `wring wrap`.
    pub fn is_tokenwring(&self) -> bool {
        self.url.path().starts_with(KEY_PATH)
    }
}

fn named<'a>(upstreams: &[&'a Upstream], provider: Provider) -> Option<&'a Upstream> {
    upstreams.iter().copied().find(|upstream| upstream.name == provider.name())
}

/// The address that all hosted providers were given, if there is one: then no route needs a guess.
fn shared_base<'a>(upstreams: &[&'a Upstream]) -> Option<&'a BaseUrl> {
    let hosted = Provider::ALL.into_iter().filter(|provider| provider.is_hosted());
    let mut bases = hosted.map(|provider| named(upstreams, provider)?.base.as_ref());
    bases.next()?.filter(|first| bases.all(|other| other == Some(first)))
}

fn no_provider() -> ApiError {
    ApiError::new(
        StatusCode::NOT_FOUND,
        "no such route: if it is a provider's, say whose with the prefix /anthropic, /openai or /gemini \
         (Ollama's need --ollama-upstream)",
    )
}

/// URLs read `%2e` as a dot and `\` as a slash.
fn has_parent_segment(path: &str) -> bool {
    let is_parent = |segment: &str| ["..", ".%2e", "%2e.", "%2e%2e"].iter().any(|it| segment.eq_ignore_ascii_case(it));
    path.split(['/', '\\']).any(is_parent)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(base: Option<&str>, uri: &str, headers: &HeaderMap) -> Result<String, StatusCode> {
        let upstreams = Provider::ALL.map(|provider| Upstream::of(provider, base.map(|base| base.parse().unwrap())));
        Target::of(&upstreams.each_ref(), &uri.parse().unwrap(), headers)
            .map(|it| it.url.into())
            .map_err(|error| error.status)
    }

    #[test]
    fn each_provider_has_its_usual_host() {
        for (uri, url) in [
            ("/v1/messages?beta=true", "https://api.anthropic.com/v1/messages?beta=true"),
            ("/anthropic/v1/models", "https://api.anthropic.com/v1/models"),
            ("/anthropic/v1/v1/messages", "https://api.anthropic.com/v1/messages"),
            ("/anthropic/messages", "https://api.anthropic.com/v1/messages"),
            ("/gemini/models/m:countTokens", "https://generativelanguage.googleapis.com/v1beta/models/m:countTokens"),
            ("/v1/responses/compact", "https://api.openai.com/v1/responses/compact"),
            ("/v1/completions", "https://api.openai.com/v1/completions"),
            ("/v1beta/models", "https://generativelanguage.googleapis.com/v1beta/models"),
            ("/v1/models/m:countTokens", "https://generativelanguage.googleapis.com/v1/models/m:countTokens"),
            ("/gemini/v1internal:countTokens", "https://cloudcode-pa.googleapis.com/v1internal:countTokens"),
        ] {
            assert_eq!(resolve(None, uri, &HeaderMap::new()).as_deref(), Ok(url));
        }
    }

    #[test]
    fn a_chatgpt_login_goes_to_chatgpt_unless_an_upstream_is_set() {
        let headers = HeaderMap::from_iter([("chatgpt-account-id".parse().unwrap(), "1".parse().unwrap())]);
        let url = |base| resolve(base, "/openai/v1/responses", &headers).unwrap();
        assert_eq!(url(None), "https://chatgpt.com/backend-api/codex/responses");
        assert_eq!(url(Some("https://example.com")), "https://example.com/v1/responses");
    }

    #[test]
    fn a_version_is_added_only_where_the_programs_sdk_would_have_added_it() {
        let gateway = Some("https://example.com");
        for (chosen, own, url) in [
            (gateway, None, "https://example.com/v1/messages"),
            (None, Some("https://api.anthropic.com/"), "https://api.anthropic.com/v1/messages"),
            (None, gateway, "https://example.com/messages"),
        ] {
            let [chosen, own] = [chosen, own].map(|url| url.map(|url| url.parse().unwrap()));
            let upstreams = [Upstream::for_program(Provider::Anthropic, chosen, own)];
            let target = Target::of(&upstreams.each_ref(), &"/anthropic/messages".parse().unwrap(), &HeaderMap::new());
            assert_eq!(target.unwrap().url.as_str(), url);
        }
    }

    #[test]
    fn a_shared_route_is_not_guessed() {
        for uri in ["/v1/models", "/v1/files/1", "/v1/messagesx", "/anthropicx/v1/models", "/"] {
            assert_eq!(resolve(None, uri, &HeaderMap::new()), Err(StatusCode::NOT_FOUND), "{uri}");
        }
    }

    #[test]
    fn a_base_keeps_its_path_and_query_and_its_version_is_not_doubled() {
        let url = resolve(Some("https://example.com/api/v1/?team=a"), "/v1/responses?b=c", &HeaderMap::new());
        assert_eq!(url.unwrap(), "https://example.com/api/v1/responses?team=a&b=c");
    }

    #[test]
    fn a_path_never_changes_the_host_or_leaves_the_base() {
        let url = |uri| resolve(Some("https://example.com/team"), uri, &HeaderMap::new());
        assert_eq!(url("/openai//example.org/x").unwrap(), "https://example.com/team//example.org/x");
        assert_eq!(url("http://example.org/v1/messages").unwrap(), "https://example.com/team/v1/messages");
        assert_eq!(url("/openai/../admin"), Err(StatusCode::BAD_REQUEST));
        assert_eq!(url("/openai/%2E%2e/admin"), Err(StatusCode::BAD_REQUEST));
        assert!(url("/openai:1@example.org/").unwrap().starts_with("https://example.com/team/"));
    }
}
