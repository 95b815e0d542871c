//! One text, call or result of a request.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::block::{Outcome, Role};
use crate::json::{Type, Value};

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

/// The text of an item's value. `None` for a string with a lone surrogate, which could not be written back.
///
/// Of an array or an object it is the JSON without its spacing, which the model never sees.
pub fn text_of(value: Value<'_>) -> Option<Cow<'_, str>> {
    if value.kind() == Type::String { value.as_str() } else { Some(value.compact().into()) }
}
