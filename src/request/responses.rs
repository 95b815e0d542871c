//! OpenAI Responses.

use super::{Reader, field, has, role_named};
use crate::block::{Outcome, Role};
use crate::json::{Type, Value};

pub(super) fn read<'a>(reader: &mut Reader<'a>, body: Value<'a>, input: Value<'a>) {
    if field(body, "truncation") == "auto" || has(body, "context_management") {
        reader.request.first_stable = usize::MAX;
    }
    reader.offer(body.get("tools"));
    reader.said(Role::System, body.get("instructions"));
    if input.kind() == Type::String {
        reader.said(Role::User, Some(input));
    }
    input.elements().for_each(|item| read_item(reader, item));
}

fn read_item<'a>(reader: &mut Reader<'a>, item: Value<'a>) {
    let kind = field(item, "type");
    // A local shell's result has its call's `call_id` under `id`.
    let id = || item.get("call_id").and_then(Value::as_str).unwrap_or_else(|| field(item, "id"));
    let mut call = |tool, arguments| {
        reader.speaker(Role::Assistant);
        reader.call(id(), tool, item.get(arguments));
    };
    match &*kind {
        "function_call" => call(field(item, "name"), "arguments"),
        "custom_tool_call" => call(field(item, "name"), "input"),
        "local_shell_call" | "shell_call" => call("shell".into(), "action"),
        "apply_patch_call" => call("apply_patch".into(), "operation"),
        "function_call_output" | "custom_tool_call_output" | "local_shell_call_output" | "apply_patch_call_output" => {
            reader.speaker(Role::Tool);
            let outcome = Outcome { exit_code: None, failed: field(item, "status") == "failed" };
            reader.result(&reader.answered(id(), field(item, "name")), outcome, item.get("output"));
        }
        "shell_call_output" => {
            reader.speaker(Role::Tool);
            let to = reader.answered(id(), "shell".into());
            for run in item.get("output").into_iter().flat_map(Value::elements) {
                let exit_code = run.get("outcome").and_then(|outcome| outcome.get("exit_code")?.raw().parse().ok());
                let outcome = Outcome { exit_code, failed: exit_code != Some(0) };
                reader.result(&to, outcome, run.get("stdout"));
                reader.result(&to, outcome, run.get("stderr"));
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
        "additional_tools" | "tool_search_output" => reader.offer(Some(item)),
        "reasoning" => reader.speaker(Role::Assistant),
        other if other.ends_with("_call") => reader.speaker(Role::Assistant),
        other if other.ends_with("_output") => reader.speaker(Role::Tool),
        _ => {}
    }
}
