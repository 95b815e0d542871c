//! A conversation's body on its way upstream: read, shortened, and counted among the bytes in flight.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::header;
use http_body_util::Full;

use super::head::Head;
use super::route::{OLLAMA_CHAT, Route};
use super::trial::{Age, Placement};
use super::warm::Plan;
use super::{Proxy, coding, headers};
use crate::blocking::spawn_if_large;
use crate::json::{Cause, Tree, Value};
use crate::ledger::{Breakpoints, Changes, ConversationId};
use crate::record::{Conversation, Learner, RemoteHistory};
use crate::request::polls::Waits;
use crate::request::{Links, Request};
use crate::server::{ApiError, body, conversation};
use crate::turn::Mode;
use crate::{Caller, Error, Options};

/// What was made of a request.
#[derive(Default)]
pub(super) struct Outcome {
    /// The body to send in place of the client's.
    pub body: Option<String>,
    pub changes: Changes,
    pub is_unread: bool,
    pub breakpoints: Breakpoints,
    pub was_kept_warm: bool,
    pub learner: Option<Learner>,
    pub plan: Option<Plan>,
    pub waits: Waits,
}

impl Outcome {
    /// The provider may still accept a body that we cannot read. If we shortened its history before, that now changes.
    fn unread(cause: impl std::fmt::Display) -> Self {
        tracing::warn!("a request went upstream unshortened, which loses the cache of a shortened history: {cause}");
        Self { is_unread: true, ..Self::default() }
    }
}

impl Proxy {
    /// Gives the body to send, and makes `head` describe it.
    pub(super) async fn prepare(
        self: Arc<Self>,
        head: &mut Head,
        body: Body,
    ) -> Result<(reqwest::Body, Outcome), ApiError> {
        let (bytes, outcome) = self.rewrite(head, body).await?;
        // Given plain bytes, reqwest would keep them until the reply, and with them their share of the budget.
        Ok((reqwest::Body::wrap(Full::new(bytes)), outcome))
    }

    async fn rewrite(self: Arc<Self>, head: &mut Head, body: Body) -> Result<(Bytes, Outcome), ApiError> {
        let received = body::buffer(body).await?;
        if headers::is_body_signed(&head.headers) {
            return Ok((received.into(), Outcome::unread("a signature or a digest covers its body")));
        }
        let (encoded, plain) = match coding::decode_body(&head.headers, received).await? {
            coding::Decoded::Plain(plain) => (None, plain),
            coding::Decoded::From { encoded, plain } => (Some(encoded), plain),
            coding::Decoded::Failed(encoded) => {
                return Ok((encoded.into(), Outcome::unread("its Content-Encoding cannot be decoded")));
            }
        };
        let mut copy = head.clone();
        let work = spawn_if_large(plain.bytes.len(), async move {
            let outcome = self.shorten(&mut copy, &plain.bytes).await;
            (copy, plain, outcome)
        });
        let (copy, plain, outcome) = work.await;
        *head = copy;
        let mut outcome = outcome?;
        let Some(shorter) = outcome.body.take() else { return Ok((encoded.unwrap_or(plain).into(), outcome)) };
        head.headers.remove(header::CONTENT_ENCODING);
        head.headers.insert(header::CONTENT_LENGTH, shorter.len().into());
        Ok((plain.replace(shorter), outcome))
    }

    /// Also gives `head` its conversation and its arm.
    async fn shorten(&self, head: &mut Head, bytes: &[u8]) -> Result<Outcome, ApiError> {
        let (principal, route) = (head.principal.clone(), head.route);
        let Ok(text) = body::text(bytes) else { return Ok(Outcome::unread("it is not UTF-8")) };
        let tree = match Tree::parse_any_depth(text) {
            Ok(tree) => tree,
            Err(error) if error.cause == Cause::TooLarge => return Err(Error::from(error).into()),
            Err(_) if text.is_empty() => return Ok(Outcome::default()),
            Err(error) => return Ok(Outcome::unread(format_args!("it is not JSON: {error}"))),
        };
        let body = tree.root();
        let links = Links::of(body);
        let (remote, outage) = match self.compressor.recorder().remote_history(&principal, &links).await {
            Ok(remote) => (remote, None),
            Err(error) => (RemoteHistory::unknown(&links), Some(error)),
        };
        let parsed = remote.parse();
        // Other APIs have routes that end the same way.
        let Ok(request) = Request::read_with(body, &parsed.remote()) else { return Ok(Outcome::default()) };
        let mut request = request.with_user_results(self.compressor.user_results());
        request.offers_retrieval &= route != Route::Compact;
        if head.url.path().ends_with(OLLAMA_CHAT) {
            // Ollama drops the oldest messages of a long history without a word, and not every body shows that it is Ollama's.
            request.first_stable = usize::MAX;
        }

        let named = head.conversation.as_ref().map(|id| Conversation { id: id.to_string(), is_inferred: false });
        let conversation = named.or_else(|| conversation::in_history(&request, &links, &remote));
        let Placement { assignment, mode } = self.place(head, conversation.as_ref(), body, &request, &links).await;
        (head.conversation, head.trial) = (conversation.as_ref().map(|it| ConversationId::new(&it.id)), assignment);

        let options = Options {
            caller: Caller::Proxy,
            mode,
            is_count: route == Route::Count,
            kept_warm: self.kept_warm(head),
            ..head.policy.options(principal)
        };
        let shorter = match outage.filter(|_| mode != Mode::LeaveAlone) {
            None => self.compressor.compress_request(body, &request, &options).await?,
            Some(error) => self.compressor.without_store(String::new(), body, &request, &options, error)?,
        };
        // A control is never shortened. So this is an earlier conversation with the same opening, and is in neither arm.
        head.trial.take_if(|_| mode == Mode::RepeatRecord && shorter.compressed);
        let uses_levers = route.is_billed() && !shorter.failed_open && (mode == Mode::Shorten || shorter.compressed);
        let learner = (route == Route::Generate && links.keeps_reply)
            .then(|| self.learner(head).answering(&request, &links, &remote, &shorter.body, conversation));
        let changed = shorter.compressed.then_some(shorter.body);
        let mut outcome = Outcome { body: changed, changes: shorter.changes, learner, ..Outcome::default() };
        if uses_levers {
            self.use_cache(head, body, &request, &links, &mut outcome);
        }
        Ok(outcome)
    }

    async fn place(
        &self,
        head: &Head,
        conversation: Option<&Conversation>,
        body: Value<'_>,
        request: &Request<'_>,
        links: &Links,
    ) -> Placement {
        let Some(conversation) = conversation else { return Placement::default() };
        let age = match conversation::is_first_request(&head.headers, request, links) {
            false => Age::BeganEarlier,
            true if !head.route.is_billed() || conversation::is_housekeeping(&head.headers, body) => Age::Unknown,
            true => Age::New,
        };
        self.trial.place(self.compressor.recorder(), &head.principal, &head.policy, conversation, age).await
    }
}
