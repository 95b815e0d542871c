//! Logs with usage: the bill, the saving on it, and the levers.

use serde_json::{Value, json};
use tokenwring::tokens::count;

use super::figure;
use super::logs::{assistant, codex_turn, jsonl, line, result, user};
use crate::harness::{Home, failing_pytest, rows};

/// A session of Claude Code, billed by a provider whose cache lasts five minutes.
pub struct Log {
    pub lines: Vec<Value>,
    seconds: i64,
    /// The tokens of the next request, and those that the cache holds.
    context: u64,
    pub cached: u64,
    uses_cache: bool,
}

/// `claude-opus-4-7` costs this for an input token, and has 1.6 tokens for each of ours.
pub const INPUT: f64 = 5e-6;

impl Log {
    pub fn new() -> Self {
        let mut log = Self { lines: Vec::new(), seconds: 0, context: 20_000, cached: 0, uses_cache: true };
        log.push(user("0", None, "go"));
        log
    }

    fn push(&mut self, mut line: Value) {
        line["timestamp"] = jiff::Timestamp::from_second(1_800_000_000 + self.seconds).unwrap().to_string().into();
        self.lines.push(line);
    }

    /// The model spends 100 tokens on a command, which takes `seconds` and prints `output`.
    pub fn run(mut self, command: &str, seconds: i64, output: &str) -> Self {
        let [parent, id, next] = [0, 1, 2].map(|more| (self.lines.len() - 1 + more).to_string());
        let call =
            json!({ "type": "tool_use", "id": format!("t{id}"), "name": "Bash", "input": { "command": command } });
        let mut reply = assistant(&id, &parent, &id, call);
        reply["message"]["model"] = "claude-opus-4-7".into();
        reply["message"]["stop_reason"] = "tool_use".into();
        reply["message"]["usage"] = match self.uses_cache {
            true => json!({
                "input_tokens": 0, "cache_read_input_tokens": self.cached,
                "cache_creation_input_tokens": self.context - self.cached, "output_tokens": 100,
            }),
            false => json!({ "input_tokens": self.context, "output_tokens": 100 }),
        };
        self.push(reply);
        self.seconds += seconds;
        self.cached = if seconds > 300 { 0 } else { self.context };
        self.context += 100 + (1.6 * count(output) as f64) as u64;
        self.push(result(&next, &id, output));
        self
    }

    pub fn idle(self, seconds: i64) -> Self {
        self.run("sleep", seconds, "")
    }

    pub fn grow(mut self, tokens: u64) -> Self {
        self.context += tokens;
        self.idle(1)
    }

    pub fn home(&self) -> Home {
        let home = Home::new();
        home.write(".claude/projects/shop/session.jsonl", jsonl(&self.lines));
        home
    }

    pub fn replay(&self, flags: &[&str]) -> Value {
        self.home().json(&[&["replay", "--json"], flags].concat())
    }
}

#[track_caller]
pub fn assert_dollars(row: &Value, name: &str, expected: f64) {
    assert!((figure(row, name) - expected).abs() < 2e-5, "{name} is not {expected} in {row:#}");
}

pub fn named<'a>(rows: &'a Value, name: &str) -> &'a Value {
    rows.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap_or_else(|| panic!("no {name} in {rows:#}"))
}

#[test]
fn the_bill_is_the_providers_own_count_with_output_and_an_expired_cache() {
    let report = Log::new().idle(1).idle(900).idle(1).replay(&[]);
    let parts = [
        ("cacheReads", 0.1 * 20_000.0),
        ("newText", 1.25 * 20_200.0),
        ("expired", 1.25 * 20_100.0),
        ("missed", 0.0),
        ("output", 5.0 * 300.0),
    ];
    parts.iter().for_each(|(name, tokens)| assert_dollars(&report["spending"], name, tokens * INPUT));
    assert_dollars(&report["pipelines"][0]["total"], "trueBill", parts.iter().map(|(_, tokens)| tokens * INPUT).sum());
}

