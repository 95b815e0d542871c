//! Gemini's Interactions API. Like OpenAI Responses it has an `input` array, and spells a call the same way, so that
//! reader passes on what is not its own.

use super::fields::{field, has, texts};
use super::gemini;
use super::reader::Reader;
use crate::block::Role;
use crate::json::{Type, Value};

pub(super) fn read_settings<'a>(reader: &mut Reader<'a>, body: Value<'a>) {
    reader.said(Role::System, body.get("system_instruction"));
    let choice = body.get("generation_config").and_then(|config| config.get("tool_choice"));
    let allowed = choice.and_then(|choice| choice.get("allowed_tools"));
    reader.tools.choose(allowed.map_or(choice, |allowed| allowed.get("mode")));
    reader.tools.allow_only(allowed.and_then(|allowed| allowed.get("tools")));
}

/// Says whether the step was one of this API's.
pub(super) fn read_step<'a>(reader: &mut Reader<'a>, step: Value<'a>) -> bool {
    let role = match &*field(step, "type") {
        "user_input" => Role::User,
        "model_output" | "thought" => Role::Assistant,
        "system_input" => Role::System,
        "function_result" => Role::Tool,
        _ => return false,
    };
    reader.speaker(role);
    if role == Role::Tool {
        read_result(reader, step);
    } else {
        reader.said(role, step.get("content"));
        reader.tools.remove(step.get("removed_tools"));
        reader.tools.add(step.get("added_tools"));
    }
    true
}

/// A result is a string, a list of parts, or an object like the `response` of `generateContent`.
fn read_result<'a>(reader: &mut Reader<'a>, step: Value<'a>) {
    let mut answer = reader.answer(field(step, "call_id"), field(step, "name"));
    answer.outcome.failed = has(step, "is_error");
    match step.get("result") {
        Some(object) if object.kind() == Type::Object => gemini::read_response(reader, answer, object),
        result => texts(result).for_each(|text| reader.result_value(&answer, text)),
    }
}
