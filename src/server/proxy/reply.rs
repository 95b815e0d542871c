//! Passing a reply on as it arrives, and reading its usage and its calls on the way.

use std::io;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, header};
use axum::response::Response;
use http_body_util::BodyExt;
use memchr::memmem;

use super::coding::{Coding, Decoder};
use super::events::{self, Splitter};
use super::headers;
use super::recount::Recount;
use crate::bill::Usage;
use crate::record::Learner;
use crate::request::polls::Waits;
use crate::request::splice;

/// What is done with a reply besides passing it on.
#[derive(Default)]
pub(super) struct Observers {
    /// Called when the reply is dropped, since a client may hang up before the end.
    pub on_usage: Option<Box<dyn FnOnce(Option<Usage>) + Send>>,
    pub learner: Option<Learner>,
    pub recount: Option<Recount>,
    /// Unless there are none, a poll in the reply may be lengthened.
    pub waits: Waits,
}

/// Reads a reply's decoded bytes for its observers.
struct Reading {
    decoder: Decoder,
    splitter: Splitter,
    observers: Observers,
    usage: Option<Usage>,
}

struct Relay {
    /// `None` once it has ended.
    body: Option<reqwest::Body>,
    /// What is left of its `Content-Length`.
    remaining: Option<usize>,
    reading: Option<Reading>,
}

/// Each chunk goes on as it comes, still encoded, and a copy is decoded for the observers. Only a reply that may change
/// goes on decoded, an event at a time.
pub(super) fn relay(reply: reqwest::Response, mut observers: Observers) -> Response {
    let (mut parts, body) = axum::http::Response::from(reply).into_parts();
    if !parts.status.is_success() {
        observers = Observers { on_usage: observers.on_usage, ..Observers::default() };
    }
    let remaining = parts.headers.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    let reading = Reading::start(&parts.headers, observers);
    parts.headers = headers::end_to_end(&parts.headers);
    if reading.as_ref().is_some_and(Reading::rewrites) {
        parts.headers.remove(header::CONTENT_ENCODING);
        parts.headers.remove(header::CONTENT_LENGTH);
    }
    // The upstream's version of HTTP is not the client's.
    parts.version = axum::http::Version::default();
    let relay = Relay { body: Some(body), remaining, reading };
    let chunks = futures_util::stream::unfold(relay, |mut relay| async { Some((relay.next().await?, relay)) });
    Response::from_parts(parts, Body::from_stream(chunks))
}

impl Relay {
    async fn next(&mut self) -> Option<io::Result<Bytes>> {
        let (chunk, is_last) = match self.body.as_mut()?.frame().await {
            Some(Ok(frame)) => (frame.into_data().unwrap_or_default(), false),
            Some(Err(error)) => {
                // An error drops the connection. What came just before it may say why, so that is written out first.
                tokio::task::yield_now().await;
                self.body = None;
                return Some(Err(io::Error::other(error.without_url())));
            }
            None => (Bytes::new(), true),
        };
        self.remaining = self.remaining.map(|remaining| remaining.saturating_sub(chunk.len()));
        self.body.take_if(|_| is_last);
        let Some(reading) = &mut self.reading else { return Some(Ok(chunk)) };
        let is_last = is_last || self.remaining == Some(0);
        let rewritten = reading.read(&chunk, is_last);
        // The client may send its next request as soon as it has this chunk, so the calls are stored first.
        if let Some(learner) = reading.observers.learner.take_if(|learner| learner.is_due(is_last)) {
            learner.save().await;
        }
        if reading.rewrites() {
            return Some(rewritten.map(Bytes::from));
        }
        self.reading.take_if(|_| rewritten.is_err());
        Some(Ok(chunk))
    }
}

impl Reading {
    /// `None` when nobody observes the reply, or its coding is not known.
    fn start(headers: &HeaderMap, observers: Observers) -> Option<Self> {
        if observers.on_usage.is_none() && observers.learner.is_none() {
            return None;
        }
        let decoder = Coding::of(headers)?.decoder().ok()?;
        let is_ndjson =
            headers.get(header::CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"application/x-ndjson"));
        let splitter = if is_ndjson { Splitter::by_line() } else { Splitter::default() };
        Some(Self { decoder, splitter, observers, usage: None })
    }

    fn rewrites(&self) -> bool {
        self.observers.rewrite()
    }

    /// Gives the events that `chunk` completes, if the reply is rewritten.
    fn read(&mut self, chunk: &[u8], is_last: bool) -> io::Result<Vec<u8>> {
        let decoded = self.decoder.decode(chunk)?;
        let mut rewritten = Vec::new();
        let mut each = |event: &[u8]| self.observers.observe(event, &mut self.usage, &mut rewritten);
        self.splitter.push(&decoded, &mut each);
        if is_last {
            self.splitter.flush(each);
        }
        Ok(rewritten)
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        if let Some(report) = self.observers.on_usage.take() {
            report(self.usage);
        }
    }
}

impl Observers {
    fn rewrite(&self) -> bool {
        self.recount.is_some() || !self.waits.is_empty()
    }

    fn observe(&mut self, bytes: &[u8], usage: &mut Option<Usage>, rewritten: &mut Vec<u8>) {
        let may_have_usage =
            || ["\"usage", "\"eval_count"].iter().any(|key| memmem::find(bytes, key.as_bytes()).is_some());
        let is_wanted = self.learner.is_some() || !self.waits.is_empty() || may_have_usage();
        let Some((start, document)) = is_wanted.then(|| events::parse(bytes)).flatten() else {
            return rewritten.extend(if self.rewrite() { bytes } else { &[] });
        };
        let root = document.root();
        // Gemini streams an array when it is not asked for events.
        let events = root.elements().chain([root]);
        for event in events.clone() {
            let mut updated = usage.unwrap_or_default();
            if updated.update(event) {
                *usage = Some(updated);
            }
            self.learner.iter_mut().for_each(|learner| learner.calls.read(event));
        }
        if self.rewrite() {
            let counts = |event| self.recount.iter().flat_map(move |recount| recount.changes(event));
            let changes: Vec<_> = events.flat_map(|event| counts(event).chain(self.waits.changes(event))).collect();
            let changes = changes.iter().map(|(span, count)| (span.clone(), count.as_str())).collect();
            let (before, after) = (&bytes[..start + root.span().start], &bytes[start + root.span().end..]);
            rewritten.extend([before, splice(String::new(), root, changes).as_bytes(), after].concat());
        }
    }
}
