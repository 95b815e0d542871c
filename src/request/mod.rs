//! Each provider's format: where the texts are, and splicing them back.

use std::borrow::Cow;

use crate::block::{Outcome, Role};
use crate::json::Value;

/// A provider's request format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Anthropic,
    Chat,
    Responses,
    Gemini,
}

/// What a request holds, borrowed from its bytes.
#[derive(Debug)]
pub struct Request<'a> {
    pub format: Format,
    /// In the order that the model reads them.
    pub items: Vec<Item<'a>>,
    /// How many times the model has spoken. An item of an earlier turn has been answered.
    pub turns: usize,
    /// The tools on offer include `ccrRetrieve`.
    pub offers_retrieval: bool,
    /// The index of the first item that the model is sure to see. Those before it may be dropped by the provider.
    /// `usize::MAX` when any of them may be.
    pub first_stable: usize,
    /// Thinking signatures bind the history.
    pub signed: bool,
}

#[derive(Debug)]
pub struct Item<'a> {
    /// How many times the model had spoken up to and including this item's message.
    pub turn: usize,
    pub part: Part<'a>,
}

#[derive(Debug)]
pub enum Part<'a> {
    /// A string that the system, the user or the assistant said.
    Text { role: Role, text: Value<'a> },
    /// A tool call. `arguments` is an object, or a string that holds JSON or free text.
    Call { id: Cow<'a, str>, tool: Cow<'a, str>, arguments: Option<Value<'a>> },
    /// One string of a tool's result. `call` is the index of its call among the items; `tool` is the name that the
    /// result itself gives, if any.
    Result { id: Cow<'a, str>, tool: Cow<'a, str>, call: Option<usize>, outcome: Outcome, text: Value<'a> },
}
