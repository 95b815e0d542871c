//! How a request was compressed, item by item, for `explain` and `replay`.

use std::sync::Arc;

use bytestring::ByteString;
use foldhash::HashMap;

use super::options::Turn;
use super::run::Work;
use super::{Compressor, Error, Options, TextRequest, text};
use crate::block::Block;
use crate::graph::{Draft, Step};
use crate::record::{History, Record};
use crate::request::Request;

/// A request whose every item has the form in which it is sent.
pub struct Inspection<'a> {
    history: History<'a>,
    drafts: HashMap<usize, Draft>,
    /// The stage that puts stubs in place of old results.
    history_stage: Option<usize>,
    /// Why an engine did less than it was asked to.
    pub notes: Vec<String>,
}

/// One text's way through the graph.
pub struct Trace {
    pub block: Arc<Block>,
    /// As it came.
    pub text: ByteString,
    pub draft: Draft,
    /// The draft was set aside, since the agent had asked for the same output twice in a row.
    pub is_sent_whole: bool,
}

impl Compressor {
    /// Does the work of [`compress`](Self::compress) and stores the same, but builds no body and counts nothing.
    pub async fn inspect<'a>(&self, request: &'a Request<'a>, options: &Options) -> Result<Inspection<'a>, Error> {
        let turn = Turn { keeps_drafts: true, ..Turn::new(&self.pipelines, options)? };
        let (history, Work { drafts, notes, .. }) = self.decide(request, &turn).await?;
        Ok(Inspection { history, drafts, history_stage: turn.settings.history_stage(), notes })
    }

    /// Sends one text through the graph, and stores nothing.
    pub async fn trace(&self, request: &TextRequest, options: &Options) -> Result<Trace, Error> {
        let (block, text) = request.block();
        let (draft, _) = text::run_alone(&Turn::new(&self.pipelines, options)?, block.clone(), text.clone()).await?;
        Ok(Trace { block, text, draft, is_sent_whole: false })
    }
}

impl Inspection<'_> {
    /// One for each of the request's items.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.history.records()
    }

    /// `None` for a call, and for a text that an earlier request had decided.
    pub fn trace(&self, index: usize) -> Option<Trace> {
        let slot = self.history.slots.get(index)?;
        let (text, recorded) = (slot.text.as_ref().filter(|_| slot.is_new)?, slot.recorded.as_ref()?);
        let mut draft =
            self.drafts.get(&index).cloned().unwrap_or_else(|| Draft::new(&text.block, text.original.clone()));
        let is_sent_whole = !draft.steps.is_empty() && recorded.record.literal.is_none();
        if let (Some(stub), Some(stage)) = (&slot.stub, self.history_stage) {
            let saving = stub.savings.last()?;
            draft.steps.retain(|_| !is_sent_whole);
            draft.text = serde_json::from_str::<String>(stub.literal.as_ref()?).ok()?.into();
            let (saved, techniques) = (saving.tokens, saving.techniques.clone());
            draft.steps.push(Step { stage, saved, techniques, text: draft.text.clone() });
        }
        let is_sent_whole = is_sent_whole && slot.stub.is_none();
        Some(Trace { block: text.block.clone(), text: text.original.clone(), draft, is_sent_whole })
    }
}
