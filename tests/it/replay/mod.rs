//! `wring replay`: its prices, its report and its page.

mod advice;
mod bill;
mod logs;

use serde_json::{Value, json};
use tokenwring::tokens;

use crate::harness::{Chat, Home, failing_pytest, rows, source_file};

fn conversation() -> Chat {
    let chat = Chat::new().shell("pytest -v", &failing_pytest(300)).call("list_users", json!({}), &rows(1000));
    chat.read("prices.py", &source_file(40)).shell("ls", "prices.py\n").read("prices.py", &source_file(40))
}

fn replay(body: &Value, flags: &[&str]) -> Value {
    Home::new().write("chat.json", format!("{body:#}")).json(&[&["replay", "--json", "chat.json"], flags].concat())
}

fn figure(row: &Value, name: &str) -> f64 {
    row[name].as_f64().unwrap()
}

#[test]
fn the_bill_is_that_of_sending_each_turn_to_a_sidecar() {
    let (chat, sidecar) = (conversation(), Home::new().serve(&[]));
    let (mut bills, mut cached) = ([0.0; 2], [0.0; 2]);
    for end in (1..=chat.messages.len()).step_by(2) {
        let reply = sidecar.compress(json!({ "body": { "messages": chat.messages[..end] } }));
        for (side, name) in ["originalTokens", "compressedTokens"].into_iter().enumerate() {
            let tokens = figure(&reply["stats"], name) + 500.0;
            bills[side] += 0.5 * cached[side] + 2.0 * (tokens - cached[side]);
            cached[side] = tokens;
        }
    }

    let prices = ["--price", "1000000", "--cache-read", "0.5", "--cache-write", "2", "--preamble", "500"];
    let report = replay(&chat.body(), &prices);
    assert_eq!(report["requests"], 6);
    let total = &report["pipelines"][0]["total"];
    assert_eq!([figure(total, "bill"), figure(total, "billSaved")], [bills[0], bills[0] - bills[1]]);
    assert!(bills[1] < bills[0] / 2.0);
}

#[test]
fn a_rewritten_history_pays_to_write_the_cache_again() {
    let read = |chat: Chat, n| chat.read(&format!("{n}.py"), &source_file(30).replace("rates", &format!("rates{n}")));
    let (body, home) = ((0..40).fold(Chat::new(), read).body(), Home::new());
    let pipeline = "stages: { age: { engine: age, inputs: input, config: { budget: 20000 } }, \
                    ccr: { engine: ccr, inputs: age } }\noutput: ccr";
    home.write("chat.json", body.to_string()).write("p.yaml", pipeline);
    let outcome = &home.json(&["replay", "--json", "--pipeline", "p.yaml", "chat.json"])["pipelines"][0];
    let [age, rewrites] = [0, 1].map(|at| &outcome["engines"][at]);
    assert_eq!([&age["name"], &rewrites["name"]], ["age", "(cache rewrites)"]);
    let (saved, lost) = (figure(age, "billSaved"), figure(rewrites, "billSaved"));
    assert!(figure(outcome, "rewrites") > 0.0 && lost < 0.0);
    assert!((saved + lost - figure(&outcome["total"], "billSaved")).abs() < 1e-5);

    let first = home.stdout(&["explain", "chat.json", "--pipeline", "p.yaml", "--result", "1"], "");
    assert!(first.contains("by stubs"), "{first}");
}

#[test]
fn tools_and_engines_each_add_up_to_the_total() {
    let outcome = &replay(&conversation().body(), &[])["pipelines"][0];
    for (group, name) in [("tools", "list_users"), ("engines", "dedup")] {
        let rows = outcome[group].as_array().unwrap();
        assert!(rows.iter().any(|row| row["name"] == name && figure(row, "billSaved") > 0.0), "{outcome:#}");
        for key in ["resultTokensSaved", "sentTokensSaved", "billSaved"] {
            let sum: f64 = rows.iter().map(|row| figure(row, key)).sum();
            assert!((sum - figure(&outcome["total"], key)).abs() < 1e-4, "{group} {key}");
        }
    }
}

#[test]
fn pipelines_are_compared_on_the_same_requests() {
    let report = replay(&conversation().body(), &["--compare", "lossless", "--compare", "off"]);
    let totals = |key| [0, 1, 2].map(|at| figure(&report["pipelines"][at]["total"], key));
    let ([default, lossless, off], bills) = (totals("billSaved"), totals("bill"));
    assert!(default > lossless && lossless > 0.0 && off == 0.0);
    assert_eq!(bills, [bills[0]; 3]);
}

