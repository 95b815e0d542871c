//! Each provider's format: where the texts are, and splicing them back.
//!
//! A reader lists the strings that the model will read, by their place in the request's own bytes. What it does not
//! know it does not list, so unknown fields and blocks pass.

mod gemini;
mod messages;
mod responses;
mod tools;

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use crate::block::{Outcome, Role};
use crate::json::{Type, Value};

/// What a request holds, borrowed from its bytes.
#[derive(Debug, Default)]
pub struct Request<'a> {
    /// In the order that the model reads them.
    pub items: Vec<Item<'a>>,
    /// How many times the model has spoken. An item of an earlier turn has been answered.
    pub turns: usize,
    /// The tools on offer include `ccrRetrieve`.
    pub offers_retrieval: bool,
    /// The index of the first item that the model is sure to see. Those before it may be dropped by the provider.
    /// `usize::MAX` when any of them may be.
    pub first_stable: usize,
    /// The first turn with a thinking signature, which binds all that was sent before it.
    pub first_signed_turn: Option<usize>,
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
    /// One string of a tool's result.
    Result { to: Answered<'a>, outcome: Outcome, text: Value<'a> },
}

impl Part<'_> {
    pub fn is_result(&self) -> bool {
        matches!(self, Self::Result { .. })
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
    "not a provider request: expected an object with a `messages` array (Anthropic, OpenAI Chat Completions), \
     `input` (OpenAI Responses) or `contents` (Gemini)"
)]
pub struct UnknownFormat;

impl<'a> Request<'a> {
    /// Reads a request in any of the four formats.
    pub fn read(body: Value<'a>) -> Result<Self, UnknownFormat> {
        let mut reader = Reader::default();
        if let Some(messages) = body.get("messages").filter(|messages| messages.kind() == Type::Array) {
            messages::read(&mut reader, body, messages);
        } else if let Some(input) = body.get("input").filter(|v| matches!(v.kind(), Type::Array | Type::String)) {
            responses::read(&mut reader, body, input);
        } else {
            gemini::read(&mut reader, body).ok_or(UnknownFormat)?;
        }
        let request = &mut reader.request;
        request.offers_retrieval = request.offers_retrieval || reader.loads_tools && tools::is_deferred(&request.items);
        Ok(reader.request)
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

/// What the formats' readers share: counting turns, and tying results to calls.
#[derive(Default)]
struct Reader<'a> {
    request: Request<'a>,
    model_is_speaking: bool,
    /// One of the tools on offer loads deferred ones.
    loads_tools: bool,
    /// The newest call with each id. Some clients use an id again.
    calls: HashMap<Cow<'a, str>, usize>,
}

impl<'a> Reader<'a> {
    /// Starts a message.
    fn speaker(&mut self, role: Role) {
        let is_model = role == Role::Assistant;
        self.request.turns += usize::from(is_model && !self.model_is_speaking);
        self.model_is_speaking = is_model;
    }

    fn push(&mut self, part: Part<'a>) {
        self.request.items.push(Item { turn: self.request.turns, part });
    }

    fn said(&mut self, role: Role, content: Option<Value<'a>>) {
        texts(content).for_each(|text| self.push(Part::Text { role, text }));
    }

    /// Adds a call, and gives its index.
    fn call(&mut self, id: Cow<'a, str>, tool: Cow<'a, str>, arguments: Option<Value<'a>>) -> usize {
        let index = self.request.items.len();
        self.calls.insert(id.clone(), index);
        self.push(Part::Call { id, tool, arguments });
        index
    }

    fn answered(&self, id: Cow<'a, str>, tool: Cow<'a, str>) -> Answered<'a> {
        Answered { call: self.calls.get(&id).copied(), id, tool }
    }

    fn result(&mut self, to: &Answered<'a>, outcome: Outcome, content: Option<Value<'a>>) {
        texts(content).for_each(|text| self.push(Part::Result { to: to.clone(), outcome, text }));
    }

    /// The provider drops all that comes before this point.
    fn compacted(&mut self) {
        self.request.first_stable = self.request.first_stable.max(self.request.items.len());
    }

    fn offer(&mut self, tools: Option<Value<'a>>) {
        self.request.offers_retrieval |= tools.is_some_and(tools::offer_retrieval);
        self.loads_tools |= tools.is_some_and(tools::load_deferred);
    }
}

/// The strings of a content field: itself, or its text parts. Citations point into a part's text, so it is left out.
fn texts(content: Option<Value<'_>>) -> impl Iterator<Item = Value<'_>> {
    let is_text = |part: &Value<'_>| {
        matches!(&*field(*part, "type"), "text" | "input_text" | "output_text") && !has(*part, "citations")
    };
    let parts = content.into_iter().flat_map(Value::elements).filter(is_text).filter_map(|part| part.get("text"));
    content.into_iter().chain(parts).filter(|text| text.kind() == Type::String)
}

/// A member that is a string. Empty when there is none.
fn field<'a>(object: Value<'a>, key: &str) -> Cow<'a, str> {
    object.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// Whether a member is there, and is not null, false or an empty array.
fn has(object: Value<'_>, key: &str) -> bool {
    object.get(key).is_some_and(|value| match value.kind() {
        Type::Array => value.elements().next().is_some(),
        _ => !matches!(value.raw(), "null" | "false"),
    })
}

fn role_named(name: &str) -> Role {
    match name {
        "assistant" | "model" => Role::Assistant,
        "system" | "developer" => Role::System,
        "tool" | "function" => Role::Tool,
        _ => Role::User,
    }
}
