//! `--long-waits`, with a model that keeps polling.

use std::io::Write;

use serde_json::{Value, json};

use crate::harness::{Home, Sidecar, Upstream};

const CODEX: (&str, &str) = ("originator", "codex_exec");

fn poll(session: u32, wait: u64) -> Value {
    let arguments = json!({ "session_id": session, "chars": "", "yield_time_ms": wait }).to_string();
    json!({ "type": "function_call", "call_id": "c", "name": "write_stdin", "arguments": arguments })
}

fn serve(upstream: &Upstream) -> Sidecar {
    Home::new().serve(&["--upstream", &upstream.url, "--long-waits"])
}

fn ask(sidecar: &Sidecar, header: (&str, &str), input: &[Value]) -> String {
    let body = json!({ "model": "gpt-5.5", "store": false, "input": input }).to_string();
    sidecar.connect().request("POST", "/v1/responses", &[header], body.as_bytes()).unwrap().text().to_owned()
}

#[test]
fn the_wait_doubles_up_to_two_minutes_and_the_history_goes_upstream_as_the_client_kept_it() {
    let upstream = Upstream::answering(|_| (200, json!({ "output": [poll(7, 1000)] })));
    let (sidecar, mut history) = (serve(&upstream), Vec::new());
    for wait in [1000, 10_000, 20_000, 40_000, 80_000, 120_000, 120_000] {
        let reply: Value = serde_json::from_str(&ask(&sidecar, CODEX, &history)).unwrap();
        assert_eq!(reply["output"], json!([poll(7, wait)]));
        assert_eq!(upstream.last().message.json()["input"], json!(history));
        history.extend([poll(7, wait), json!({ "type": "function_call_output", "call_id": "c", "output": "" })]);
    }
}

#[test]
fn a_stream_changes_in_that_argument_alone() {
    let stream = |wait| {
        let done = json!({ "type": "response.output_item.done", "item": poll(7, wait) });
        let completed = json!({ "type": "response.completed", "response": { "output": [poll(7, wait)] } });
        format!(": ping\n\nevent: response.output_item.done\r\ndata: {done}\r\n\r\ndata: {completed}\n\n")
    };
    let reply = format!("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{}", stream(1000));
    let upstream = Upstream::scripted(move |socket| reply.bytes().for_each(|byte| socket.write_all(&[byte]).unwrap()));
    assert_eq!(ask(&serve(&upstream), CODEX, &[poll(7, 30_000)]), stream(60_000));
}

#[test]
fn a_first_look_another_client_and_a_longer_wait_are_left_alone() {
    let reply = json!({ "output": [poll(7, 30_000)] });
    let upstream = Upstream::replying("200 OK", "", reply.to_string().as_bytes());
    let (sidecar, earlier) = (serve(&upstream), poll(7, 60_000));
    let edit = json!({ "type": "custom_tool_call", "call_id": "e", "name": "apply_patch", "input": "" });
    for (header, history) in [
        (CODEX, vec![poll(8, 60_000)]),
        (CODEX, vec![earlier.clone(), edit]),
        (CODEX, vec![earlier.clone(), json!({ "role": "user", "content": "Is it up?" })]),
        (CODEX, vec![poll(7, 1000)]),
        (("User-Agent", "OpenAI/Python"), vec![earlier.clone()]),
    ] {
        assert_eq!(ask(&sidecar, header, &history), reply.to_string(), "{history:?}");
    }
    let without = Home::new().serve(&["--upstream", &upstream.url]);
    assert_eq!(ask(&without, CODEX, &[earlier]), reply.to_string());
}
