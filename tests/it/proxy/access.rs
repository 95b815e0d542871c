//! Which results the proxy changes, and when it may leave a marker.

use serde_json::{Value, json};

use super::{CHAT, proxy_to};
use crate::harness::{Chat, Sidecar, Upstream, failing_pytest, rows, source_file};

const GEMINI: &str = "/v1beta/models/m:generateContent";

/// What the upstream gets of each body, through one proxy.
fn forwarded(requests: &[(&str, Value)]) -> Vec<Value> {
    let upstream = Upstream::start();
    let sidecar = proxy_to(&upstream);
    let forward = |(n, (route, body)): (usize, &(&str, Value))| {
        // Each has a principal of its own, so that none repeats another's record.
        let principal = [("X-Wring-Principal", &*format!("case-{n}"))];
        sidecar.connect().request("POST", route, &principal, body.to_string().as_bytes()).unwrap();
        upstream.last().message.json()
    };
    requests.iter().enumerate().map(forward).collect()
}

fn with(mut body: Value, pointer: &str, key: &str, value: Value) -> Value {
    body.pointer_mut(pointer).unwrap()[key] = value;
    body
}

fn anthropic() -> Value {
    json!({ "tools": [{ "name": "ccrRetrieve" }], "messages": [
        { "role": "system", "content": [] },
        { "role": "assistant", "content": [{ "type": "tool_use", "id": "a", "name": "users", "input": {} }] },
        { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "a", "content": rows(600) }] }] })
}

fn chat() -> Value {
    Chat::new().call("users", json!({}), &rows(600)).offering_retrieval()
}

fn responses() -> Value {
    json!({ "tools": [{ "type": "function", "name": "ccrRetrieve" }, { "type": "function", "name": "users" }], "input": [
        { "type": "function_call", "call_id": "a", "name": "users", "arguments": "{}" },
        { "type": "function_call_output", "call_id": "a", "output": rows(600) },
        { "role": "user", "content": "Go on." }] })
}

fn gemini() -> Value {
    json!({ "tools": [{ "functionDeclarations": [{ "name": "ccrRetrieve" }, { "name": "users" }] }], "contents": [
        { "role": "model", "parts": [{ "functionCall": { "name": "users", "args": {} } }] },
        { "role": "user", "parts": [{ "functionResponse": { "name": "users", "response": { "output": rows(600) } } }] }] })
}

