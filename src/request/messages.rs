//! Anthropic Messages and OpenAI Chat Completions. Their shapes never clash, and gateways mix them, so one reader
//! takes both.

use super::{Reader, field, has, role_named};
use crate::block::{Outcome, Role};
use crate::json::{Type, Value};

pub(super) fn read<'a>(reader: &mut Reader<'a>, body: Value<'a>, messages: Value<'a>) {
    if may_drop_history(body) {
        reader.request.first_stable = usize::MAX;
    }
    reader.offer(body.get("tools"));
    reader.offer(body.get("functions"));
    reader.said(Role::System, body.get("system"));
    for message in messages.elements() {
        let role = role_named(&field(message, "role"));
        reader.speaker(role);
        match message.get("content") {
            content if role == Role::Tool => {
                let to = reader.answered(field(message, "tool_call_id"), field(message, "name"));
                reader.result(&to, Outcome::default(), content);
            }
            Some(blocks) if blocks.kind() == Type::Array => blocks.elements().for_each(|b| read_block(reader, role, b)),
            content => reader.said(role, content),
        }
        for call in message.get("tool_calls").into_iter().flat_map(Value::elements) {
            if let Some(called) = call.get("function").or_else(|| call.get("custom")) {
                let arguments = called.get("arguments").or_else(|| called.get("input"));
                reader.call(field(call, "id"), field(called, "name"), arguments);
            }
        }
        // A legacy call has no id, and neither has its result.
        if let Some(called) = message.get("function_call").filter(|called| called.kind() == Type::Object) {
            reader.call("".into(), field(called, "name"), called.get("arguments"));
        }
    }
}

fn read_block<'a>(reader: &mut Reader<'a>, role: Role, block: Value<'a>) {
    match &*field(block, "type") {
        "text" if !has(block, "citations") => reader.said(role, block.get("text")),
        "tool_use" => _ = reader.call(field(block, "id"), field(block, "name"), block.get("input")),
        "tool_result" => {
            let failed = has(block, "is_error") || field(block, "status") == "failed";
            let to = reader.answered(field(block, "tool_use_id"), "".into());
            reader.result(&to, Outcome { exit_code: None, failed }, block.get("content"));
        }
        "thinking" | "redacted_thinking" => _ = reader.request.first_signed_turn.get_or_insert(reader.request.turns),
        "compaction" => reader.compacted(),
        "tool_addition" => reader.offer(Some(block)),
        _ => {}
    }
}

/// Anthropic's context edits (but for clearing thinking), OpenRouter's `middle-out` and vLLM's truncation.
fn may_drop_history(body: Value<'_>) -> bool {
    let mut edits = body.get("context_management").and_then(|it| it.get("edits")).into_iter().flat_map(Value::elements);
    edits.any(|edit| !field(edit, "type").starts_with("clear_thinking"))
        || has(body, "transforms")
        || has(body, "truncate_prompt_tokens")
}
