//! Remote history: the part of a conversation that the provider holds, and that a request only names.
//!
//! A request names it with `previous_response_id`, `conversation`, `item_reference`, Anthropic's `thread` or Gemini's
//! `previous_interaction_id`. The proxy writes down the calls and results that it sees as JSON arrays of [`Entry`], the same
//! for every format, and reads them back in front of the later request. They are stored, so their spelling must not change.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::Serialize;
use serde_json::value::RawValue;

use super::fields::{field, has, list};
use super::reader::{Call, Reader};
use super::tools::{ToolChanges, is_retrieval};
use super::{Access, Item, Part, Request, responses, text_of};
use crate::block::{Outcome, Role};
use crate::json::{Tree, Type, Value};

/// What a request continues.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Previous {
    Reply(String),
    Conversation(String),
}

/// How a request is linked to what the provider holds.
#[derive(Debug, Default)]
pub struct Links {
    pub previous: Option<Previous>,
    /// The ids of its `item_reference`s that may be calls.
    pub items: Vec<String>,
    /// The provider keeps the reply, so a later request may continue from it.
    pub keeps_reply: bool,
    /// The client has shown that it leaves its history with the provider.
    pub is_threaded: bool,
}

impl Links {
    pub fn of(body: Value<'_>) -> Self {
        let previous = previous(body);
        let is_threaded = previous.is_some() || has(body, "thread");
        let is_stored = has(body, "input") && body.get("store").is_none_or(|store| store.raw() != "false");
        let items = list(body, "input").filter_map(responses::referenced_id).filter(|id| may_be_call(id));
        Self { previous, items: items.map(String::from).collect(), keeps_reply: is_threaded || is_stored, is_threaded }
    }
}

fn previous(body: Value<'_>) -> Option<Previous> {
    let id = |value: Value<'_>| value.as_str().filter(|id| !id.is_empty()).map(String::from);
    let in_thread = body.get("thread").and_then(|thread| thread.get("previous_message_id"));
    let reply = [body.get("previous_response_id"), body.get("previous_interaction_id"), in_thread];
    let reply = reply.into_iter().flatten().find_map(id);
    let conversation = || body.get("conversation").and_then(|it| id(it.get("id").unwrap_or(it)));
    reply.map(Previous::Reply).or_else(|| conversation().map(Previous::Conversation))
}

/// Most references are to reasoning and to messages, which OpenAI's ids show.
fn may_be_call(id: &str) -> bool {
    !id.starts_with("rs_") && !id.starts_with("msg_")
}

/// What is known of a request's remote history. Each value is an array of entries.
#[derive(Debug, Default)]
pub struct Remote<'a> {
    /// The earlier requests and replies, oldest first.
    pub history: Vec<Value<'a>>,
    /// The history is known from its start, and the provider has all of it.
    pub is_complete: bool,
    /// By the id in an `item_reference`.
    pub items: HashMap<&'a str, Value<'a>>,
}

impl<'a> Remote<'a> {
    /// The text of each result in a request's stored entries.
    pub(crate) fn results_in(entries: &str) -> Vec<String> {
        let Ok(tree) = Tree::parse_any_depth(entries) else { return Vec::new() };
        tree.root().elements().filter_map(|entry| Some(text_of(entry.get("text")?)?.into_owned())).collect()
    }

    /// A request's stored entries without its calls and results, which leaves the history incomplete.
    pub(crate) fn without_items(entries: &str) -> String {
        let tree = Tree::parse_any_depth(entries).ok();
        let tools = tree.as_ref().and_then(|tree| decode(tree.root().elements().next()?, "tools"));
        write_entries([Entry::Request { is_complete: false, tools: &tools.unwrap_or_default() }])
    }

    /// Reads what comes before the request's own items.
    pub(super) fn read_history(&self, reader: &mut Reader<'a>, body: Value<'a>) {
        if previous(body).is_none() {
            return;
        }
        reader.lacks_items = !self.is_complete;
        if !self.is_complete {
            reader.history_is_uncertain();
        }
        self.history.iter().for_each(|entries| read_entries(reader, *entries));
        reader.request.first_own = reader.request.items.len();
    }

    pub(super) fn read_item(&self, reader: &mut Reader<'a>, id: &str) {
        match self.items.get(id) {
            Some(entries) => read_entries(reader, *entries),
            None => {
                reader.speaker(Role::Assistant);
                reader.lacks_items = true;
            }
        }
    }
}

