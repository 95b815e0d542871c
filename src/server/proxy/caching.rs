//! The two opt-in ways to get more from a provider's prompt cache.

use std::time::Duration;

use super::Proxy;
use super::outbound::{Head, Outcome};
use super::warm::{self, Fingerprints};
use crate::json::{Document, Value};
use crate::ledger::Breakpoints;
use crate::request::cache::{self, Renewal};
use crate::request::{Links, Request};

#[derive(Debug, Clone, Copy, Default)]
pub struct Caching {
    /// Gives breakpoints to Anthropic requests that have none.
    pub add_cache_control: bool,
    /// Keeps an idle conversation's cache entry alive for up to this long.
    pub keep_warm: Option<Duration>,
}

impl Proxy {
    /// For how long after this request its cache may be kept alive.
    pub(super) fn kept_warm(&self, head: &Head) -> Duration {
        self.caching.keep_warm.filter(|_| warm::has_api_key(&head.headers)).unwrap_or_default()
    }

    /// Applies both to a request that a model is to answer. `outcome` has its shortened body, if there is one.
    pub(super) fn use_cache(
        &self,
        head: &Head,
        body: Value<'_>,
        request: &Request<'_>,
        links: &Links,
        outcome: &mut Outcome,
    ) {
        let is_anthropic = cache::is_anthropic(head.url.path(), body);
        if is_anthropic && cache::breakpoints(body).next().is_none() {
            outcome.breakpoints = Breakpoints::Missing;
            if self.caching.add_cache_control {
                outcome.body = with_sent(outcome, body, |sent| Some(cache::add_breakpoints(sent)));
                outcome.breakpoints = Breakpoints::Added;
            }
        }
        let Some(warmer) = &self.warmer else { return };
        let fingerprints = Fingerprints::of(&head.principal, request);
        outcome.was_kept_warm = warmer.resume(&fingerprints);
        // The provider would keep a repeat too, and add it to the conversation.
        if links.keeps_reply || !warm::has_api_key(&head.headers) {
            return;
        }
        let model = body.get("model").and_then(Value::as_str).unwrap_or_default();
        let renewal = if is_anthropic {
            with_sent(outcome, body, Renewal::for_anthropic)
        } else if head.url.path().ends_with("/responses") {
            with_sent(outcome, body, Renewal::for_openai)
        } else {
            None
        };
        outcome.plan = renewal.and_then(|renewal| warmer.plan(&fingerprints, head, renewal, &model));
    }
}

/// Works on the body as it goes upstream.
fn with_sent<T>(outcome: &Outcome, received: Value<'_>, work: impl FnOnce(Value<'_>) -> Option<T>) -> Option<T> {
    match &outcome.body {
        Some(changed) => work(Document::parse_any_depth(changed).ok()?.root()),
        None => work(received),
    }
}