#[test]
fn a_result_that_is_for_a_program_or_typed_as_json_or_of_an_unknown_call_stays_as_it_is() {
    let script = json!({ "type": "code_execution_20260120", "tool_id": "srvtoolu_1" });
    let program = json!({ "type": "program", "caller_id": "p" });
    let schema = json!({ "type": "array" });
    let local_shell = json!({ "tools": [{ "name": "ccrRetrieve" }], "input": [
        { "type": "local_shell_call", "call_id": "a", "action": { "command": ["./users"] } },
        { "type": "local_shell_call_output", "id": "a", "output": rows(600) }] });
    let mut shared_id = chat();
    let read = json!({ "id": "call_1", "function": { "name": "read_file", "arguments": r#"{"path":"a.json"}"# } });
    shared_id["messages"][1]["tool_calls"].as_array_mut().unwrap().insert(0, read);
    let requests = [
        ("/v1/messages", with(anthropic(), "/messages/1/content/0", "caller", script)),
        ("/v1/responses", with(responses(), "/input/0", "caller", program.clone())),
        ("/v1/responses", with(responses(), "/input/1", "caller", program)),
        ("/v1/responses", with(responses(), "/tools/1", "output_schema", schema.clone())),
        ("/v1/responses", local_shell),
        (GEMINI, with(gemini(), "/tools/0/functionDeclarations/1", "responseJsonSchema", schema)),
        ("/v1/messages", with(anthropic(), "/messages/1", "content", json!("Trimmed."))),
        ("/v1/responses", with(responses(), "/input/1", "call_id", json!("b"))),
        (GEMINI, with(gemini(), "/contents/0/parts/0/functionCall", "name", json!("other"))),
        (CHAT, shared_id),
    ];
    for (n, (sent, (_, body))) in forwarded(&requests).iter().zip(&requests).enumerate() {
        assert!(sent == body, "case {n} was changed");
    }
}

#[test]
fn the_api_shortens_a_bare_result_but_not_one_that_a_conversation_has_lost_the_call_of() {
    let sidecar = Sidecar::start();
    let is_compressed = |body: Value| sidecar.compress(json!({ "body": body }))["compressed"] == true;
    let bare =
        |word: &str| json!({ "input": [{ "type": "function_call_output", "call_id": word, "output": rows(600) }] });
    assert!(is_compressed(bare("a")));
    assert!(!is_compressed(with(bare("b"), "", "previous_response_id", json!("resp_1"))));
    assert!(!is_compressed(with(responses(), "/input/1", "call_id", json!("c"))));
}

#[test]
fn nothing_refers_to_what_only_a_program_has_read() {
    let read = |id: &str, caller: &str| {
        let (caller, arguments) = (json!({ "type": caller }), r#"{"path":"a.py"}"#);
        [
            json!({ "type": "function_call", "call_id": id, "name": "read", "arguments": arguments, "caller": caller }),
            json!({ "type": "function_call_output", "call_id": id, "output": source_file(40) }),
        ]
    };
    let body = |first| ("/v1/responses", json!({ "input": ([read("a", first), read("b", "direct")].concat()) }));
    let sent = forwarded(&[body("program"), body("direct")]);
    assert_eq!(sent[0]["input"][3]["output"], source_file(40));
    assert_ne!(sent[1]["input"][3]["output"], source_file(40));
}

#[test]
fn a_marker_goes_only_to_a_model_that_may_call_the_tool_next() {
    let tool = |name: &str| json!({ "type": "function", "name": name });
    let function = |name: &str| json!({ "type": "function", "function": { "name": name } });
    let choosing = |route, body, choice| (route, with(body, "", "tool_choice", choice));
    let in_messages = |choice| choosing("/v1/messages", anthropic(), choice);
    let in_chat = |choice| choosing(CHAT, chat(), choice);
    let in_responses = |choice| choosing("/v1/responses", responses(), choice);
    let in_gemini = |config| (GEMINI, with(gemini(), "", "toolConfig", json!({ "functionCallingConfig": config })));
    let changing = |blocks| ("/v1/messages", with(anthropic(), "/messages/0", "content", blocks));
    let change = |kind: &str| json!({ "type": kind, "tool": { "type": "tool_reference", "name": "ccrRetrieve" } });
    let declaring = |tools| ("/v1/messages", with(anthropic(), "", "tools", tools));
    let deferred = json!({ "name": "ccrRetrieve", "defer_loading": true });
    let from_server = json!({ "type": "tool_addition", "tool": { "name": "ccrRetrieve", "server_name": "side" } });
    let server_removed = |name: &str| json!({ "type": "tool_removal", "tool": { "server_name": name } });

    let cases = [
        (true, in_messages(json!({ "type": "any" }))),
        (true, in_messages(json!({ "type": "tool", "name": "ccrRetrieve" }))),
        (false, in_messages(json!({ "type": "tool", "name": "users" }))),
        (false, in_messages(json!({ "type": "none" }))),
        (true, in_chat(json!("required"))),
        (true, in_chat(json!(null))),
        (false, in_chat(json!("none"))),
        (false, in_chat(function("users"))),
        (true, in_chat(json!({ "type": "allowed_tools", "allowed_tools": { "tools": [function("ccrRetrieve")] } }))),
        (false, in_chat(json!({ "type": "allowed_tools", "allowed_tools": { "tools": [function("users")] } }))),
        (false, (CHAT, with(chat(), "", "function_call", json!("none")))),
        (true, in_responses(json!({ "type": "allowed_tools", "mode": "auto", "tools": [tool("ccrRetrieve")] }))),
        (false, in_responses(json!({ "type": "allowed_tools", "mode": "auto", "tools": [tool("users")] }))),
        (false, in_responses(json!({ "type": "shell" }))),
        (true, in_gemini(json!({ "mode": "ANY", "allowedFunctionNames": ["users", "ccrRetrieve"] }))),
        (false, in_gemini(json!({ "mode": "ANY", "allowedFunctionNames": ["users"] }))),
        (false, in_gemini(json!({ "mode": "NONE" }))),
        (false, changing(json!([change("tool_removal")]))),
        (true, changing(json!([change("tool_removal"), change("tool_addition")]))),
        (false, changing(json!([{ "type": "compaction", "tool_changes": [change("tool_removal")] }]))),
        (false, changing(json!([from_server, server_removed("side")]))),
        (true, changing(json!([from_server, server_removed("other")]))),
        (false, declaring(json!([deferred]))),
        (true, declaring(json!([deferred, { "type": "tool_search_tool_bm25_20251119" }]))),
        (false, declaring(json!([{ "name": "ccrRetrieve", "allowed_callers": ["code_execution_20260120"] }]))),
        (false, ("/v1/responses/compact", responses())),
        (false, ("/v1/responses", with(responses(), "/input/2", "type", json!("compaction_trigger")))),
        (false, ("/v1/messages", with(anthropic(), "", "compaction", json!({ "type": "summarize" })))),
    ];
    let (cuts, requests): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    for (n, sent) in forwarded(&requests).iter().enumerate() {
        assert_eq!(sent.to_string().contains("hash="), cuts[n], "case {n}");
        assert!(*sent != requests[n].1, "case {n} was not even shortened losslessly");
    }
}

#[test]
fn a_history_holds_however_deep_a_later_call_nests() {
    let upstream = Upstream::start();
    let sidecar = proxy_to(&upstream);
    let first = Chat::new().shell("pytest -v", &failing_pytest(200));
    sidecar.post(CHAT, first.offering_retrieval());
    let shortened = json!(Chat::results(&upstream.last().message.json())[0]).to_string();
    let deep = format!("{}{}", "[".repeat(1_000), "]".repeat(1_000));
    let later = with(first.shell("true", "").offering_retrieval(), "", "metadata", json!("DEEP"));
    sidecar.post(CHAT, later.to_string().replace("\"DEEP\"", &deep));
    let seen = upstream.last().message;
    assert!(shortened.contains("hash=") && seen.text().contains(&shortened) && seen.text().contains(&deep));
}
