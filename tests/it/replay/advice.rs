//! What `wring replay` advises for each client.

use serde_json::{Value, json};

use super::bill::{INPUT, Log, assert_dollars, named};
use super::figure;
use super::logs::{jsonl, line};
use crate::harness::{Home, failing_pytest, source_file};

/// A session of Codex that polls one command this often, a request every six seconds.
fn polling(polls: i64) -> Vec<Value> {
    let mut lines = vec![
        line("turn_context", json!({ "model": "gpt-5.4" })),
        line("response_item", json!({ "type": "message", "role": "user", "content": "go" })),
    ];
    for n in 0..=polls {
        let (name, id) = (if n < polls { "write_stdin" } else { "view_image" }, format!("call_{n}"));
        let arguments = r#"{"session_id":7,"chars":"","yield_time_ms":1000}"#;
        let usage = json!({ "input_tokens": 50_000 + n, "cached_input_tokens": 50_000, "output_tokens": 100 });
        let info = json!({ "total_token_usage": usage, "last_token_usage": usage });
        let mut output = line("response_item", json!({ "type": "function_call_output", "call_id": id, "output": "" }));
        let start: jiff::Timestamp = output["timestamp"].as_str().unwrap().parse().unwrap();
        output["timestamp"] = (start + jiff::SignedDuration::from_secs(6 * (n + 1))).to_string().into();
        lines.extend([
            line(
                "response_item",
                json!({ "type": "function_call", "name": name, "arguments": arguments, "call_id": id }),
            ),
            line("event_msg", json!({ "type": "token_count", "info": info })),
            output,
        ]);
    }
    lines
}

fn with_codex<'a>(home: &'a Home, lines: &[Value]) -> &'a Home {
    home.write(".codex/sessions/rollout.jsonl", jsonl(lines))
}

/// A session of Claude Code whose first request finds the shared prompt in the cache.
fn warm_start() -> Log {
    let mut log = Log::new();
    log.cached = 18_000;
    log
}

#[test]
fn long_waits_spare_the_polls_whose_time_they_cover() {
    let saved = |polls| {
        named(&with_codex(&Home::new(), &polling(polls)).json(&["replay", "--json"])["levers"], "long-waits").clone()
    };
    // Ten polls took 60 seconds. With a second for each request, four take 6, 11, 21 and 41.
    assert_dollars(&saved(10), "saved", 6.0 * (50_000.0 * 0.25 + 100.0 * 15.0) / 1e6);
    assert_dollars(&saved(2), "saved", 0.0);
}

#[test]
fn each_client_is_advised_apart_and_the_last_lines_can_be_pasted() {
    let home = (0..100).fold(Log::new().idle(1).grow(150_000), |log, _| log.idle(1)).home();
    let shown = with_codex(&home, &polling(10)).stdout(&["replay"], "");
    let expected = [
        "wring config set claude.compact-at 167000",
        "wring install claude",
        "wring config set codex.long-waits true",
        "wring install codex",
    ];
    assert!(shown.ends_with(&format!("\n\n{}\n", expected.join("\n"))), "{shown}");
    for command in expected.iter().filter(|command| command.contains("config")) {
        home.stdout(&Vec::from_iter(command.split(' ').skip(1)), "");
    }
    let report = home.json(&["replay", "--json"]);
    for lever in report["levers"].as_array().unwrap() {
        let client = lever["client"].as_str().unwrap();
        assert!(lever["command"].as_str().unwrap().contains(&format!(" {client}.")));
        assert_eq!(lever["bill"], named(&report["clients"], client)["bill"]);
    }
}

#[test]
fn a_base_url_is_charged_at_each_cold_start_and_the_hook_may_be_better() {
    let report = warm_start().run("pytest -v", 1, &failing_pytest(100)).idle(1).replay(&[]);
    let (advice, cost) = (&report["clients"][0], 17_000.0 * 1.15 * INPUT);
    assert_dollars(advice, "baseUrlCost", cost);
    assert_dollars(advice, "proxySaved", figure(&report["pipelines"][0]["total"], "billSaved") - cost);
    assert!(figure(advice, "hookSaved") > 0.0 && advice["advised"] == "hook", "{advice:#}");
    assert_eq!(advice["commands"], json!(["wring install claude --hook"]));
}

#[test]
fn the_hook_saves_nothing_on_a_repeat_or_a_failure_and_then_nothing_is_advised() {
    let read = |log: Log| log.run("cat a.py", 1, &source_file(20));
    let mut log = read(read(warm_start())).run("pytest -v", 1, &failing_pytest(100));
    log.lines.last_mut().unwrap()["message"]["content"][0]["is_error"] = true.into();
    let log = log.idle(1);
    let report = log.replay(&[]);
    assert!(figure(&report["pipelines"][0]["total"], "billSaved") > 0.0);
    assert_dollars(&report["clients"][0], "hookSaved", 0.0);
    assert!(log.home().stdout(&["replay"], "").ends_with("Setting up nothing is the better choice.\n"));
}

#[test]
fn a_user_who_would_get_the_hook_is_advised_only_what_works_with_it() {
    let home = Log::new().run("pytest -v", 500, &failing_pytest(300)).idle(1).home();
    home.stdout(&["install", "claude", "--hook"], "");
    let report = home.json(&["replay", "--json"]);
    assert_eq!(report["clients"][0]["route"], "hook");
    assert_eq!(report["clients"][0]["commands"], json!(["wring install claude"]));
    assert!(report["levers"].as_array().unwrap().iter().all(|lever| lever["name"] == "compact-at"));
}

#[test]
fn a_pipeline_that_was_replayed_is_part_of_the_advice() {
    let report = with_codex(&Home::new(), &polling(10)).json(&["replay", "--json", "--pipeline", "lossless"]);
    assert_eq!(report["clients"][0]["commands"][0], "wring config set codex.pipeline lossless");
}

#[test]
fn sessions_that_already_ran_through_us_are_left_out_and_named() {
    let tools = json!({ "type": "api-request-shape", "shape": { "tools": [{ "name": "mcp__wring__ccrRetrieve" }] } });
    let hook = json!({ "type": "attachment", "uuid": "h", "attachment": { "command": "/usr/bin/wring hook claude" } });
    for sign in [tools, hook] {
        let mut log = Log::new().idle(1);
        log.lines.push(sign);
        assert!(log.home().stdout(&["replay"], "").starts_with("Left out 1 log of sessions that already ran"));
    }
    let mut recounted = polling(1);
    recounted[3]["payload"]["info"]["last_token_usage"]["total_tokens"] = 53_000.into();
    // A session that only speaks of us is an ordinary one.
    let home = Log::new().run("grep ccrRetrieve README.md", 1, "Call ccrRetrieve").idle(1).home();
    let report = with_codex(&home, &recounted).json(&["replay", "--json"]);
    assert_eq!([&report["files"], &report["filesAlreadyShortened"], &report["requests"]], [1, 1, 2]);
}

#[test]
fn every_table_gives_the_bill_before_savings() {
    let home = Log::new().run("pytest -v", 1, &failing_pytest(300)).idle(1).home();
    let shown = home.stdout(&["replay", "--compare", "off"], "");
    let bill = |row: &str| shown.lines().find(|line| line.starts_with(row))?.split(' ').find(|it| it.starts_with('$'));
    assert_eq!(bill("default ").unwrap(), bill("claude-opus-4-7 ").unwrap());
}
