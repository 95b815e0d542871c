//! Logs in the shapes that Claude Code and Codex save.

use serde_json::{Value, json};
use tokenwring::tokens::count;

use crate::harness::{Home, failing_pytest};

pub fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// The requests, the results and the tokens sent in all, with no preamble.
fn counts(home: &Home) -> [usize; 3] {
    let report = home.json(&["replay", "--json", "--preamble", "0"]);
    let total = &report["pipelines"][0]["total"];
    [&report["requests"], &total["results"], &total["sentTokens"]].map(|count| count.as_u64().unwrap() as usize)
}

fn claude_counts(lines: &[Value]) -> [usize; 3] {
    counts(Home::new().write(".claude/projects/shop/session.jsonl", jsonl(lines)))
}

fn codex_counts(lines: &[Value]) -> [usize; 3] {
    counts(Home::new().write(".codex/sessions/2026/01/02/rollout.jsonl", jsonl(lines)))
}

pub fn user(uuid: &str, parent: Option<&str>, content: impl Into<Value>) -> Value {
    let message = json!({ "role": "user", "content": content.into() });
    json!({ "parentUuid": parent, "isSidechain": false, "type": "user", "uuid": uuid, "message": message })
}

pub fn assistant(uuid: &str, parent: &str, id: &str, block: Value) -> Value {
    let message = json!({ "id": id, "role": "assistant", "model": "claude", "content": [block] });
    json!({ "parentUuid": parent, "isSidechain": false, "type": "assistant", "uuid": uuid, "message": message })
}

fn says(uuid: &str, parent: &str) -> Value {
    assistant(uuid, parent, uuid, json!({ "type": "text", "text": "done" }))
}

fn calls(uuid: &str, parent: &str, id: &str) -> Value {
    assistant(uuid, parent, id, json!({ "type": "tool_use", "id": format!("t{uuid}"), "name": "Bash", "input": {} }))
}

fn runs_pytest(uuid: &str, parent: &str) -> Value {
    let mut call = calls(uuid, parent, "m");
    call["message"]["content"][0]["input"]["command"] = "pytest -v".into();
    call
}

pub fn result(uuid: &str, call: &str, output: &str) -> Value {
    user(uuid, Some(call), json!([{ "type": "tool_result", "tool_use_id": format!("t{call}"), "content": output }]))
}

// In these tests every text, and every call's arguments, is one token.

#[test]
fn a_reply_split_over_lines_is_one_turn_and_keeps_all_its_parallel_results() {
    let lines = [
        json!({ "type": "file-history-snapshot", "messageId": "u", "snapshot": {} }),
        user("u", None, "go"),
        json!({ "type": "attachment", "uuid": "x", "parentUuid": "u", "rendered": [{ "content": "note" }] }),
        assistant("a1", "x", "m1", json!({ "type": "thinking", "thinking": "hm", "signature": "s" })),
        calls("a2", "a1", "m1"),
        calls("a3", "a2", "m1"),
        result("r2", "a2", "one"),
        calls("a4", "r2", "m1"),
        result("r4", "a4", "three"),
        result("r3", "a3", "two"),
        says("a5", "r3"),
        json!({ "type": "summary", "summary": "A title", "leafUuid": "a5" }),
    ];
    assert_eq!(claude_counts(&lines), [2, 3, 2 + 8]);
}

#[test]
fn both_branches_of_a_rewind_are_priced_and_their_trunk_once() {
    let trunk = [user("u", None, "go"), calls("a", "u", "m"), result("r", "a", "one"), says("b", "r")];
    let branches = [user("l", Some("b"), "left"), says("l2", "l"), user("m", Some("b"), "right"), says("m2", "m")];
    assert_eq!(claude_counts(&[trunk, branches].concat()), [4, 1, 1 + 3 + 5 + 5]);
}

#[test]
fn a_sidechain_has_a_history_of_its_own() {
    let mut sidechain = [user("s", None, "look"), calls("s2", "s", "m2"), result("s3", "s2", "two"), says("s4", "s3")];
    sidechain.iter_mut().for_each(|line| line["isSidechain"] = true.into());
    let (start, end) = ([user("u", None, "go"), calls("a", "u", "m")], [result("r", "a", "one"), says("b", "r")]);
    assert_eq!(claude_counts(&[&start[..], &sidechain, &end].concat()), [4, 2, 2 * (1 + 3)]);
}

#[test]
fn after_a_compaction_only_the_summary_and_what_it_preserved_are_sent() {
    let compacted = |metadata: Value| {
        let boundary = json!({
            "type": "system", "subtype": "compact_boundary", "uuid": "c", "parentUuid": null, "compactMetadata": metadata,
        });
        let before = [user("u", None, "go"), says("a", "u"), user("v", Some("a"), "more"), says("b", "v")];
        let after = [boundary, user("s", Some("c"), "summary"), user("w", Some("s"), "next"), says("d", "w")];
        claude_counts(&[before, after].concat())
    };
    assert_eq!(compacted(json!({ "trigger": "auto" })), [3, 0, 1 + 3 + 2]);
    let preserved = json!({ "preservedSegment": { "headUuid": "v", "tailUuid": "b", "anchorUuid": "s" } });
    assert_eq!(compacted(preserved), [3, 0, 1 + 3 + 4]);
}

