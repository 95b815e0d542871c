//! Ollama, and Gemini's interactions and structured results.

use serde_json::{Value, json};

use super::proxy_to;
use crate::harness::{Home, Upstream, eventually, failing_pytest, rows};

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[test]
fn ollamas_results_are_cut_only_where_their_call_is_certain_and_its_usage_is_read() {
    let lines = b"{\"done\":false}\n{\"done\":true,\"prompt_eval_count\":26,\"eval_count\":9}\n";
    let upstream = Upstream::replying("200 OK", "Content-Type: application/x-ndjson\r\n", lines);
    let sidecar = Home::new().serve(&["--ollama-upstream", &upstream.url]);
    let call = |command: &str| json!({ "function": { "name": "bash", "arguments": { "command": command } } });
    let result = |text: &str| json!({ "role": "tool", "tool_name": "bash", "content": text });
    let (tests, read, run) = (failing_pytest(200), call("sed -n 1,900p run.log"), call("pytest -v"));
    let sent = |calls: &[&Value], results: &[&str]| {
        let mut messages = vec![json!({ "role": "assistant", "tool_calls": calls })];
        messages.extend(results.iter().map(|text| result(text)));
        let body = json!({ "tools": [{ "function": { "name": "ccrRetrieve" } }], "messages": messages });
        assert_eq!(sidecar.post("/api/chat", body).body, lines);
        upstream.last().message.json()["messages"][results.len()]["content"].as_str().unwrap().to_owned()
    };
    assert_eq!(sidecar.original(&sent(&[&run], &[&tests])), tests);
    // Ollama may drop the first read, so the second does not refer to it.
    assert!(sent(&[&read, &read], &[&tests, &tests]) == tests);
    // The ranged read's result comes second, though its call was first.
    assert!(sent(&[&read, &run], &["1 passed", &tests]) == tests);
    let input = r#"wring_provider_tokens_total{provider="ollama",kind="input"}"#;
    eventually("the usage is counted", || (sidecar.metric(input) == 3.0 * 26.0).then_some(()));
}

#[test]
fn ollama_is_not_served_until_it_has_an_upstream() {
    let upstream = Upstream::start();
    let others = ["--anthropic-upstream", &upstream.url, "--openai-upstream", &upstream.url];
    assert!(Home::new().serve(&others).get("/api/tags").refusal(404).contains("--ollama-upstream"));
}

#[test]
fn geminis_rows_become_a_table_and_other_structures_stay() {
    let upstream = Upstream::start();
    let sidecar = proxy_to(&upstream);
    let sent = |tool: &str, response: Value| {
        let args = if tool == "read_file" { json!({ "path": "users.json" }) } else { json!({}) };
        let body = json!({ "tools": [{ "functionDeclarations": [{ "name": "ccrRetrieve" }] }], "contents": [
            { "role": "model", "parts": [{ "functionCall": { "name": tool, "args": args } }] },
            { "role": "user", "parts": [{ "functionResponse": { "name": tool, "response": response } }] }] });
        sidecar.post("/v1beta/models/m:generateContent", format!("{body:#}"));
        upstream.last().message.json()["contents"][1]["parts"][0]["functionResponse"]["response"].take()
    };
    let response = sent("users", json!({ "result": parsed(&rows(600)), "page": 1 }));
    assert_eq!((sidecar.original(response["result"].as_str().unwrap()), &response["page"]), (rows(600), &json!(1)));

    let with_image = json!({ "result": { "rows": parsed(&rows(600)), "chart": { "$ref": "chart.png" } } });
    let numbers = json!({ "result": Vec::from_iter(100..200) });
    for (tool, response) in
        [("read_file", json!({ "result": parsed(&rows(600)) })), ("users", with_image), ("ids", numbers)]
    {
        assert!(sent(tool, response.clone()) == response, "{tool}");
    }
}

#[test]
fn an_interactions_results_are_shortened_in_every_shape_unless_its_tools_rule_out_a_marker() {
    let upstream = Upstream::start();
    let sidecar = proxy_to(&upstream);
    let retrieve = json!([{ "type": "function", "name": "ccrRetrieve" }]);
    let is_cut = |id: &str, result: Value, choice: Value, removed: &Value| {
        let body = json!({ "tools": retrieve, "generation_config": { "tool_choice": choice }, "input": [
            { "type": "user_input", "content": [{ "type": "text", "text": id }] },
            { "type": "system_input", "removed_tools": removed },
            { "type": "function_call", "id": id, "name": "users", "arguments": {} },
            { "type": "function_result", "call_id": id, "result": result }] });
        sidecar.post("/v1beta/interactions", &body);
        let sent = upstream.last().message.json();
        assert!(sent != body, "{id}");
        sent.to_string().contains("hash=")
    };
    let (text, none) = (json!(rows(600)), json!([]));
    let only = |name: &str| json!({ "allowed_tools": { "mode": "any", "tools": [name] } });
    assert!(is_cut("string", text.clone(), json!("auto"), &none));
    assert!(is_cut("parts", json!([{ "type": "text", "text": text }]), only("ccrRetrieve"), &none));
    assert!(is_cut("object", json!({ "result": parsed(&rows(600)) }), json!(null), &none));
    assert!(!is_cut("none", text.clone(), json!("none"), &none));
    assert!(!is_cut("only", text.clone(), only("users"), &none));
    assert!(!is_cut("removed", text, json!("auto"), &retrieve));
}