/// The stored form. [`read_entries`] reads it in place, since items borrow their texts.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Entry<'a> {
    /// Starts a request's entries.
    Request {
        is_complete: bool,
        tools: &'a ToolChanges,
    },
    /// Starts a reply's entries.
    Reply,
    Call {
        id: &'a str,
        name: &'a str,
        arguments: Option<&'a RawValue>,
        is_hidden: bool,
    },
    Result {
        id: &'a str,
        name: &'a str,
        text: Option<&'a RawValue>,
        exit_code: Option<i32>,
        failed: bool,
        access: Access,
    },
}

pub(super) fn write_entries<'a>(entries: impl IntoIterator<Item = Entry<'a>>) -> String {
    serde_json::to_string(&Vec::from_iter(entries)).expect("entries always serialise")
}

fn read_entries<'a>(reader: &mut Reader<'a>, entries: Value<'a>) {
    reader.is_remote = true;
    for entry in entries.elements() {
        match &*field(entry, "type") {
            "request" => {
                reader.speaker(Role::User);
                reader.tools.changes = decode(entry, "tools").unwrap_or_default();
                if !has(entry, "is_complete") {
                    reader.history_is_uncertain();
                }
            }
            "call" => {
                reader.speaker(Role::Assistant);
                let call = Call::of(field(entry, "id"), entry, "arguments");
                let arguments = call.arguments.filter(|arguments| arguments.kind() != Type::Null);
                reader.call(Call { arguments, is_hidden: has(entry, "is_hidden"), ..call });
            }
            "result" => {
                reader.speaker(Role::Tool);
                let mut answer = reader.answer(field(entry, "id"), field(entry, "name"));
                answer.outcome = Outcome { exit_code: decode(entry, "exit_code"), failed: has(entry, "failed") };
                answer.restrict(decode(entry, "access").unwrap_or(Access::Exact), true);
                entry.get("text").into_iter().for_each(|text| reader.result_value(&answer, text));
            }
            _ => reader.speaker(Role::Assistant),
        }
    }
    reader.is_remote = false;
}

fn decode<T: serde::de::DeserializeOwned>(entry: Value<'_>, key: &str) -> Option<T> {
    serde_json::from_str(entry.get(key)?.raw()).ok()
}

impl Request<'_> {
    /// The entries that a later request needs of this one: its own calls and results, and not what people said.
    ///
    /// Without `with_items` they only note whether there were any. A client that resends its whole history would
    /// otherwise have it stored again on every turn.
    pub fn entries(&self, with_items: bool, is_complete: bool) -> String {
        let mut items = self.items[self.first_own..].iter().filter_map(Entry::of).peekable();
        let is_complete = is_complete && self.first_stable == 0 && (with_items || items.peek().is_none());
        let start = Entry::Request { is_complete, tools: &self.tool_changes };
        write_entries([start].into_iter().chain(items.take_while(|_| with_items)))
    }

    /// The hashes that its own results of `ccrRetrieve` were asked for.
    pub fn retrieved_hashes(&self) -> impl Iterator<Item = String> {
        self.items[self.first_own..].iter().filter_map(|item| {
            let Part::Result { to, .. } = &item.part else { return None };
            let Part::Call { tool, arguments, .. } = &self.items[to.call?].part else { return None };
            let arguments = arguments.filter(|_| is_retrieval(tool))?;
            let json = arguments.as_str().unwrap_or(Cow::Borrowed(arguments.raw()));
            Some(field(Tree::parse(&json).ok()?.root(), "hash").into_owned())
        })
    }
}

impl<'a> Entry<'a> {
    fn of(item: &'a Item<'a>) -> Option<Self> {
        let raw = |value: Value<'a>| serde_json::from_str(value.raw()).ok();
        let access = item.access;
        Some(match &item.part {
            Part::Text { .. } => return None,
            Part::Call { id, tool, arguments } => {
                Self::Call { id, name: tool, arguments: arguments.and_then(raw), is_hidden: access == Access::Hidden }
            }
            Part::Result { to, outcome: Outcome { exit_code, failed }, text } => {
                let (exit_code, failed) = (*exit_code, *failed);
                Self::Result { id: &to.id, name: &to.tool, text: raw(*text), exit_code, failed, access }
            }
        })
    }
}
