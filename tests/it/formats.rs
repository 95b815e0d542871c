//! The four providers' formats: results are found in every shape, and no other byte changes.

use serde_json::{Value, json};
use tokenwring::json::Tree;

use crate::harness::{Sidecar, failing_pytest, rows, source_file};

/// Sends a body in which `$CUT` is a text that must be shortened and `$KEPT` one that must not be.
#[track_caller]
fn check(body: &str, output: &str) {
    let literal = |n: usize| tokenwring::json::quote(&output.replace("user-", &format!("user{n}-")));
    let pieces: Vec<_> = body.split("$CUT").map(|piece| piece.replace("$KEPT", &literal(0))).collect();
    let sent: String =
        pieces.iter().enumerate().map(|(n, piece)| if n == 0 { piece.clone() } else { literal(n) + piece }).collect();
    let reply = Sidecar::start().post("/v1/compress", format!(r#"{{"body":{sent}}}"#));
    let tree = Tree::parse(reply.text()).unwrap();
    let mut rest = tree.root().get("body").unwrap().raw().strip_prefix(&pieces[0]).unwrap();
    for piece in &pieces[1..] {
        let cut = Tree::parse_prefix(rest).unwrap().root().raw().len();
        assert!(rest[..cut].contains("hash="), "a result was not shortened before {piece:.60}");
        rest = rest[cut..].strip_prefix(piece).unwrap();
    }
    assert_eq!(rest, "");
}

#[test]
fn anthropic_messages() {
    let body = r#"{ "system": [{"type":"text","text":$KEPT}], "temperature": 1.0e0, "seed": 9007199254740993, "new_field": "\u00e9\/",
      "messages": [
        {"role":"user","content":$KEPT},
        {"role":"assistant","content":[{"type":"thinking","thinking":$KEPT,"signature":"c2ln"},{"type":"text","text":$KEPT},
          {"type":"tool_use","id":"a","name":"list","input":{"z":1,"a":$KEPT}},
          {"type":"mcp_tool_result","tool_use_id":"s","content":$KEPT}]},
        {"role":"user","content":[
          {"content":$CUT,"type":"tool_result","tool_use_id":"a","status":"running","cache_control":{"type":"ephemeral"}},
          {"type":"tool_result","tool_use_id":"no-call","content":$KEPT},
          {"type":"tool_result","tool_use_id":"a","content":[{"type":"text","text":$CUT},{"type":"image","source":{"data":$KEPT}},
            {"type":"text","text":$KEPT,"citations":[{"start_char_index":0}]},{"type":"search_result","content":[{"type":"text","text":$KEPT}]}]},
          {"type":"tool_result","tool_use_id":"empty"}, {"type":"future_block","content":$KEPT}]},
        {"role":"system","content":[{"type":"text","text":$KEPT}]},
        {"role":"user","content":[{"type":"tool_result","tool_use_id":"a","status":"completed","content":$CUT}]}]}"#;
    check(body, &rows(300));
}

#[test]
fn openai_chat_completions() {
    let body = r#"{"messages":[{"role":"developer","content":$KEPT},
        {"role":"assistant","content":null,"reasoning_content":$KEPT,"function_call":null,"tool_calls":[
          {"id":"a","type":"function","function":{"name":"list","arguments":"{}"}},
          {"id":"b","type":"custom","custom":{"name":"query","input":$KEPT}}]},
        {"role":"tool","tool_call_id":"a","content":$CUT},
        {"role":"tool","tool_call_id":"b","content":[{"type":"text","text":$CUT}]},
        {"role":"assistant","function_call":{"name":"list","arguments":"{"}},
        {"role":"function","name":"list","content":$CUT}, {"role":"tool","content":null}, 7]}"#;
    check(body, &rows(300));
}

#[test]
fn openai_responses() {
    let body = r#"{"instructions":$KEPT,"input":[{"role":"user","content":[{"type":"input_text","text":$KEPT}]},
        {"type":"reasoning","encrypted_content":$KEPT},
        {"type":"function_call","call_id":"a","name":"list","arguments":"{}"},
        {"type":"function_call_output","call_id":"a","output":$CUT},
        {"type":"custom_tool_call","call_id":"b","name":"query","input":"users"},
        {"type":"custom_tool_call_output","call_id":"b","output":[{"type":"input_text","text":$CUT},{"type":"input_image","image_url":$KEPT}]},
        {"type":"local_shell_call","call_id":"c","action":{"command":["bash","-lc","./users"]}},
        {"type":"local_shell_call_output","id":"c","output":$KEPT},
        {"type":"shell_call","call_id":"d","action":{"commands":["./users"]}},
        {"type":"shell_call_output","call_id":"d","output":[{"stdout":$CUT,"stderr":$CUT,"outcome":{"type":"exit","exit_code":3}}]},
        {"type":"mcp_call","name":"list","output":$KEPT}, {"type":"computer_call_output","output":$KEPT},
        {"type":"function_call_output","output":$KEPT}]}"#;
    check(body, &rows(300));
}

