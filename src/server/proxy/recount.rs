//! Telling Codex and Gemini CLI the size of their own history, so that they compact it as they would without us.
//!
//! Both decide when to compact from the count in the last reply, and then check it against their own estimate of the
//! history that they hold, which is not shortened. With the provider's smaller count, Codex starts too late and drops
//! its newest results to make the request fit, and Gemini CLI may reject a summary as larger than what it replaces.

use std::ops::Range;

use axum::http::{HeaderMap, header};

use crate::json::Value;

/// Adds the tokens that a request saved to the counts by which its client measures the context.
pub(super) struct Recount {
    usage_key: &'static str,
    count_keys: &'static [&'static str],
    saved: u64,
}

impl Recount {
    /// `None` for other clients, which get the provider's counts as they are.
    pub fn for_client(headers: &HeaderMap, saved: usize) -> Option<Self> {
        let agent = lowercase(headers, header::USER_AGENT.as_str());
        let (usage_key, count_keys): (_, &[_]) = if is_codex(headers) {
            // Codex reports costs from the other counts, so those are left as they are.
            ("usage", &["total_tokens"])
        } else if agent.starts_with("geminicli") || agent.contains("proxy_client=geminicli") {
            // The second is how it names itself in VS Code.
            ("usageMetadata", &["promptTokenCount", "totalTokenCount"])
        } else {
            return None;
        };
        (saved > 0).then_some(Self { usage_key, count_keys, saved: saved as u64 })
    }

    /// The numbers to replace in an event, and what to write there.
    pub fn changes(&self, event: Value<'_>) -> impl Iterator<Item = (Range<usize>, String)> {
        let usage = event.get("response").unwrap_or(event).get(self.usage_key);
        self.count_keys.iter().filter_map(move |key| {
            let count = usage?.get(key)?;
            Some((count.span(), count.raw().parse::<u64>().ok()?.saturating_add(self.saved).to_string()))
        })
    }
}

pub(super) fn is_codex(headers: &HeaderMap) -> bool {
    ["originator", header::USER_AGENT.as_str()].iter().any(|name| lowercase(headers, name).starts_with("codex"))
        || headers.keys().any(|name| name.as_str().starts_with("x-codex-"))
}

/// A header's value. Empty when there is none.
fn lowercase(headers: &HeaderMap, name: &str) -> String {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().to_ascii_lowercase()
}
