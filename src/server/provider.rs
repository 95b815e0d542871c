//! The providers that the proxy knows: their routes and their own hosts.

use axum::http::HeaderMap;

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

    /// The provider that alone has a route.
    pub(super) fn of_route(path: &str) -> Option<Self> {
        let is_under = |route: &&str| rest_after(path, route).is_some();
        let listed = OWN_ROUTES.iter().find(|(_, routes)| routes.iter().any(is_under)).map(|(provider, _)| *provider);
        let is_gemini_method = [":generateContent", ":streamGenerateContent", ":countTokens", ":embedContent"]
            .iter()
            .any(|method| path.starts_with("/v1/models/") && path.ends_with(method));
        listed.or((is_gemini_method || path.starts_with("/v1internal")).then_some(Self::Gemini))
    }

    /// The version that belongs before `path`, if that is one of its routes written without one.
    pub(super) fn missing_version(self, path: &str) -> Option<&'static str> {
        let (version, routes): (_, &[_]) = match self {
            Self::Anthropic => ("/v1", &["/messages", "/models", "/files", "/skills"]),
            Self::OpenAi => ("/v1", &["/chat", "/responses", "/conversations", "/embeddings", "/models", "/files"]),
            Self::Gemini => ("/v1beta", &["/models", "/interactions", "/cachedContents", "/files"]),
            Self::Ollama => return None,
        };
        routes.iter().any(|route| rest_after(path, route).is_some()).then_some(version)
    }

    /// The provider's own host for a route, and the path there. Subscriptions are served apart from API keys.
    pub(super) fn own_host<'a>(self, path: &'a str, headers: &HeaderMap) -> (&'static str, &'a str) {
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

/// What follows whole segments at the start of a path.
pub(super) fn rest_after<'a>(path: &'a str, start: &str) -> Option<&'a str> {
    path.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}