#[test]
fn gemini_in_both_spellings_and_wrapped() {
    let body = r#"{"systemInstruction":{"parts":[{"text":$KEPT}]},"contents":[{"role":"user","parts":[{"text":$KEPT}]},
        {"role":"model","parts":[{"functionCall":{"name":"list","args":{}},"thoughtSignature":"c2ln"},
          {"functionCall":{"name":"run_shell_command","args":{"command":"cat package.json"}}},{"function_call":{"name":"run_shell_command","args":{"command":"./users"}}},
          {"functionCall":{"id":"x","name":"list"}}]},
        {"role":"user","parts":[{"functionResponse":{"name":"list","response":{"count":1,"pages":[{"body":$CUT}]}}},
          {"functionResponse":{"name":"run_shell_command","response":{"output":"{}"}}},
          {"function_response":{"name":"run_shell_command","response":{"output":$CUT}}},
          {"functionResponse":{"id":"x","name":"list","response":{"error":$CUT}}}]}]}"#;
    check(body, &rows(300));
    check(&format!(r#"{{"model":"m","request":{body}}}"#), &rows(300));
}

#[test]
fn a_result_is_tied_to_its_call_in_every_format() {
    // The same text is a file where it was read, and output where it was printed.
    let (read, run) = (json!({ "file_path": "run.log" }), json!({ "command": "pytest -v" }));
    for body in [
        json!({ "messages": [
            { "role": "assistant", "content": [{ "type": "tool_use", "id": "r", "name": "Read", "input": read }, { "type": "tool_use", "id": "b", "name": "Bash", "input": run }] },
            { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "b", "content": "$CUT" }, { "type": "tool_result", "tool_use_id": "r", "content": "$KEPT" }] }] }),
        json!({ "truncation": "auto", "input": [
            { "type": "function_call", "call_id": "r", "name": "read", "arguments": read.to_string() },
            { "type": "function_call", "call_id": "b", "name": "bash", "arguments": run.to_string() },
            { "type": "function_call_output", "call_id": "b", "output": "$CUT" },
            { "type": "function_call_output", "call_id": "r", "output": "$KEPT" }] }),
        json!({ "contents": [
            { "role": "model", "parts": [{ "functionCall": { "name": "run_shell_command", "args": run } }, { "functionCall": { "name": "run_shell_command", "args": { "command": "sed -n 1,400p run.log" } } }] },
            { "role": "user", "parts": [{ "functionResponse": { "name": "run_shell_command", "response": { "output": "$CUT" } } }, { "functionResponse": { "name": "run_shell_command", "response": { "output": "$KEPT" } } }] }] }),
    ] {
        let mut body = body;
        // With results that may be cleared, the second cannot become a reference to the first.
        body["context_management"] = json!({ "edits": [{ "type": "clear_tool_uses_20250919" }] });
        let lines: String =
            failing_pytest(200).lines().map(|line| format!("{line} user-\n").replace("] user-", "]")).collect();
        check(
            &body.to_string().replace("\"$CUT\"", "$CUT").replace("\"$KEPT\"", "$KEPT"),
            &lines.replace("test_refund", "test_user-"),
        );
    }
}

#[test]
fn nothing_refers_to_text_that_the_provider_may_drop() {
    let (sidecar, file) = (Sidecar::start(), source_file(40));
    let anthropic = |id: &str, between: Value, extra: Value| {
        let read = |id: &str| json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": id, "name": "Read", "input": { "file_path": "a.py" } }] });
        let result = |id: &str| json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": id, "content": file }] });
        let (said, go_on) =
            (json!({ "role": "assistant", "content": [between] }), json!({ "role": "user", "content": "Go on." }));
        json!({ "context_management": { "edits": [extra] }, "messages": [read(id), result(id), said, go_on, read("again"), result("again")] })
    };
    let responses = |id: &str, between: &str, truncation: &str| {
        let read = |id: &str| json!({ "type": "function_call", "call_id": id, "name": "read", "arguments": r#"{"path":"a.py"}"# });
        let result = |id: &str| json!({ "type": "function_call_output", "call_id": id, "output": file });
        json!({ "truncation": truncation, "input": [read(id), result(id), { "type": between }, read("again"), result("again")] })
    };
    let (text, thinking) = (json!({ "type": "text", "text": "Done." }), json!({ "type": "clear_thinking_20251015" }));
    for (body, refers) in [
        (anthropic("1", text.clone(), thinking.clone()), true),
        (anthropic("2", text, json!({ "type": "clear_tool_uses_20250919" })), false),
        (anthropic("3", json!({ "type": "compaction", "content": "So far." }), thinking), false),
        (responses("4", "reasoning", "disabled"), true),
        (responses("5", "reasoning", "auto"), false),
        (responses("6", "compaction", "disabled"), false),
    ] {
        assert_eq!(sidecar.compress(json!({ "body": body }))["compressed"], refers, "{body:.200}");
    }
}
