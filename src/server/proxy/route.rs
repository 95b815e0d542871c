//! What a request is for, from how its path ends. Gateways put what they like before that.

use axum::http::Method;

pub(super) const OLLAMA_CHAT: &str = "/api/chat";
const GENERATES: [&str; 11] = [
    "/messages",
    "/chat/completions",
    "/responses",
    "/interactions",
    OLLAMA_CHAT,
    ":generateContent",
    ":streamGenerateContent",
    ":rawPredict",
    ":streamRawPredict",
    "/invoke",
    "/invoke-with-response-stream",
];
const COUNTS: [&str; 4] =
    ["/messages/count_tokens", "/responses/input_tokens", ":countTokens", "count-tokens:rawPredict"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    /// The model answers a conversation.
    Generate,
    /// The model sums a conversation up, and can call no tool.
    Compact,
    /// The provider counts a conversation's tokens, free of charge.
    Count,
    /// The client fetches an earlier reply, such as one that ran in the background.
    FetchReply,
    Other,
}

impl Route {
    pub fn of(method: &Method, path: &str) -> Self {
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| path.ends_with(ending));
        match *method {
            Method::POST if ends_in(&COUNTS) => Self::Count,
            Method::POST if ends_in(&GENERATES) => Self::Generate,
            Method::POST if path.ends_with("/responses/compact") => Self::Compact,
            Method::GET if matches!(path.rsplit('/').nth(1), Some("responses" | "interactions")) => Self::FetchReply,
            _ => Self::Other,
        }
    }

    pub fn is_billed(self) -> bool {
        matches!(self, Self::Generate | Self::Compact)
    }
}
