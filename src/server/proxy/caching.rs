//! The opt-in ways to pay less for a provider's prompt cache: using it, keeping it, and reading it less often.

use std::time::Duration;

use axum::http::HeaderMap;

use super::Proxy;
use super::head::Head;
use super::likeness::Likeness;
use super::outbound::Outcome;
use super::recount::is_codex;
use super::warm;
use crate::json::{Tree, Value};
use crate::ledger::Breakpoints;
use crate::request::polls::Waits;
use crate::request::renewal::{Refusal, Renewal};
use crate::request::{Links, Request, cache, field};

const UNKNOWN_API: Refusal = "its API has no known way to renew an entry";

impl Proxy {
    /// For how long after this request its cache may be kept alive.
    pub(super) fn kept_warm(&self, head: &Head) -> Duration {
        self.caching.keep_warm.filter(|_| warm::has_api_key(&head.headers)).unwrap_or_default()
    }

    /// Applies them to a request that a model is to answer. `outcome` has its shortened body, if there is one.
    pub(super) fn use_cache(
        &self,
        head: &Head,
        body: Value<'_>,
        request: &Request<'_>,
        links: &Links,
        outcome: &mut Outcome,
    ) {
        if self.caching.long_waits && is_codex(&head.headers) {
            outcome.waits = Waits::after(request);
        }
        let is_anthropic = cache::is_anthropic(head.url.path(), body);
        if is_anthropic && cache::breakpoint_holders(body).is_empty() {
            outcome.breakpoints = Breakpoints::Missing;
            if self.caching.add_cache_control {
                outcome.body = with_sent(outcome, body, cache::add_breakpoints);
                outcome.breakpoints = Breakpoints::Added;
            }
        }
        let Some(warmer) = &self.warmer else { return };
        let renewal = if !warm::has_api_key(&head.headers) {
            Err("it has no API key of a known kind")
        } else if links.keeps_reply {
            Err("the provider would store a repeat too")
        } else if is_compaction(&head.headers) {
            Err("its client is about to discard this context")
        } else if is_anthropic {
            with_sent(outcome, body, Renewal::for_anthropic).unwrap_or(Err(UNKNOWN_API))
        } else if head.url.path().ends_with("/responses") {
            with_sent(outcome, body, Renewal::for_openai).unwrap_or(Err(UNKNOWN_API))
        } else {
            Err(UNKNOWN_API)
        };
        let likeness = Likeness::of(&head.principal, request);
        let (was_kept_warm, plan) = warmer.replace(head, likeness, renewal, &field(body, "model"));
        outcome.was_kept_warm = was_kept_warm;
        outcome.plan = plan.inspect_err(|reason| tracing::info!("a request is not kept warm: {reason}")).ok();
    }
}

/// Whether Claude Code or Codex says that it asks for a summary.
fn is_compaction(headers: &HeaderMap) -> bool {
    let value = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let metadata = Tree::parse(value("x-codex-turn-metadata"));
    value("x-claude-code-request-class") == "compaction"
        || metadata.is_ok_and(|metadata| field(metadata.root(), "request_kind") == "compaction")
}

/// Works on the body as it goes upstream.
fn with_sent<T>(outcome: &Outcome, received: Value<'_>, work: impl FnOnce(Value<'_>) -> T) -> Option<T> {
    match &outcome.body {
        Some(changed) => Some(work(Tree::parse_any_depth(changed).ok()?.root())),
        None => Some(work(received)),
    }
}
