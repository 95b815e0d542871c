//! A launch's arm decides whether its client gets `compact-at`.

use serde_json::json;

use super::{Launch, post, write_json};
use crate::harness::{Home, Upstream};

const SESSION: &str = "0a1b2c3d-0000-4000-8000-000000000001";

/// Has Claude Code send one request of a conversation. Gives whether it had the lever, its arm, and what `wrap` said.
fn launch(home: &Home, holdout: &str, arguments: &[&str]) -> (bool, Option<String>, String) {
    let upstream = Upstream::start();
    let flags = ["--upstream", &upstream.url, "--compact-at", "167k", "--holdout", holdout, "claude"];
    let launch = Launch::start(home, &[&flags, arguments].concat(), &[]);
    let body = json!({ "model": "claude-sonnet-4-6", "tools": [{ "name": "Bash" }], "messages": [{ "role": "user", "content": "Hi" }] });
    let reply =
        post(&launch.variables["ANTHROPIC_BASE_URL"], "/v1/messages", &[("x-claude-code-session-id", SESSION)], &body);
    let has_lever = launch.variables.contains_key("CLAUDE_CODE_AUTO_COMPACT_WINDOW");
    (has_lever, reply.header("x-wring-arm").map(String::from), String::from_utf8(launch.finish().stderr).unwrap())
}

#[test]
fn a_control_has_no_lever_and_a_resumed_conversation_keeps_its_arm() {
    for (first, later, arm) in [("100%", "0%", "control"), ("0%", "100%", "treated")] {
        let home = Home::new();
        for (holdout, arguments) in [(first, &[][..]), (later, &["--resume", SESSION])] {
            let (has_lever, given, _) = launch(&home, holdout, arguments);
            assert_eq!((has_lever, given.as_deref()), (arm == "treated", Some(arm)), "{holdout}");
        }
    }
}

#[test]
fn a_conversation_that_has_yet_to_be_picked_gets_no_lever_and_the_user_is_told() {
    let (has_lever, arm, said) = launch(&Home::new(), "0%", &["--resume"]);
    assert!(!has_lever && arm.is_none() && said.contains("compact-at is left out"), "{said}");
}

#[test]
fn the_hook_takes_no_holdout_and_keeps_the_lever() {
    let home = Home::new();
    write_json(&home, ".claude/remote-settings.json", json!({ "model": "opus" }));
    let launch = Launch::start(&home, &["--compact-at", "167k", "--holdout", "100%", "claude"], &[]);
    assert!(launch.variables.contains_key("CLAUDE_CODE_AUTO_COMPACT_WINDOW"));
    let said = String::from_utf8(launch.finish().stderr).unwrap();
    assert!(said.contains("holdout") && said.contains("it needs the proxy"), "{said}");
}
