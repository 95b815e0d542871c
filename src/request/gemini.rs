//! Gemini's `generateContent`. Keys come in camel case or in snake case.

use super::fields::{field, has, role_named};
use super::reader::{Answer, Call, Reader};
use crate::block::Role;
use crate::json::{Type, Value};

/// In a structured response, a shorter string is a field and not an output.
const SMALLEST_OUTPUT: usize = 256;
const FEWEST_ROWS: usize = 5;

/// `None` when the body is not Gemini's.
pub(super) fn read<'a>(reader: &mut Reader<'a>, body: Value<'a>) -> Option<()> {
    // `countTokens` and Code Assist wrap the request.
    let wrapped = either(body, "generateContentRequest", "generate_content_request").or_else(|| body.get("request"));
    let body = wrapped.unwrap_or(body);
    let contents = body.get("contents").filter(|contents| matches!(contents.kind(), Type::Array | Type::Object))?;
    reader.tools.declare(body.get("tools"));
    let config = either(body, "toolConfig", "tool_config");
    if let Some(config) = config.and_then(|it| either(it, "functionCallingConfig", "function_calling_config")) {
        reader.tools.allow_only(either(config, "allowedFunctionNames", "allowed_function_names"));
        if field(config, "mode").eq_ignore_ascii_case("none") {
            reader.tools.forbid();
        }
    }
    for part in either(body, "systemInstruction", "system_instruction").into_iter().flat_map(parts) {
        reader.said(Role::System, part.get("text"));
    }
    for content in one_or_many(contents) {
        let role = match role_named(&field(content, "role")) {
            Role::Tool => Role::User,
            role => role,
        };
        reader.speaker(role);
        for part in parts(content) {
            if let Some(call) = either(part, "functionCall", "function_call") {
                reader.call(Call::of(field(call, "id"), call, "args"));
            } else if let Some(result) = either(part, "functionResponse", "function_response") {
                let answer = reader.answer_in_order(field(result, "id"), field(result, "name"));
                if let Some(response) = result.get("response") {
                    read_response(reader, answer, response);
                }
            } else if !has(part, "thought") && either(part, "thoughtSignature", "thought_signature").is_none() {
                reader.said(role, part.get("text"));
            }
        }
    }
    Some(())
}

/// A response must stay an object, so its members are the blocks.
pub(super) fn read_response<'a>(reader: &mut Reader<'a>, mut answer: Answer<'a>, response: Value<'a>) {
    answer.outcome.failed |= has(response, "error");
    for (key, value) in response.members() {
        let is_named_output = value.kind() == Type::String && (key.is("output") || key.is("error"));
        let mut outputs = outputs_in(value).peekable();
        if is_named_output || outputs.peek().is_none() && has_rows(value) {
            reader.result_value(&answer, value);
        } else {
            outputs.for_each(|output| reader.result_value(&answer, output));
        }
    }
}

/// The long strings in a value, other than keys.
fn outputs_in(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let mut left = vec![value];
    std::iter::from_fn(move || {
        let (value, start) = (left.pop()?, left.len());
        left.extend(value.elements().chain(value.members().map(|(_, inner)| inner)));
        left[start..].reverse();
        Some(value)
    })
    .filter(|value| value.kind() == Type::String && value.raw().len() >= SMALLEST_OUTPUT)
}

/// Such a value is shortened as a whole, into a string. A `$ref` names an image, and only works where it stands.
fn has_rows(value: Value<'_>) -> bool {
    value.raw().len() >= SMALLEST_OUTPUT
        && value.descendants().any(|inner| inner.elements().nth(FEWEST_ROWS - 1).is_some())
        && !value.descendants().any(|inner| inner.is("$ref"))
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
