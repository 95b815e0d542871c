//! A text that was not in the cache, decoded and with its keys.

use std::sync::Arc;

use bytes::Bytes;
use bytestring::ByteString;

use super::keys::{self, TextKeys};
use super::{Record, Recorded, Row};
use crate::block::{Block, Kind, Origin, Outcome, Role, Wrapper, part_of};
use crate::ccr::{Hash, Key, without_closing_marker};
use crate::engines::Shown;
use crate::json::{self, Value};
use crate::request::text_of;
use crate::text::{fingerprint, shared};

pub struct Text {
    pub(super) keys: TextKeys,
    pub block: Arc<Block>,
    /// As the tool gave it, with the client's wrapper.
    pub original: ByteString,
    /// The request holds a shortened form of `original`, whose references no longer hold.
    pub(super) is_restored: bool,
}

impl Text {
    pub(super) fn new(
        value: Value<'_>,
        origin: Arc<Origin>,
        outcome: Outcome,
        keys: impl Fn(&str) -> TextKeys,
    ) -> Self {
        let (block, original) = match text_of(value).map(shared) {
            Some(text) => (Block::sharing(origin, outcome, &text), text),
            // A lone surrogate cannot be decoded and written back, so its text is left alone.
            None => (Block { kind: Kind::Verbatim, ..Block::new(origin, outcome, "") }, value.raw().into()),
        };
        Self { keys: keys(&original), block: Arc::new(block), original, is_restored: false }
    }

    /// Goes back to the result as the tool gave it.
    pub(super) fn restore(&mut self, original: &str) {
        (self.original, self.is_restored) = (original.into(), true);
        self.block = Arc::new(Block::sharing(self.block.origin.clone(), self.block.outcome, &self.original));
    }

    /// A fingerprint of what its call asked for and of its body.
    pub fn output(&self) -> u64 {
        fingerprint(asked(&self.block.origin).into_iter().chain([&*self.block.body]))
    }

    /// The record of the original, sent whole. Markers that are already in it keep their originals alive.
    pub(super) fn unchanged(&self, tokens: usize) -> Record {
        let literal = self.is_restored.then(|| json::quote(&self.original).into());
        Record { literal, tokens, originals: Hash::found_in(&self.original).collect(), ..Record::default() }
    }

    /// This text, sent as `record` says. `sent` is the text of the record's literal, unless that is the original.
    pub(super) fn recorded(&self, record: Record, sent: Option<&ByteString>) -> Recorded {
        let TextKeys { chain, content, local, .. } = self.keys;
        let identity = self.keys.identity(sent.or(self.is_restored.then_some(&self.original)).map(|sent| &**sent));
        let shown = (self.block.origin.role == Role::Tool).then(|| {
            let body = sent.map_or_else(|| self.block.body.clone(), |sent| part_of(sent, Wrapper::peel(sent).1));
            let text = body.slice_ref(without_closing_marker(&body));
            Arc::new(Shown::result(&self.block, text, record.tokens_sent()))
        });
        let mut rows: Vec<_> = [chain, content].into_iter().chain(local).collect();
        rows.extend((identity != content).then_some(identity));
        rows.extend((!record.targets.is_empty()).then(|| keys::unshortened(identity)));
        let (renewed_on, unsaved) = Default::default();
        let output = self.output();
        Recorded {
            chain,
            record_key: chain,
            identity,
            record,
            shown,
            output,
            any_order: None,
            rows,
            renewed_on,
            unsaved,
        }
    }

    /// The rows by which its record is found in an edited history, and in one that holds the text as it was sent.
    pub(super) fn aliases(&self, recorded: &Recorded) -> Vec<(Key, Bytes)> {
        let mut keys: Vec<_> = recorded.record.literal.iter().map(|_| recorded.identity).collect();
        // The content of a restored text is what an earlier record sent, and must go on leading to that one.
        if !self.is_restored && (recorded.shown.is_some() || !keys.is_empty()) {
            keys.extend([self.keys.content].into_iter().chain(self.keys.local));
        }
        let alias = Row::Alias(self.keys.chain).encode();
        keys.into_iter().map(|key| (key, alias.clone())).collect()
    }
}

/// What a call asks for: its tool, and its command or else all its arguments. A command's description does not count.
pub(super) fn asked(origin: &Origin) -> [&str; 2] {
    [&origin.tool, origin.command.as_ref().map_or(&origin.arguments, |command| &command.line)]
}
