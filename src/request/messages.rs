//! Anthropic Messages, OpenAI Chat Completions and Ollama's `/api/chat`. Their shapes never clash, and gateways mix
//! them, so one reader takes all three.

use super::fields::{field, has, has_program_caller, list, role_named};
use super::reader::{Call, Reader};
use crate::block::Role;
use crate::json::{Type, Value};

pub(super) fn read<'a>(reader: &mut Reader<'a>, body: Value<'a>, messages: Value<'a>) {
    if may_drop_history(body) {
        reader.history_is_uncertain();
    }
    reader.tools.declare(body.get("tools"));
    reader.tools.declare(body.get("functions"));
    reader.tools.choose(body.get("tool_choice"));
    reader.tools.choose(body.get("function_call"));
    if has(body, "compaction") {
        // The reply to such a request is a summary and nothing else.
        reader.tools.forbid();
    }
    reader.said(Role::System, body.get("system"));
    messages.elements().for_each(|message| read_message(reader, message));
}

fn read_message<'a>(reader: &mut Reader<'a>, message: Value<'a>) {
    let role = role_named(&field(message, "role"));
    reader.speaker(role);
    match message.get("content") {
        content if role == Role::Tool && has(message, "tool_name") => {
            // Ollama's calls need no id, and it drops the oldest messages of a long history without a word.
            reader.history_is_uncertain();
            let mut answer = reader.answer_in_any_order(field(message, "tool_call_id"), field(message, "tool_name"));
            // The record finds a result by its `name`, and not by this.
            answer.to.tool = field(message, "name");
            reader.result(&answer, content);
        }
        content if role == Role::Tool => {
            let answer = reader.answer(field(message, "tool_call_id"), field(message, "name"));
            reader.result(&answer, content);
        }
        Some(blocks) if blocks.kind() == Type::Array => blocks.elements().for_each(|b| read_block(reader, role, b)),
        content => reader.said(role, content),
    }
    for call in list(message, "tool_calls") {
        if let Some(called) = call.get("function").or_else(|| call.get("custom")) {
            let arguments = if called.get("arguments").is_some() { "arguments" } else { "input" };
            reader.call(Call::of(field(call, "id"), called, arguments));
        }
    }
    // A legacy call has no id, and neither has its result.
    if let Some(called) = message.get("function_call").filter(|called| called.kind() == Type::Object) {
        reader.call(Call::of("".into(), called, "arguments"));
    }
}

/// The call in one of Anthropic's content blocks, if it is one that the client answers.
pub(super) fn call(block: Value<'_>) -> Option<Call<'_>> {
    (field(block, "type") == "tool_use")
        .then(|| Call { is_hidden: has_program_caller(block), ..Call::of(field(block, "id"), block, "input") })
}

fn read_block<'a>(reader: &mut Reader<'a>, role: Role, block: Value<'a>) {
    match &*field(block, "type") {
        "text" if !has(block, "citations") => reader.said(role, block.get("text")),
        "tool_result" => {
            let mut answer = reader.answer(field(block, "tool_use_id"), "".into());
            answer.outcome.failed = has(block, "is_error") || field(block, "status") == "failed";
            reader.result(&answer, block.get("content"));
            let loaded = list(block, "content").filter(|part| field(*part, "type") == "tool_reference");
            loaded.for_each(|reference| reader.tools.load(&field(reference, "tool_name")));
        }
        "thinking" | "redacted_thinking" => _ = reader.request.first_signed_turn.get_or_insert(reader.request.turns),
        "compaction" => {
            reader.compacted();
            list(block, "tool_changes").for_each(|change| read_block(reader, role, change));
        }
        "tool_addition" => reader.tools.add(block.get("tool")),
        "tool_removal" => reader.tools.remove(block.get("tool")),
        _ => call(block).into_iter().for_each(|call| reader.call(call)),
    }
}

/// Anthropic's context edits (but for clearing thinking), OpenRouter's `middle-out` and vLLM's truncation.
fn may_drop_history(body: Value<'_>) -> bool {
    let mut edits = body.get("context_management").into_iter().flat_map(|it| list(it, "edits"));
    edits.any(|edit| !field(edit, "type").starts_with("clear_thinking"))
        || has(body, "transforms")
        || has(body, "truncate_prompt_tokens")
}
