//! What the proxy says of each request that a provider bills: an entry in the ledger, headers and one log line.

use std::time::Instant;

use axum::http::{HeaderMap, HeaderValue};

use super::head::Head;
use crate::bill::Usage;
use crate::ledger::{ConversationId, Entry, Ledger};

const ID_HEADER: &str = "x-wring-request-id";
const SAVED_HEADER: &str = "x-wring-tokens-saved";
const ARM_HEADER: &str = "x-wring-arm";
/// Where Anthropic, OpenAI, ChatGPT, Bedrock and Azure give their own id of a request.
const PROVIDER_ID_HEADERS: [&str; 5] =
    ["request-id", "x-request-id", "x-oai-request-id", "x-amzn-requestid", "apim-request-id"];
/// A model's name comes from the client, and may be anything.
const LONGEST_MODEL: usize = 100;

/// Logged and recorded when it is dropped, so a request that fails or that its client abandons is too.
pub(super) struct Trail {
    pub entry: Entry,
    model_in_path: String,
    started: Instant,
}

impl Trail {
    pub fn begin(ledger: &Ledger, head: &Head) -> Self {
        let mut entry = ledger.begin(&head.principal);
        entry.provider = Some(head.provider);
        entry.traceparent = text_of(&head.headers, "traceparent");
        let model_in_path = model_in(head.url.path()).unwrap_or_default().into();
        let mut trail = Self { entry, model_in_path, started: Instant::now() };
        trail.set_conversation(head);
        trail
    }

    /// `head` knows more of it once the body has been read.
    pub fn set_conversation(&mut self, head: &Head) {
        (self.entry.conversation, self.entry.trial) = (head.conversation.clone(), head.trial.clone());
    }

    /// Its reply has begun.
    pub fn answered(&mut self, reply: &reqwest::Response) {
        self.entry.status = Some(reply.status().as_u16());
        self.entry.provider_request_id = PROVIDER_ID_HEADERS.iter().find_map(|name| text_of(reply.headers(), name));
    }

    /// Its reply has ended.
    pub fn end(mut self, usage: Option<Usage>) {
        self.entry.usage = usage;
    }

    pub fn headers(&self) -> HeaderMap {
        let values =
            [(ID_HEADER, self.entry.id.to_string()), (SAVED_HEADER, self.entry.changes.tokens_saved().to_string())];
        let header = |(name, value): (&str, String)| Some((name.parse().ok()?, HeaderValue::try_from(value).ok()?));
        let arm = self.entry.trial.iter().map(|trial| (ARM_HEADER, trial.arm.name().to_owned()));
        values.into_iter().chain(arm).filter_map(header).collect()
    }
}

impl Drop for Trail {
    fn drop(&mut self) {
        if self.entry.changes.model.is_empty() {
            self.entry.changes.model = std::mem::take(&mut self.model_in_path);
        }
        let Entry { id, principal, purpose, changes, provider, status, usage, conversation, trial, .. } = &self.entry;
        let count = |count: fn(&Usage) -> u64| usage.as_ref().map(count);
        tracing::info!(
            %id,
            principal = &**principal,
            ?purpose,
            provider,
            model = &changes.model[..changes.model.floor_char_boundary(LONGEST_MODEL)],
            status,
            tokens_saved = changes.tokens_saved(),
            input = count(|it| it.input),
            cache_read = count(|it| it.cache_read),
            cache_write = count(|it| it.cache_write),
            output = count(|it| it.output),
            conversation = conversation.as_ref().map(ConversationId::as_str),
            arm = trial.as_ref().map(|trial| trial.arm.name()),
            ms = self.started.elapsed().as_millis(),
            "request"
        );
    }
}

fn text_of(headers: &HeaderMap, name: &str) -> Option<String> {
    Some(headers.get(name)?.to_str().ok()?.to_owned())
}

/// Gemini, Vertex AI, Bedrock and Azure name the model in the path.
fn model_in(path: &str) -> Option<&str> {
    let mut segments = path.split('/').skip_while(|segment| !["models", "model", "deployments"].contains(segment));
    segments.nth(1)?.split([':', '%']).next()
}
