//! Where a request goes. The choice is among the configured upstreams, and no part of a request becomes a host.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use axum::http::{HeaderMap, StatusCode, Uri};
use reqwest::Url;

use crate::server::{ApiError, KEY_PATH};

/// Codex sends this under a ChatGPT login, whose token the API's host does not take.
pub(super) const CHATGPT_HEADER: &str = "chatgpt-account-id";

/// Routes that one provider alone has, and that so need no prefix.
const OWN_ROUTES: [(Provider, &[&str]); 4] = [
    (Provider::Anthropic, &["/v1/messages", "/v1/complete", "/api/hello"]),
    (
        Provider::OpenAi,
        &[
            "/v1/chat/completions",
            "/v1/responses",
            "/v1/conversations",
            "/v1/completions",
            "/v1/embeddings",
            "/v1/moderations",
            "/v1/audio",
            "/v1/images",
        ],
    ),
    (Provider::Gemini, &["/v1beta", "/v1alpha", "/upload/v1beta", "/v1/interactions"]),
    (
        Provider::Ollama,
        &[
            "/api/chat",
            "/api/generate",
            "/api/embed",
            "/api/embeddings",
            "/api/tags",
            "/api/show",
            "/api/ps",
            "/api/version",
        ],
    ),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    Anthropic,
    OpenAi,
    Gemini,
    Ollama,
}

impl Provider {
    pub const ALL: [Self; 4] = [Self::Anthropic, Self::OpenAi, Self::Gemini, Self::Ollama];

    /// Whether a sidecar serves it with no upstream given. Ollama's usual host is this machine and asks for no key, so
    /// serving it unasked would open it to all of the sidecar's clients.
    pub fn is_hosted(self) -> bool {
        self != Self::Ollama
    }

    /// Its path prefix, and its label in the metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
        }
    }

    fn owning(path: &str) -> Option<Self> {
        let is_under = |route: &&str| rest_after(path, route).is_some();
        let listed = OWN_ROUTES.iter().find(|(_, routes)| routes.iter().any(is_under)).map(|(provider, _)| *provider);
        let is_gemini_method = [":generateContent", ":streamGenerateContent", ":countTokens", ":embedContent"]
            .iter()
            .any(|method| path.starts_with("/v1/models/") && path.ends_with(method));
        listed.or((is_gemini_method || path.starts_with("/v1internal")).then_some(Self::Gemini))
    }

    /// The version that belongs before `path`, if that is one of its routes written without one.
    fn missing_version(self, path: &str) -> Option<&'static str> {
        let (version, routes): (_, &[_]) = match self {
            Self::Anthropic => ("/v1", &["/messages", "/models", "/files", "/skills"]),
            Self::OpenAi => ("/v1", &["/chat", "/responses", "/conversations", "/embeddings", "/models", "/files"]),
            Self::Gemini => ("/v1beta", &["/models", "/interactions", "/cachedContents", "/files"]),
            Self::Ollama => return None,
        };
        routes.iter().any(|route| rest_after(path, route).is_some()).then_some(version)
    }

    fn is_own_host(self, base: &BaseUrl) -> bool {
        self.usual("", &HeaderMap::new()).0.parse().is_ok_and(|own: BaseUrl| own == *base)
    }

    /// The provider's own host for a route, and the path there. Subscriptions are served apart from API keys.
    fn usual<'a>(self, path: &'a str, headers: &HeaderMap) -> (&'static str, &'a str) {
        match self {
            Self::Anthropic => ("https://api.anthropic.com", path),
            Self::OpenAi if headers.contains_key(CHATGPT_HEADER) => {
                ("https://chatgpt.com/backend-api/codex", rest_after(path, "/v1").unwrap_or(path))
            }
            Self::OpenAi => ("https://api.openai.com", path),
            Self::Gemini if path.starts_with("/v1internal") => ("https://cloudcode-pa.googleapis.com", path),
            Self::Gemini => ("https://generativelanguage.googleapis.com", path),
            Self::Ollama => ("http://127.0.0.1:11434", path),
        }
    }
}

/// An upstream's address. Any part after its host may be a credential, so only the origin is ever shown.
#[derive(Clone, PartialEq, Eq)]
pub struct BaseUrl(Url);

#[derive(Debug, thiserror::Error)]
#[error("expected a URL that starts with http:// or https://")]
pub struct NotABaseUrl;

impl FromStr for BaseUrl {
    type Err = NotABaseUrl;