#[test]
fn searches_are_on_the_bill_and_a_tier_with_no_price_is_named() {
    let mut log = Log::new().idle(1);
    let plain = figure(&log.replay(&[])["pipelines"][0]["total"], "trueBill");
    log.lines[1]["message"]["usage"]["server_tool_use"] = json!({ "web_search_requests": 3 });
    log.lines[1]["message"]["usage"]["service_tier"] = "a_later_tier".into();
    let report = log.replay(&[]);
    assert_dollars(&report["pipelines"][0]["total"], "trueBill", plain + 0.03);
    assert_dollars(&report["spending"], "extras", 0.03);
    assert!(report["assumptions"].to_string().contains("1 request ran in a tier"), "{report:#}");
}

#[test]
fn a_removed_token_is_worth_what_its_part_of_each_request_cost() {
    let report = Log::new().run("pytest -v", 1, &failing_pytest(300)).idle(1).idle(900).idle(1).replay(&[]);
    let total = &report["pipelines"][0]["total"];
    let (written, read, written_again) = (1.25, 0.1, 1.25);
    assert!(figure(total, "resultTokensSaved") > 3000.0);
    let removed = 1.6 * figure(total, "resultTokensSaved");
    assert_dollars(total, "trueBillSaved", removed * (written + read + written_again) * INPUT);
    assert_dollars(named(&report["models"], "claude-opus-4-7"), "billSaved", figure(total, "trueBillSaved"));
}

#[test]
fn using_a_name_that_was_cut_is_charged_as_a_retrieval() {
    let after = |command| Log::new().run("curl /users", 1, &rows(1000)).run(command, 1, "ok").idle(1).replay(&[]);
    let shown = Home::new().stdout(&["compress", "--command", "curl /users"], rows(1000));
    let hidden = (100..1000).map(|id| format!("user-{id}")).find(|name| !shown.contains(name)).unwrap();

    let [visible, cut] = ["promote user-0", &format!("promote {hidden}")].map(after);
    assert!(figure(&visible["pipelines"][0]["total"], "trueBillSaved") > 0.0);
    assert!(figure(&cut["pipelines"][0]["total"], "trueBillSaved") < 0.0);
    assert_eq!(named(&cut["pipelines"][0]["engines"], "(retrievals)")["results"], 1);
}

#[test]
fn a_reply_on_several_lines_and_a_resumed_session_are_billed_once() {
    let (log, mut resumed) = (Log::new().idle(1), Log::new().idle(1).idle(1));
    let mut second_line = resumed.lines[3].clone();
    (second_line["uuid"], second_line["parentUuid"]) = ("x".into(), "3".into());
    second_line["message"]["content"] = json!([{ "type": "text", "text": "done" }]);
    let whole = resumed.replay(&[]);
    resumed.lines.insert(4, second_line);
    let both = log.home().write(".claude/projects/shop/z.jsonl", jsonl(&resumed.lines)).json(&["replay", "--json"]);
    assert_eq!(both["spending"], whole["spending"]);
}

#[test]
fn codex_is_billed_by_its_model_and_a_repeated_count_is_no_request() {
    let usage = |input: u64, cached: u64| {
        let usage = json!({ "input_tokens": input, "cached_input_tokens": cached, "output_tokens": 100 });
        let info = json!({ "total_token_usage": usage, "last_token_usage": usage });
        line("event_msg", json!({ "type": "token_count", "info": info }))
    };
    let mut lines = [vec![line("turn_context", json!({ "model": "gpt-5.4" }))], codex_turn("go", "one")].concat();
    lines.insert(7, usage(10_000, 0));
    lines.extend([usage(10_000, 0), usage(10_200, 10_000)]);
    let report = Home::new().write("rollout.jsonl", jsonl(&lines)).json(&["replay", "--json", "rollout.jsonl"]);
    assert_dollars(
        &report["pipelines"][0]["total"],
        "trueBill",
        (10_200.0 * 2.5 + 10_000.0 * 0.25 + 200.0 * 15.0) / 1e6,
    );
}

