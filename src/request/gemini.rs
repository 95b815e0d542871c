//! Gemini's `generateContent`. Keys come in camel case or in snake case.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Answered, Reader, field, has, role_named};
use crate::block::{Outcome, Role};
use crate::json::{Type, Value};

/// In a structured response, a shorter string is a field and not an output.
const SMALLEST_OUTPUT: usize = 256;

/// `None` when the body is not Gemini's.
pub(super) fn read<'a>(reader: &mut Reader<'a>, body: Value<'a>) -> Option<()> {
    // `countTokens` and Code Assist wrap the request.
    let wrapped = either(body, "generateContentRequest", "generate_content_request").or_else(|| body.get("request"));
    let body = wrapped.unwrap_or(body);
    let contents = body.get("contents").filter(|contents| matches!(contents.kind(), Type::Array | Type::Object))?;
    reader.offer(body.get("tools"));
    for part in either(body, "systemInstruction", "system_instruction").into_iter().flat_map(parts) {
        reader.said(Role::System, part.get("text"));
    }
    // Calls need no id: results then answer them by name, in order.
    let mut waiting: HashMap<Cow<'a, str>, VecDeque<usize>> = HashMap::default();
    for content in one_or_many(contents) {
        let role = match role_named(&field(content, "role")) {
            Role::Tool => Role::User,
            role => role,
        };
        if role == Role::Assistant && !reader.model_is_speaking {
            waiting.clear();
        }
        reader.speaker(role);
        for part in parts(content) {
            if let Some(call) = either(part, "functionCall", "function_call") {
                let index = reader.call(field(call, "id"), field(call, "name"), call.get("args"));
                waiting.entry(field(call, "name")).or_default().push_back(index);
            } else if let Some(result) = either(part, "functionResponse", "function_response") {
                let mut to = reader.answered(field(result, "id"), field(result, "name"));
                let next = waiting.get_mut(&to.tool).and_then(VecDeque::pop_front);
                to.call = to.call.filter(|_| !to.id.is_empty()).or(next);
                result.get("response").into_iter().for_each(|response| read_response(reader, &to, response));
            } else if !has(part, "thought") && either(part, "thoughtSignature", "thought_signature").is_none() {
                reader.said(role, part.get("text"));
            }
        }
    }
    Some(())
}

/// A response must stay an object, so its strings are the blocks.
fn read_response<'a>(reader: &mut Reader<'a>, to: &Answered<'a>, response: Value<'a>) {
    let outcome = Outcome { exit_code: None, failed: has(response, "error") };
    for (key, value) in response.members() {
        if value.kind() == Type::String && (key.is("output") || key.is("error")) {
            reader.result(to, outcome, Some(value));
        } else {
            read_long_strings(reader, to, outcome, value);
        }
    }
}

fn read_long_strings<'a>(reader: &mut Reader<'a>, to: &Answered<'a>, outcome: Outcome, value: Value<'a>) {
    if value.kind() == Type::String && value.raw().len() >= SMALLEST_OUTPUT {
        reader.result(to, outcome, Some(value));
    }
    for inner in value.elements().chain(value.members().map(|(_, inner)| inner)) {
        read_long_strings(reader, to, outcome, inner);
    }
}

fn parts(content: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    content.get("parts").into_iter().flat_map(one_or_many)
}

/// A repeated field may be written as its only element.
fn one_or_many(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    value.elements().chain((value.kind() == Type::Object).then_some(value))
}

fn either<'a>(object: Value<'a>, camel: &str, snake: &str) -> Option<Value<'a>> {
    object.get(camel).or_else(|| object.get(snake)).filter(|value| value.kind() != Type::Null)
}