    fn from_str(text: &str) -> Result<Self, NotABaseUrl> {
        Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(Self).ok_or(NotABaseUrl)
    }
}

impl fmt::Debug for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

impl BaseUrl {
    /// Whether it ends in `/v1`, as the base URLs of OpenAI's SDKs do.
    pub fn has_version(&self) -> bool {
        self.path().ends_with("/v1")
    }

    fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    fn join(&self, path: &str, query: Option<&str>) -> Url {
        let path = rest_after(path, "/v1").filter(|_| self.has_version()).unwrap_or(path);
        let queries: Vec<_> = self.0.query().into_iter().chain(query).collect();
        let mut url = self.0.clone();
        url.set_path(&[self.path(), path].concat());
        url.set_query(Some(queries.join("&")).filter(|_| !queries.is_empty()).as_deref());
        url
    }
}

/// What is served under `/{name}/`.
#[derive(Debug, Clone)]
pub struct Upstream {
    pub name: String,
    pub provider: Provider,
    /// `None` is the provider's own host.
    pub base: Option<BaseUrl>,
    /// It stands for the provider's own host. Some SDKs add the API's version to their paths only for that host, and
    /// cannot tell behind the proxy, so the proxy adds it.
    adds_version: bool,
}

impl Upstream {
    /// An upstream under its provider's name, which also takes the provider's routes that have no prefix.
    pub fn of(provider: Provider, base: Option<BaseUrl>) -> Self {
        let adds_version = base.as_ref().is_none_or(|base| provider.is_own_host(base));
        Self { name: provider.name().into(), provider, base, adds_version }
    }

    /// For a wrapped program: `chosen` if the user gave us an upstream, or else the base URL that the program had.
    pub fn for_program(provider: Provider, chosen: Option<BaseUrl>, own: Option<BaseUrl>) -> Self {
        let own = Self::of(provider, own);
        Self { base: chosen.or(own.base), ..own }
    }
}

/// Where one request is sent.
pub(super) struct Target {
    /// `None` for a route of no known provider.
    pub provider: Option<Provider>,
    pub url: Url,
}

impl Target {
    pub fn of(upstreams: &[&Upstream], uri: &Uri, headers: &HeaderMap) -> Result<Self, ApiError> {
        let path = uri.path();
        if climbs(path) {
            return Err(ApiError::bad_request(
                "the path has a `..` segment, which could leave the upstream's own path",
            ));
        }
        let prefixed = upstreams.iter().find_map(|it| Some((*it, rest_after(path.get(1..)?, &it.name)?)));
        let owned = || Some((named(upstreams, Provider::owning(path)?)?, path));
        let Some((upstream, path)) = prefixed.or_else(owned) else {
            let base = only_base(upstreams).ok_or_else(no_provider)?;
            return Ok(Self { provider: None, url: base.join(path, uri.query()) });
        };
        // opencode's `ANTHROPIC_BASE_URL` ends in `/v1`, and an SDK in a command that it runs adds another.
        let path = rest_after(path, "/v1").filter(|rest| rest.starts_with("/v1/")).unwrap_or(path);
        let has_version = upstream.base.as_ref().is_some_and(|base| base.path().ends_with("/v1beta"));
        let version = upstream.provider.missing_version(path).filter(|_| upstream.adds_version && !has_version);
        let path = &[version.unwrap_or_default(), path].concat();
        let url = match &upstream.base {
            Some(base) => base.join(path, uri.query()),
            None => {
                let (host, path) = upstream.provider.usual(path, headers);
                host.parse::<BaseUrl>().expect("the providers' hosts are URLs").join(path, uri.query())
            }
        };
        Ok(Self { provider: Some(upstream.provider), url })
    }

    /// Whether the upstream is itself a tokenwring, as it is under a nested `wring wrap`.
    pub fn is_tokenwring(&self) -> bool {
        self.url.path().starts_with(KEY_PATH)
    }
}

pub(in crate::server) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback())
}

fn named<'a>(upstreams: &[&'a Upstream], provider: Provider) -> Option<&'a Upstream> {
    upstreams.iter().copied().find(|upstream| upstream.name == provider.name())
}

/// The address that all hosted providers were given, if there is one: then no route needs a guess.
fn only_base<'a>(upstreams: &[&'a Upstream]) -> Option<&'a BaseUrl> {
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

/// What follows whole segments at the start of a path.
fn rest_after<'a>(path: &'a str, start: &str) -> Option<&'a str> {
    path.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// URLs read `%2e` as a dot and `\` as a slash.
fn climbs(path: &str) -> bool {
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