#[test]
fn the_clients_own_notice_is_no_request() {
    let mut notice = says("n", "u");
    notice["message"]["model"] = "<synthetic>".into();
    assert_eq!(
        claude_counts(&[user("u", None, "go"), notice, user("v", Some("n"), "again"), says("a", "v")]),
        [1, 0, 2]
    );
}

#[test]
fn sessions_that_start_with_the_same_words_are_both_priced() {
    let session = |call| jsonl(&[user("u", None, "go"), calls(call, "u", "m")]);
    let home = Home::new();
    home.write(".claude/projects/shop/1.jsonl", session("a")).write(".claude/projects/shop/2.jsonl", session("b"));
    assert_eq!(counts(&home), [2, 0, 2]);
}

#[test]
fn a_resumed_session_pays_only_for_what_it_adds() {
    let first = [user("u", None, "go"), calls("a", "u", "m"), result("r", "a", "one"), says("b", "r")];
    let resumed = [&first[..], &[user("v", Some("b"), "more"), says("c", "v")]].concat();
    let home = Home::new();
    home.write(".claude/projects/shop/1.jsonl", jsonl(&first)).write(".claude/projects/shop/2.jsonl", jsonl(&resumed));
    assert_eq!(counts(&home), claude_counts(&resumed));
}

#[test]
fn a_log_with_a_bom_crlf_and_a_torn_last_line_is_read() {
    let lines = jsonl(&[user("u", None, "go"), runs_pytest("a", "u"), result("r", "a", &failing_pytest(200))]);
    let log = format!("\u{feff}{}{{\"type\":\"assis", lines.replace('\n', "\r\n"));
    let report = Home::new().write("log", log).json(&["replay", "--json", "log"]);
    assert_eq!([&report["requests"], &report["damagedLines"]], [2, 1]);
    assert!(report["pipelines"][0]["total"]["resultTokensSaved"].as_u64().unwrap() > 1000);
}

#[test]
fn explain_reads_a_log_and_lists_a_result_that_two_branches_share_once() {
    let trunk = [user("u", None, "go"), runs_pytest("a", "u"), result("r", "a", &failing_pytest(200)), says("b", "r")];
    let branches = [user("l", Some("b"), "left"), says("l2", "l"), user("m", Some("b"), "right"), says("m2", "m")];
    let home = Home::new();
    home.write("session.jsonl", jsonl(&[trunk, branches].concat()));
    assert_eq!(home.stdout(&["explain", "session.jsonl", "--list"], "").lines().count(), 2);
    assert!(home.stdout(&["explain", "session.jsonl"], "").contains("filter   pytest"));
}

pub fn line(kind: &str, payload: Value) -> Value {
    json!({ "timestamp": "2026-01-02T03:04:05.000Z", "type": kind, "payload": payload })
}

fn message(role: &str, text: &str) -> Value {
    json!({ "type": "message", "role": role, "content": [{ "type": "input_text", "text": text }] })
}

/// The user asks, and the model calls a tool and answers.
pub fn codex_turn(id: &str, output: &str) -> Vec<Value> {
    vec![
        line("response_item", message("user", id)),
        line("event_msg", json!({ "type": "user_message", "message": id })),
        line("response_item", json!({ "type": "reasoning", "summary": [], "encrypted_content": "x" })),
        line("response_item", json!({ "type": "function_call", "name": "shell", "arguments": "{}", "call_id": id })),
        line("event_msg", json!({ "type": "exec_command_end", "call_id": id, "aggregated_output": output })),
        line("response_item", json!({ "type": "function_call_output", "call_id": id, "output": output })),
        line("response_item", message("assistant", "done")),
    ]
}

#[test]
fn a_rollout_reads_the_same_packed_and_in_the_first_format() {
    let lines = [vec![line("session_meta", json!({ "id": "1" }))], codex_turn("go", "one")].concat();
    assert_eq!(codex_counts(&lines), [2, 1, 1 + 3]);

    let packed = zstd::encode_all(jsonl(&lines).as_bytes(), 0).unwrap();
    assert_eq!(counts(Home::new().write(".codex/archived_sessions/rollout.jsonl.zst", packed)), [2, 1, 1 + 3]);

    let items = lines.iter().filter(|line| line["type"] != "event_msg").map(|line| line["payload"].clone());
    assert_eq!(codex_counts(&items.collect::<Vec<_>>()), [2, 1, 1 + 3]);
}

#[test]
fn codex_compaction_and_rollback_change_the_history_that_is_resent() {
    let around = |change| codex_counts(&[codex_turn("go", "one"), vec![change], codex_turn("more", "two")].concat());
    let history = [message("user", "go"), message("assistant", "done"), message("user", "summary")];
    assert_eq!(around(line("compacted", json!({ "replacement_history": history }))), [4, 2, 1 + 3 + 4 + 6]);
    assert_eq!(around(line("compacted", json!({ "message": "summary" }))), [4, 2, 1 + 3 + 3 + 5]);
    assert_eq!(around(line("event_msg", json!({ "type": "thread_rolled_back", "num_turns": 1 }))), [4, 2, 2 * (1 + 3)]);
}

#[test]
fn output_that_codex_logged_but_never_sent_is_not_counted() {
    let output = failing_pytest(5_000);
    let [.., sent] = codex_counts(&codex_turn("go", &output));
    assert!((10_000..count(&output) / 5).contains(&sent), "{sent}");
}
