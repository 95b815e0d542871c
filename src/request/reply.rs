//! The tool calls in a reply, which is one JSON object or a stream of events.

use serde_json::value::RawValue;

use super::fields::{field, list};
use super::reader::Call;
use super::remote::{Entry, write_entries};
use super::{messages, responses};
use crate::json::{self, Value};

/// Collects the calls of an OpenAI response, an Anthropic message or a Gemini interaction.
#[derive(Debug, Default)]
pub struct ReplyCalls {
    /// Empty until the reply has given it.
    pub id: String,
    /// The model has made all its calls. A response that runs in the background is first answered without them.
    pub is_finished: bool,
    calls: Vec<ReplyCall>,
}

#[derive(Debug)]
struct ReplyCall {
    /// What an `item_reference` would call it.
    item: Option<String>,
    /// Its place in a stream whose later events bring its arguments.
    index: Option<String>,
    id: String,
    tool: String,
    arguments: String,
    streamed_arguments: String,
    is_hidden: bool,
}

impl ReplyCalls {
    /// Reads a whole reply, or the next event of a stream.
    pub fn read(&mut self, event: Value<'_>) {
        let index = event.get("index").map(Value::raw);
        let kind = event.get("type").or_else(|| event.get("event_type")).and_then(Value::as_str).unwrap_or_default();
        match &*kind {
            "message" => {
                self.read_message(event);
                self.is_finished = true;
            }
            "message_start" => event.get("message").into_iter().for_each(|message| self.read_message(message)),
            "content_block_start" => self.add(event.get("content_block").and_then(messages::call), None, index),
            "step.start" => self.add(event.get("step").and_then(responses::call), None, index),
            "content_block_delta" | "step.delta" => {
                let call = self.calls.iter_mut().rfind(|call| call.index.as_deref() == index);
                if let Some((call, delta)) = call.zip(event.get("delta")) {
                    call.streamed_arguments += &(field(delta, "partial_json") + field(delta, "arguments"));
                }
            }
            "message_stop" => self.is_finished = true,
            "response.output_item.done" => event.get("item").into_iter().for_each(|item| self.read_item(item)),
            "" => self.read_response(event, !matches!(&*field(event, "status"), "queued" | "in_progress")),
            kind => {
                let is_last = [".completed", ".incomplete", ".failed"].iter().any(|ending| kind.ends_with(ending));
                if let Some(response) = event.get("response").or_else(|| event.get("interaction")) {
                    self.read_response(response, is_last);
                }
            }
        }
    }

    fn read_message(&mut self, message: Value<'_>) {
        self.id = field(message, "id").into();
        list(message, "content").for_each(|block| self.add(messages::call(block), None, None));
    }

    fn read_response(&mut self, response: Value<'_>, is_finished: bool) {
        (self.id, self.is_finished) = (field(response, "id").into(), is_finished);
        // Some backends leave the output out of a stream's last event. Where it is there, it has every item again.
        let output = list(response, "output").chain(list(response, "steps"));
        if is_finished && output.clone().next().is_some() {
            self.calls.clear();
            output.for_each(|item| self.read_item(item));
        }
    }

    fn read_item(&mut self, item: Value<'_>) {
        // Without a `call_id`, as in an interaction, `id` is the call's and not an item's.
        let id = item.get("call_id").and(item.get("id")).and_then(Value::as_str);
        self.add(responses::call(item), id.map(String::from), None);
    }

    fn add(&mut self, call: Option<Call<'_>>, item: Option<String>, index: Option<&str>) {
        let Some(Call { id, tool, arguments, is_hidden }) = call else { return };
        // A string is quoted afresh, so that a reply that is fetched again is stored as the same bytes.
        let spelled = |value: Value<'_>| value.as_str().map_or_else(|| value.raw().into(), |text| json::quote(&text));
        self.calls.push(ReplyCall {
            item,
            index: index.map(String::from),
            id: id.into(),
            tool: tool.into(),
            arguments: arguments.map_or("null".into(), spelled),
            streamed_arguments: String::new(),
            is_hidden,
        });
    }

    /// The reply as [remote history](super::Remote::history).
    pub fn entries(&self) -> String {
        write_entries([Entry::Reply].into_iter().chain(self.calls.iter().filter_map(ReplyCall::entry)))
    }

    /// Each call that has an item's id, as one of the [remote items](super::Remote::items).
    pub fn items(&self) -> impl Iterator<Item = (&str, String)> {
        self.calls.iter().filter_map(|call| Some((call.item.as_deref()?, write_entries([call.entry()?]))))
    }
}

impl ReplyCall {
    /// `None` when the arguments broke off, which leaves the call unknown.
    fn entry(&self) -> Option<Entry<'_>> {
        let json = if self.streamed_arguments.is_empty() { &self.arguments } else { &self.streamed_arguments };
        let arguments: &RawValue = serde_json::from_str(json).ok()?;
        Some(Entry::Call { id: &self.id, name: &self.tool, arguments: Some(arguments), is_hidden: self.is_hidden })
    }
}