#[test]
fn a_count_that_comes_before_its_reply_is_found_as_in_codex_0_39() {
    let turn = codex_turn("go", "one");
    let start = |input: u64| {
        let usage = json!({ "input_tokens": input });
        let count = json!({ "type": "token_count", "info": { "total_token_usage": usage, "last_token_usage": usage } });
        [line("turn_context", json!({ "model": "gpt-5" })), line("event_msg", count)]
    };
    let lines = [&turn[..2], &start(10_000), &turn[2..6], &start(12_000), &turn[6..]].concat();
    let report = Home::new().write("rollout.jsonl", jsonl(&lines)).json(&["replay", "--json", "rollout.jsonl"]);
    assert_dollars(&report["pipelines"][0]["total"], "trueBill", 22_000.0 * 1.25 / 1e6);
}

#[test]
fn a_litellm_file_overrides_the_table_and_a_wrong_one_is_explained() {
    let home = Log::new().idle(1).home();
    let prices = json!({
        "sample_spec": { "max_tokens": "words", "input_cost_per_token": 0.0 },
        "anthropic/claude-opus-4-7": { "input_cost_per_token": 1e-6, "output_cost_per_token": 1e-5 },
    });
    home.write("prices.json", format!("\u{feff}{prices:#}").replace('\n', "\r\n"));
    assert_dollars(
        &home.json(&["replay", "--json", "--prices", "prices.json"])["pipelines"][0]["total"],
        "trueBill",
        0.026,
    );

    for (text, cause) in [(r#"{"m":{"input_cost_per_token":3}}"#, "dollars for one token"), ("{}", "prices no model")] {
        assert!(home.write("prices.json", text).failure(&["replay", "--prices", "prices.json"]).contains(cause));
    }
}

#[test]
fn compacting_earlier_saves_on_a_long_session_and_costs_just_before_its_end() {
    let session = |later| (0..later).fold(Log::new().idle(1).grow(150_000), |log, _| log.idle(1));
    let saved = |log: Log, flags| figure(named(&log.replay(flags)["levers"], "compact-at"), "saved");
    let (long, short) = (saved(session(102), &[]), saved(session(2), &[]));
    // The context restarts at 47,000 tokens in place of 170,100.
    assert!((long - short - 100.0 * 123_100.0 * 0.1 * INPUT).abs() < 1e-4 && short < 0.0, "{long} {short}");
    assert_eq!(saved(session(102), &["--compact-at", "300000"]), 0.0);
}

#[test]
fn keeping_warm_avoids_a_rewrite_and_pays_for_every_read() {
    let lever = named(&Log::new().idle(500).idle(1).replay(&[])["levers"], "keep-warm").clone();
    let reads = 0.1 * (20_000.0 + 2.0 * 20_100.0);
    assert_dollars(&lever, "saved", (1.15 * 20_000.0 - reads) * INPUT);
    assert_eq!(lever["command"], "wring config set claude.keep-warm 10m");
}

#[test]
fn breakpoints_are_offered_to_a_client_that_uses_no_cache() {
    let report = Log { uses_cache: false, ..Log::new() }.idle(1).idle(1).replay(&[]);
    let with = 1.25 * 20_100.0 + 0.1 * 20_000.0;
    assert_dollars(named(&report["levers"], "add-cache-control"), "saved", (40_100.0 - with) * INPUT);
}

#[test]
fn the_page_marks_cold_starts_and_compactions_and_has_the_terminals_figures() {
    let mut log = Log::new().run("curl /users", 900, &rows(1000)).idle(1);
    log.push(json!({ "type": "system", "subtype": "compact_boundary", "uuid": "5", "parentUuid": null }));
    log.push(user("6", Some("5"), "summary"));
    let home = Log { context: 21_000, cached: 0, ..log }.idle(1).home();
    let shown = home.stdout(&["replay", "--compare", "off", "--html", "page.html"], "");
    let page = std::fs::read_to_string(home.path("page.html")).unwrap();
    assert!(page.contains("cold starts: 1 ") && page.contains("Compacted before request 3"), "{page}");

    let rows: Vec<_> = shown.lines().filter(|line| line.contains("  $")).collect();
    assert!(rows.iter().any(|row| row.starts_with("off ")), "{shown}");
    for row in rows {
        let cells = row.split("  ").skip(1).map(str::trim).filter(|cell| !cell.is_empty());
        assert!(page.contains(&cells.map(|cell| format!("<td>{cell}</td>")).collect::<String>()), "{row}");
    }
}
