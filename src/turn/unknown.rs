//! A text that was not in memory, with the keys under which the store may have its record.

use std::sync::Arc;

use bytestring::ByteString;

use super::memo::Settled;
use crate::block::{Block, Kind, Origin, Outcome, Role, Wrapper};
use crate::ccr::{Hash, Key, Record, Row};
use crate::engines::Shown;
use crate::graph::Draft;
use crate::json::Value;
use crate::request::text_of;
use crate::text::{fingerprint, shared};

/// Where a text stands.
pub(super) struct Place {
    /// The calls and original results before it.
    pub chain: Key,
    /// The scope, and its call or its speaker.
    pub source: Key,
    /// What the user opened the conversation with, where its call's id may be another conversation's too.
    pub opening: Option<Key>,
}

pub(super) struct Unknown {
    /// Its key after this very history.
    pub key: Key,
    /// Its key after any history: its call and its content.
    pub content: Key,
    /// The same within one conversation, where `content` may be another's too.
    pub local: Option<Key>,
    source: Key,
    pub block: Arc<Block>,
    pub text: ByteString,
    pub output: u64,
    /// What the graph made of it.
    pub draft: Option<Draft>,
}

impl Unknown {
    pub fn new(place: Place, origin: Arc<Origin>, outcome: Outcome, literal: Value<'_>) -> Box<Self> {
        let (text, block) = match text_of(literal) {
            Some(text) => {
                let text = shared(text);
                (text.clone(), Block::sharing(origin, outcome, &text))
            }
            // A lone surrogate cannot be decoded and written back, so its text is left alone.
            None => (literal.raw().into(), Block { kind: Kind::Verbatim, ..Block::new(origin, outcome, "") }),
        };
        let content = Key::of([&place.source.0[..], text.as_bytes()]);
        let local = place.opening.map(|opening| Key::of([&b"opening"[..], &opening.0, &content.0]));
        let key = Key::of([&place.chain.0[..], &local.unwrap_or(content).0]);
        let origin = &block.origin;
        let asked = origin.command.as_ref().map_or(&origin.arguments, |command| &command.line);
        let output = fingerprint([origin.tool.as_str(), asked, &block.body]);
        Box::new(Self { key, content, local, source: place.source, block: Arc::new(block), text, output, draft: None })
    }

    /// The record of this text sent as it came. Markers that are already in it keep their originals alive.
    pub fn unchanged(&self, tokens: usize) -> Record {
        Record { tokens, originals: Hash::found_in(&self.text).collect(), ..Record::default() }
    }

    /// Settles it as `record` says. `sent` is the text of the record's literal, and `rows` are others that it rests on.
    pub fn settle(&self, record: Record, sent: Option<&str>, mut rows: Vec<Key>) -> Settled {
        let identity = sent.map_or(self.content, |sent| Key::of([&self.source.0, sent.as_bytes()]));
        let shown = (self.block.origin.role == Role::Tool).then(|| {
            let text = sent.map_or_else(|| self.block.body.clone(), |sent| shared(Wrapper::peel(sent).1));
            Arc::new(Shown::result(&self.block, text, record.tokens_sent()))
        });
        rows.extend([self.key, self.content].into_iter().chain(self.local));
        rows.extend(sent.map(|_| identity));
        let (kept_on, unsaved, stub) = Default::default();
        Settled { chain: self.key, identity, record, shown, output: self.output, rows, kept_on, unsaved, stub }
    }

    /// The rows by which its record is found in an edited history, and in one that holds the text as it was sent.
    pub fn aliases(&self, settled: &Settled) -> Vec<(Key, Vec<u8>)> {
        let keys = match (&settled.record.literal, &settled.shown) {
            (Some(_), _) => vec![self.content, settled.identity],
            (None, Some(_)) => vec![self.content],
            (None, None) => Vec::new(),
        };
        keys.into_iter().chain(self.local).map(|key| (key, Row::Alias(self.key).encode())).collect()
    }
}
