//! `ccrRetrieve`, over stdio and over HTTP.

use std::io::{BufRead, BufReader, Write};
use std::process::{self, Child, Command};

use serde_json::{Value, json};

use crate::harness::{Home, Sidecar, hash_in, rows};

pub const HEADERS: [(&str, &str); 2] =
    [("Accept", "application/json, text/event-stream"), ("Content-Type", "application/json")];

/// A `wring mcp` that has been initialised. It ends when its input is dropped.
pub struct Stdio(Child);

impl Stdio {
    pub fn start(command: &mut Command) -> Self {
        let mut server = Self(command.stdin(process::Stdio::piped()).stdout(process::Stdio::piped()).spawn().unwrap());
        let client = json!({ "name": "test", "version": "1" });
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        server.ask(&message("initialize", hello));
        server
    }

    pub fn ask(&mut self, message: &str) -> Value {
        self.0.stdin.as_mut().unwrap().write_all(message.as_bytes()).unwrap();
        let reply = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        serde_json::from_str::<Value>(&reply).unwrap()["result"].take()
    }
}

fn message(method: &str, parameters: Value) -> String {
    format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters }))
}

pub fn call(arguments: Value) -> String {
    message("tools/call", json!({ "name": "ccrRetrieve", "arguments": arguments }))
}

fn over_http(sidecar: &Sidecar, principal: &str, message: &str) -> Value {
    let headers = [HEADERS[0], HEADERS[1], ("X-Wring-Principal", principal)];
    sidecar.connect().request("POST", "/mcp", &headers, message.as_bytes()).unwrap().json()["result"].take()
}

fn stored(home: &Home, text: &str) -> String {
    hash_in(&home.stdout(&["compress"], text))
}

#[test]
fn stdio_answers_as_sidecars_come_and_go() {
    let home = Home::new();
    let hash = stored(&home, &rows(1000));
    let mut server = Stdio::start(&mut home.command(&["mcp"]));
    let row = call(json!({ "hash": hash, "field": "id", "value": 500, "wait_for_previous": true }));
    for is_up in [false, true, false] {
        let _sidecar = is_up.then(|| home.serve(&[]));
        let answer = server.ask(&row);
        assert!(answer["content"][0]["text"].as_str().unwrap().contains("user-500"), "{answer}");
    }
    assert!(server.0.wait().unwrap().success());
}

#[test]
fn the_tool_is_read_only_and_each_parameter_has_one_type() {
    let tool = &over_http(&Sidecar::start(), "local", &message("tools/list", json!({})))["tools"][0];
    assert_eq!((&tool["name"], &tool["annotations"]["readOnlyHint"]), (&json!("ccrRetrieve"), &json!(true)));
    let parameters = tool["inputSchema"]["properties"].as_object().unwrap();
    assert!(["hash", "grep", "lines", "rows", "page"].iter().all(|name| parameters.contains_key(*name)));
    assert!(parameters.values().all(|schema| schema["type"].is_string() && schema["description"].is_string()));
}

#[test]
fn a_long_original_comes_in_pages_that_add_up_to_it() {
    let sidecar = Sidecar::start();
    let hash = stored(&sidecar.home, &rows(1500));
    let page = |number: usize| over_http(&sidecar, "local", &call(json!({ "hash": hash, "page": number })));
    let pages = [1, 2, 3].map(page);
    assert_eq!(pages[0]["content"][1]["text"], "\n[page 1 of 3; for more, repeat with page=2]");
    assert_eq!(pages.iter().map(|page| page["content"][0]["text"].as_str().unwrap()).collect::<String>(), rows(1500));
    assert_eq!(page(4)["content"][0]["text"], "`page` is 4, but the last is 3");
}

#[test]
fn a_bad_call_tells_the_model_what_to_correct() {
    let sidecar = Sidecar::start();
    let hash = stored(&sidecar.home, &rows(1000));
    for (principal, arguments, advice) in [
        ("local", json!({}), "give the 24 hex digits"),
        ("local", json!({ "hash": hash, "lines": "x" }), "not a range"),
        ("local", json!({ "hash": hash, "page": "last" }), "is not a count"),
        ("other", json!({ "hash": hash }), "no original has hash"),
    ] {
        let result = over_http(&sidecar, principal, &call(arguments));
        assert!(result["isError"] == true && result.to_string().contains(advice), "{result}");
    }
    assert_eq!(sidecar.metric("wring_retrievals_failed_total"), 4.0);
}

#[test]
fn failures_with_no_sidecar_are_counted_too() {
    let home = Home::new();
    let mut server = Stdio::start(&mut home.command(&["mcp"]));
    for hash in ["0".repeat(24), "not a hash".into()] {
        assert_eq!(server.ask(&call(json!({ "hash": hash })))["isError"], true);
    }
    assert_eq!(home.json(&["stats", "--json"])["bill"]["failedRetrievals"], 2);
    assert!(home.stdout(&["stats"], "").contains("2 retrievals failed"));
}
