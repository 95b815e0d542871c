//! `wring hook claude`

use serde_json::{Value, json};

use crate::harness::{Home, eventually, hash_in, rows};

fn event(tool: &str, input: Value, response: Value) -> String {
    json!({ "hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": input, "tool_response": response })
        .to_string()
}

fn shell(command: &str, stdout: &str) -> String {
    event("Bash", json!({ "command": command }), json!({ "stdout": stdout, "stderr": "", "interrupted": false }))
}

fn updated(home: &Home, flags: &[&str], event: &str) -> Value {
    let output = home.stdout(&[&["hook", "claude"], flags].concat(), event);
    serde_json::from_str::<Value>(&output).unwrap()["hookSpecificOutput"]["updatedToolOutput"].take()
}

#[test]
fn a_cut_names_the_command_that_undoes_it() {
    let home = Home::new();
    let output = updated(&home, &["--state-dir", "my store"], &shell("./users", &rows(1000)));
    assert_eq!((&output["stderr"], &output["interrupted"]), (&json!(""), &json!(false)));
    let command = output["stdout"].as_str().unwrap().split_once("[or in the shell: ").unwrap().1.trim_end_matches(']');
    let words = shlex::split(command).unwrap();
    assert_eq!(home.stdout(&words[1..].iter().map(String::as_str).collect::<Vec<_>>(), ""), rows(1000));
}

#[test]
fn a_persisted_output_is_read_whole() {
    let home = Home::new();
    let sidecar = home.write("output.txt", rows(3000)).serve(&[]);
    let response = json!({ "stdout": rows(3000)[..30_000], "persistedOutputPath": home.path("output.txt") });
    let output = updated(&home, &[], &event("Bash", json!({ "command": "./users" }), response));
    assert_eq!(output.get("persistedOutputPath"), None);
    assert_eq!(sidecar.original(output["stdout"].as_str().unwrap()), rows(3000));
}

#[test]
fn an_mcp_result_is_never_cut() {
    let parts = json!([{ "type": "text", "text": rows(1000) }]);
    let output = updated(&Home::new(), &[], &event("mcp__db__users", json!({}), parts));
    let text = output[0]["text"].as_str().unwrap();
    assert!(text.len() < rows(1000).len() && text.contains("user-500") && !text.contains("hash="));
}

#[test]
fn files_originals_and_bad_input_change_nothing() {
    let home = Home::new();
    let hash = hash_in(&home.stdout(&["compress"], rows(1000)));
    for input in [
        event("Read", json!({ "file_path": "users.json" }), json!({ "file": { "content": rows(1000) } })),
        event("mcp__wring__ccrRetrieve", json!({ "hash": hash }), json!([{ "type": "text", "text": rows(1000) }])),
        shell(&format!("/opt/bin/wring retrieve {hash}"), &rows(1000)),
        shell("true", ""),
        event("Bash", json!(null), json!(7)),
        "not JSON".into(),
    ] {
        assert_eq!(home.stdout(&["hook", "claude"], &input), "", "{input:.80}");
    }
}

#[test]
fn a_broken_store_or_flag_never_blocks_the_agent() {
    let home = Home::new();
    home.write("file", "");
    assert_eq!(home.stdout(&["hook", "claude", "--state-dir", "file/store"], shell("./users", &rows(1000))), "");
    // Claude Code shows the model the error of a hook that exits with 2.
    assert_eq!(home.run(&["hook", "claude", "--principal", ""], "").status.code(), Some(1));
}

#[test]
fn structured_content_is_shortened_as_the_string_that_it_comes_as() {
    let output = updated(&Home::new(), &[], &event("mcp__db__users", json!({}), rows(1000).into()));
    let text = output.as_str().unwrap();
    assert!(text.len() < rows(1000).len() && text.contains("user-500") && !text.contains("hash="));
}

#[test]
fn nothing_is_cut_for_a_shell_that_could_not_retrieve() {
    for (file, settings) in [
        ("settings.json", json!({ "sandbox": { "enabled": true } })),
        ("remote-settings.json", json!({ "permissions": { "deny": ["Bash(wring:*)"] } })),
    ] {
        let home = Home::new();
        home.write(&format!(".claude/{file}"), settings.to_string());
        let output = updated(&home, &[], &shell("./users --json", &rows(1000)));
        assert!(output["stdout"].as_str().is_some_and(|text| text.contains("user-500") && !text.contains("hash=")));
    }
}

#[test]
fn a_result_is_logged_under_its_session_with_or_without_a_sidecar() {
    let home = Home::new();
    let in_session = |id: &str| shell("./users", &rows(1000)).replacen('{', &format!(r#"{{"session_id":"{id}","#), 1);
    updated(&home, &[], &in_session("first"));
    let _sidecar = home.serve(&[]);
    updated(&home, &[], &in_session("second"));
    eventually("both are logged", || {
        Some(home.stdout(&["log", "--json"], "")).filter(|log| log.contains("\"first\"") && log.contains("\"second\""))
    });
}
