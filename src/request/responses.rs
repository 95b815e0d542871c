//! OpenAI Responses.

use std::borrow::Cow;

use super::fields::{field, has, has_program_caller, list, role_named};
use super::reader::{Answer, Call, Reader};
use super::{Access, interactions};
use crate::block::{Outcome, Role};
use crate::json::{Type, Value};

/// `read_referenced` reads the item that an `item_reference` names.
pub(super) fn read<'a>(
    reader: &mut Reader<'a>,
    body: Value<'a>,
    input: Value<'a>,
    read_referenced: impl Fn(&mut Reader<'a>, &str),
) {
    if field(body, "truncation") == "auto" || has(body, "context_management") {
        reader.history_is_uncertain();
    }
    reader.tools.declare(body.get("tools"));
    reader.tools.choose(body.get("tool_choice"));
    reader.said(Role::System, body.get("instructions"));
    interactions::read_settings(reader, body);
    if input.kind() == Type::String {
        reader.said(Role::User, Some(input));
    }
    for item in input.elements() {
        if let Some(id) = referenced_id(item) {
            read_referenced(reader, &id);
        } else if let Some(call) = call(item) {
            reader.speaker(Role::Assistant);
            reader.call(call);
        } else if !interactions::read_step(reader, item) {
            read_item(reader, item);
        }
    }
}

/// The id in an `item_reference`, whose `type` is optional.
pub(super) fn referenced_id(item: Value<'_>) -> Option<Cow<'_, str>> {
    let is_reference = matches!(&*field(item, "type"), "item_reference" | "") && item.get("role").is_none();
    is_reference.then(|| item.get("id")?.as_str())?
}

/// The call in an item, if it is one that the client answers.
pub(super) fn call(item: Value<'_>) -> Option<Call<'_>> {
    let (tool, arguments) = match &*field(item, "type") {
        "function_call" => (field(item, "name"), "arguments"),
        "custom_tool_call" => (field(item, "name"), "input"),
        "local_shell_call" | "shell_call" => ("shell".into(), "action"),
        "apply_patch_call" => ("apply_patch".into(), "operation"),
        _ => return None,
    };
    Some(Call { id: call_id(item), tool, arguments: item.get(arguments), is_hidden: has_program_caller(item) })
}

/// A local shell's result has its call's `call_id` under `id`.
fn call_id(item: Value<'_>) -> Cow<'_, str> {
    item.get("call_id").and_then(Value::as_str).unwrap_or_else(|| field(item, "id"))
}

fn start_result<'a>(reader: &mut Reader<'a>, item: Value<'a>, tool: Cow<'a, str>) -> Answer<'a> {
    reader.speaker(Role::Tool);
    let mut answer = reader.answer(call_id(item), tool);
    answer.restrict(Access::Hidden, has_program_caller(item));
    answer
}

fn read_item<'a>(reader: &mut Reader<'a>, item: Value<'a>) {
    let kind = field(item, "type");
    match &*kind {
        "function_call_output" | "custom_tool_call_output" | "local_shell_call_output" | "apply_patch_call_output" => {
            let mut answer = start_result(reader, item, field(item, "name"));
            answer.outcome.failed = field(item, "status") == "failed";
            // The API types a local shell's output as JSON.
            answer.restrict(Access::Exact, kind == "local_shell_call_output");
            reader.result(&answer, item.get("output"));
        }
        "shell_call_output" => {
            let mut answer = start_result(reader, item, "shell".into());
            for run in list(item, "output") {
                let exit_code = run.get("outcome").and_then(|outcome| outcome.get("exit_code")?.raw().parse().ok());
                answer.outcome = Outcome { exit_code, failed: exit_code != Some(0) };
                reader.result(&answer, run.get("stdout"));
                reader.result(&answer, run.get("stderr"));
            }
        }
        "" | "message" => {
            let role = role_named(&field(item, "role"));
            reader.speaker(role);
            if role != Role::Tool {
                reader.said(role, item.get("content"));
            }
        }
        "compaction" => reader.compacted(),
        // The reply to such a request is a summary and nothing else.
        "compaction_trigger" => reader.tools.forbid(),
        "additional_tools" | "tool_search_output" => reader.tools.add(item.get("tools")),
        "reasoning" => reader.speaker(Role::Assistant),
        other if other.ends_with("_call") => reader.speaker(Role::Assistant),
        other if other.ends_with("_output") => reader.speaker(Role::Tool),
        _ => {}
    }
}