#[test]
fn every_providers_format_is_read() {
    let output = failing_pytest(300);
    let bodies = [
        json!({ "messages": [
            { "role": "user", "content": "go" },
            { "role": "assistant", "content": [{ "type": "tool_use", "id": "1", "name": "sh", "input": {} }] },
            { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "1", "content": output }] },
        ] }),
        json!({ "input": [
            { "role": "user", "content": "go" },
            { "type": "function_call", "call_id": "1", "name": "sh", "arguments": "{}" },
            { "type": "function_call_output", "call_id": "1", "output": output },
        ] }),
        json!({ "contents": [
            { "role": "user", "parts": [{ "text": "go" }] },
            { "role": "model", "parts": [{ "functionCall": { "name": "sh", "args": {} } }] },
            { "role": "user", "parts": [{ "functionResponse": { "name": "sh", "response": { "output": output } } }] },
        ] }),
        json!({ "body": Chat::new().call("sh", json!({}), &output).body() }),
    ];
    for body in bodies {
        let report = replay(&body, &[]);
        assert_eq!(report["requests"], 2);
        assert_eq!(report["pipelines"][0]["total"]["resultTokens"], tokens::count(&output));
    }
}

#[test]
fn captured_requests_that_repeat_each_other_are_priced_once() {
    let (home, chat) = (Home::new(), conversation());
    for end in (1..=chat.messages.len()).step_by(2) {
        home.write(&format!("captured/{end}.json"), Chat { messages: chat.messages[..end].into() }.body().to_string());
    }
    let (captured, whole) = (home.json(&["replay", "--json", "captured"]), replay(&chat.body(), &[]));
    assert_eq!(captured["pipelines"][0]["total"], whole["pipelines"][0]["total"]);
}

#[test]
fn a_very_long_conversation_is_still_priced_for_every_turn() {
    let chat = (0..1200).fold(Chat::new(), |chat, _| chat.call("ping", json!({}), "pong"));
    let flags = ["--pipeline", "off", "--price", "1000000", "--cache-read", "1", "--cache-write", "3"];
    let report = replay(&chat.body(), &[&flags[..], &["--preamble", "0"]].concat());
    let (first, turn) = (tokens::count("Please make the tests pass."), tokens::count("{}") + tokens::count("pong"));
    let sent: usize = (0..=1200).map(|turns| first + turns * turn).sum();
    let total = &report["pipelines"][0]["total"];
    assert_eq!([&report["requests"], &total["results"], &total["sentTokens"]], [1201, 1200, sent]);
    assert_eq!(figure(total, "bill"), (sent + 2 * (first + 1200 * turn)) as f64);
}

#[test]
fn it_says_what_it_assumes_and_leaves_no_state() {
    let home = Home::new();
    let report = home.write("chat.json", conversation().body().to_string()).stdout(&["replay", "chat.json"], "");
    for words in ["6 requests from 1 file", "list_users", "headroom", "at least 10,000 tokens", "estimated input bill"]
    {
        assert!(report.contains(words), "{words} is not in:\n{report}");
    }
    assert!(!home.state_dir().exists());
}

#[test]
fn tool_output_stays_text_in_the_page_and_on_the_terminal() {
    let markup = "</pre><img src=x alt=\"y\">\x1b[2J";
    let chat = Chat::new().call(markup, json!({ "command": markup }), &format!("{markup}\n{}", failing_pytest(300)));
    let home = Home::new();
    home.write("<img>.json", chat.body().to_string());
    let mut command = home.command(&["replay", "<img>.json", "--html", "report.html"]);
    let shown = String::from_utf8(command.env("CLICOLOR_FORCE", "1").output().unwrap().stdout).unwrap();
    assert!(shown.contains("\\e[2J") && !shown.contains("\x1b[2J"), "{shown}");

    let page = std::fs::read_to_string(home.path("report.html")).unwrap();
    assert!(page.contains("&lt;/pre&gt;&lt;img src=x alt=&quot;y&quot;&gt;") && page.contains("assert 499 == 0"));
    assert!(!page.contains("<img") && !page.contains("<script") && !page.contains("://"));
}

#[test]
fn what_cannot_be_replayed_is_named() {
    let home = Home::new();
    home.write("notes/package.json", "{}").write("log.jsonl", "{}").write("torn.json", r#"{"messages":[{"ro"#);
    assert!(home.failure(&["replay", "torn.json"]).contains("torn.json: it is neither JSON lines"));
    assert!(home.failure(&["replay", "missing.jsonl"]).contains("cannot read missing.jsonl"));
    assert!(home.failure(&["replay", "notes/package.json"]).contains("notes/package.json holds no conversation"));
    assert!(home.failure(&["replay", "notes"]).contains("found no request in 1 JSON file"));
    assert!(home.failure(&["replay"]).contains("name a file or a directory"));
    assert!(home.failure(&["replay", "--html", "log.jsonl", "notes"]).contains("the page to write"));
    assert!(home.failure(&["replay", "--price", "NaN", "notes"]).contains("expected a number"));
}
