//! Each provider's format: where the texts are, and splicing them back.
//!
//! A reader lists the strings that the model will read, by their place in the request's own bytes. What it does not
//! know it does not list, so unknown fields and blocks pass.

pub(crate) mod cache;
mod fields;
mod gemini;
mod interactions;
mod messages;
pub(crate) mod polls;
mod reader;
mod remote;
pub(crate) mod renewal;
mod reply;
mod responses;
mod tools;
mod user_results;

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(crate) use self::fields::{field, has, list};
use self::reader::Reader;
pub use self::remote::{Links, Previous, Remote};
pub use self::reply::ReplyCalls;
use self::tools::ToolChanges;
pub(crate) use self::tools::is_retrieval;
use crate::block::{Outcome, Role};
use crate::json::{Type, Value};

/// What a request holds, borrowed from its bytes.
#[derive(Debug, Default)]
pub struct Request<'a> {
    /// In the order that the model reads them.
    pub items: Vec<Item<'a>>,
    /// How many times the model has spoken. An item of an earlier turn has been answered.
    pub turns: usize,
    /// The model can call `ccrRetrieve` in its next turn.
    pub offers_retrieval: bool,
    /// The index of the first item that the model is sure to see. Those before it may be dropped by the provider.
    /// `usize::MAX` when any of them may be.
    pub first_stable: usize,
    /// The first turn with a thinking signature, which binds all that was sent before it.
    pub first_signed_turn: Option<usize>,
    /// What it was read from.
    body: Option<Value<'a>>,
    /// The index of the first item after the [remote history](Remote).
    first_own: usize,
    tool_changes: ToolChanges,
}

#[derive(Debug)]
pub struct Item<'a> {
    /// How many times the model had spoken up to and including this item's message.
    pub turn: usize,
    pub part: Part<'a>,
    pub access: Access,
    /// The provider holds it, so it is not in the request's own bytes and cannot be changed.
    pub is_remote: bool,
}

/// How far an item may be changed, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// The model reads it, and we know what it is.
    Open,
    /// A result in a request that has no calls at all. A caller of the API hands in an output that way.
    Bare,
    /// A result that the API types as JSON, or whose call is unknown or ambiguous: it may be a file, or a retrieval.
    Exact,
    /// A call or a result of a program that the provider runs. The model never sees it.
    Hidden,
}

impl Access {
    pub fn may_change(self, is_api_caller: bool) -> bool {
        self == Self::Open || self == Self::Bare && is_api_caller
    }
}

#[derive(Debug)]
pub enum Part<'a> {
    /// A string that the system, the user or the assistant said.
    Text { role: Role, text: Value<'a> },
    /// A tool call. `arguments` is an object, or a string that holds JSON or free text.
    Call { id: Cow<'a, str>, tool: Cow<'a, str>, arguments: Option<Value<'a>> },
    /// One string of a tool's result, or rows in one of Gemini's structured results.
    Result { to: Answered<'a>, outcome: Outcome, text: Value<'a> },
}

impl Part<'_> {
    pub fn is_result(&self) -> bool {
        matches!(self, Self::Result { .. })
    }

    /// Whether it is an array or an object in a result. These are no part of the record's chain, since stores hold
    /// histories that were keyed without them. So nothing may refer to one either.
    pub fn is_structured(&self) -> bool {
        matches!(self, Self::Result { text, .. } if text.kind() != Type::String)
    }
}

/// The call that a result answers.
#[derive(Debug, Clone)]
pub struct Answered<'a> {
    pub id: Cow<'a, str>,
    /// The tool's name, where the result itself gives one.
    pub tool: Cow<'a, str>,
    /// The call's index among the items, when it is in this request.
    pub call: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "not a provider request: expected an object with a `messages` array (Anthropic, OpenAI Chat Completions, Ollama), \
     `input` (OpenAI Responses, Gemini Interactions) or `contents` (Gemini)"
)]
pub struct UnknownFormat;

impl<'a> Request<'a> {
    /// Reads a request in any of the formats.
    pub fn read(body: Value<'a>) -> Result<Self, UnknownFormat> {
        Self::read_with(body, &Remote::default())
    }

    /// The same, with what is known of the history that the provider holds for it.
    pub fn read_with(body: Value<'a>, remote: &Remote<'a>) -> Result<Self, UnknownFormat> {
        let mut reader = Reader::default();
        remote.read_history(&mut reader, body);
        if let Some(messages) = body.get("messages").filter(|messages| messages.kind() == Type::Array) {
            messages::read(&mut reader, body, messages);
        } else if let Some(input) = body.get("input").filter(|v| matches!(v.kind(), Type::Array | Type::String)) {
            responses::read(&mut reader, body, input, remote);
        } else {
            gemini::read(&mut reader, body).ok_or(UnknownFormat)?;
        }
        Ok(Self { body: Some(body), ..reader.finish() })
    }

    /// The least and the most time for which its provider keeps a prompt that is not used.
    pub fn cache_lifetime(&self) -> RangeInclusive<Duration> {
        self.body.map_or(cache::USUAL_LIFETIME, cache::lifetime)
    }

    /// Much data has a `messages` or `input` key, but only a request also has a model, turns or results.
    pub fn is_one(body: Value<'a>) -> bool {
        Self::read(body).is_ok_and(|request| {
            body.get("model").is_some() || request.turns > 0 || request.items.iter().any(|item| item.part.is_result())
        })
    }
}

/// Adds `body` to `spliced`, with each span replaced. Spans are positions in the document that `body` is part of, and do
/// not overlap.
pub fn splice(mut spliced: String, body: Value<'_>, mut replacements: Vec<(Range<usize>, &str)>) -> String {
    replacements.sort_unstable_by_key(|(span, _)| span.start);
    let (raw, offset) = (body.raw(), body.span().start);
    spliced.reserve(raw.len());
    let mut copied = 0;
    for (span, literal) in replacements {
        spliced.push_str(&raw[copied..span.start - offset]);
        spliced.push_str(literal);
        copied = span.end - offset;
    }
    spliced + &raw[copied..]
}

/// The text of an item's value. `None` for a string with a lone surrogate, which could not be written back.
///
/// Of an array or an object it is the JSON without its spacing, which the model never sees.
pub fn text_of(value: Value<'_>) -> Option<Cow<'_, str>> {
    if value.kind() == Type::String { value.as_str() } else { Some(value.compact().into()) }
}
