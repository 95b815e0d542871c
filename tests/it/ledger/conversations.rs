//! What `wring log`, `stats`, `status` and `trial` make of a ledger's conversations.

use std::fs;

use serde_json::{Value, json};
use tokenwring::bill::{Prices, Usage};
use tokenwring::ccr::store::{date_of, today};
use tokenwring::ledger::{Arm, Assignment, Calls, ConversationId, Entry, Ledger, Size};

use crate::harness::{Home, rows};

/// A request to `gpt-4o` that is billed this many cents. It is recorded when it is dropped.
fn request(ledger: &Ledger, principal: &str, conversation: &str, cents: u64) -> Entry {
    let mut entry = ledger.begin(&principal.parse().unwrap());
    entry.conversation = Some(ConversationId::new(conversation));
    (entry.provider, entry.status) = (Some("openai"), Some(200));
    entry.changes.model = "gpt-4o".into();
    entry.usage = Some(Usage::within(2_000 * cents, 0, 0, 500 * cents));
    entry
}

fn home_with(write: impl FnOnce(&Ledger)) -> Home {
    let home = Home::new();
    write(&Ledger::open(&home.state_dir()));
    home
}

/// `first` costs 3 cents in two requests and saves 1.02, and a conversation with a sentence for its name costs 5.
fn two_conversations() -> Home {
    home_with(|ledger| {
        request(ledger, "shop", "first", 1);
        request(ledger, "shop", "Refund order 7, please", 5);
        request(ledger, "shop", "first", 2).changes.new = Size { sent: 1_000, saved: 4_000, retrieved: 0 };
    })
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn log_and_stats_group_and_filter_by_conversation() {
    let home = two_conversations();
    assert_eq!(column(&home.json(&["log", "--json", "--conversation", "first"]), "paid"), json!([0.01, 0.02]));
    let logged = home.json(&["log", "--json", "--by", "conversation"]);
    assert_eq!([column(&logged, "paid"), column(&logged, "requests")], [json!([0.05, 0.03]), json!([1, 2])]);
    assert_eq!(home.json(&["stats", "--json", "--by", "conversation"])["conversations"], logged);
    assert!(
        home.stdout(&["stats", "--by", "conversation"], "")
            .lines()
            .any(|row| row.starts_with("first") && row.contains("$0.03"))
    );

    let own = home.json(&["stats", "--json", "--conversation", "first"]);
    assert_eq!(
        [&own["bill"]["paid"], &own["bill"]["saved"], &own["tools"]],
        [&json!(0.03), &json!(0.0102), &Value::Null]
    );
    assert!(
        home.stdout(&["stats", "--conversation", "third"], "")
            .starts_with("Nothing was compressed in conversation third")
    );

    home.stdout(&["ccr", "purge", "--principal", "shop"], "");
    assert_eq!(home.json(&["stats", "--json", "--by", "conversation"])["conversations"], json!([]));
}

#[test]
fn a_name_that_is_text_is_not_kept_and_still_finds_its_conversation() {
    let home = two_conversations();
    let found = home.json(&["log", "--json", "--conversation", "Refund order 7, please"]);
    assert_eq!(home.json(&["log", "--json", "--conversation", found[0]["conversation"].as_str().unwrap()]), found);
    assert!(!home.stdout(&["log", "--export"], "").contains("Refund"));
}

#[test]
fn stats_covers_a_range_of_dates() {
    let home = two_conversations();
    let ledger = rusqlite::Connection::open(home.state_dir().join("ledger/ledger.db")).unwrap();
    ledger.execute_batch("UPDATE totals SET day = day - 40; UPDATE conversations SET day = day - 40").unwrap();
    let [day, next] = [40, 39].map(|back| date_of(today() - back).to_string());
    let found = |flags: &[&str]| {
        let stats = home.json(&[&["stats", "--json", "--by", "conversation"], flags].concat());
        (stats["bill"]["requests"].as_u64().unwrap(), stats["conversations"].as_array().unwrap().len())
    };
    assert_eq!([found(&["--since", &day, "--until", &next]), found(&["--until", &next, "--days", "1"])], [(3, 2); 2]);
    assert_eq!([found(&[]), found(&["--since", &next]), found(&["--until", &day])], [(0, 0); 3]);
    assert!(home.failure(&["stats", "--since", &day, "--until", &day]).contains("the day after the last"));
    assert!(home.failure(&["stats", "--since", "14:02"]).contains("expected a date"));
}

#[test]
fn status_gives_the_saving_of_the_session_on_its_standard_input() {
    let home = two_conversations();
    let status = |id: &str| home.stdout(&["status"], json!({ "session_id": id, "model": { "id": "m" } }).to_string());
    assert_eq!(status("first"), "wring: saved $0.01 (25.4%)\n");
    assert_eq!(status("new"), "wring: no requests yet\n");
    assert_eq!(home.stdout(&["status"], ""), status("first"));
    assert_eq!(Home::new().stdout(&["status"], ""), status("new"));
    assert!(String::from_utf8_lossy(&home.run(&["status"], "{}").stderr).contains("give --conversation"));
}

#[test]
fn under_the_hook_status_gives_the_sessions_tokens() {
    let home = Home::new();
    let output = json!({ "stdout": rows(1000), "stderr": "", "interrupted": false });
    let event = json!({ "hook_event_name": "PostToolUse", "session_id": "s1", "tool_name": "Bash",
        "tool_input": { "command": "gh api users" }, "tool_response": output });
    home.stdout(&["hook", "claude"], event.to_string());
    let line = home.stdout(&["status"], r#"{"session_id":"s1"}"#).replace(',', "");
    let saved = home.json(&["stats", "--json"])["total"]["savedTokens"].as_u64().unwrap();
    assert!(saved > 0 && line == format!("wring: saved {saved} tokens\n"), "{line}");
}

/// Even conversations are controls, which cost 10 or 20 cents. The others cost 6 or 12, and each fails a call.
fn enrol(ledger: &Ledger, conversations: std::ops::Range<u64>) {
    for n in conversations {
        let (arm, cents) = if n % 2 == 0 { (Arm::Control, 10) } else { (Arm::Treated, 6) };
        let mut entry = request(ledger, "<b>shop", &format!("c{n}"), cents * (1 + n / 2 % 2));
        entry.trial = Some(Assignment { arm, holdout: 0.5, launch: None, shared: vec!["the base URL".into()] });
        entry.changes.calls = Calls { failed: (arm == Arm::Treated).into(), ..Calls::default() };
    }
}

fn measure<'a>(trial: &'a Value, name: &str) -> &'a Value {
    trial["measures"].as_array().unwrap().iter().find(|measure| measure["name"] == name).unwrap()
}

#[test]
fn a_trial_leads_with_a_sentence_and_has_an_interval_for_each_measure() {
    let first_line = |home: &Home| home.stdout(&["trial"], "").lines().next().unwrap().to_owned();
    assert!(first_line(&two_conversations()).contains("a trial starts with --holdout"));
    assert!(
        first_line(&home_with(|ledger| enrol(ledger, 0..4))).contains("too early to tell: about 16 more conversations")
    );

    let home = home_with(|ledger| enrol(ledger, 0..200));
    assert!(first_line(&home).starts_with("Treated conversations cost 40.0% less"));
    assert!(home.stdout(&["trial"], "").contains("does not show here: the base URL"));
    let outcomes: String =
        (0..190).map(|n| format!("c{n};{}\r\n", if n % 2 == 0 { "TRUE" } else { "FALSE" })).collect();
    home.write("outcomes.csv", format!("\u{feff}Conversation;Success\r\n{outcomes}other;TRUE\r\n"));
    let trial = home.json(&["trial", "--json", "--outcomes", "outcomes.csv"]);
    assert_eq!([&trial["verdict"], &trial["saved"]["percent"]], [&json!("saves"), &json!(40.0)]);
    assert!(trial["saved"]["low"].as_f64() > Some(20.0) && trial["saved"]["high"].as_f64() < Some(55.0), "{trial}");
    assert_eq!(column(&trial["measures"], "change"), json!([-40.0, 0.0, -40.0, 0.0, 0.0, 1.0, -100.0]));
    assert!(
        measure(&trial, "failedCalls")["low"].as_f64() > Some(0.0)
            && measure(&trial, "success")["high"].as_f64() < Some(0.0)
    );
    let notes = trial["notes"].to_string();
    assert!(notes.contains("10 conversations with no outcome") && notes.contains("1 outcome named no"), "{notes}");
}

#[test]
fn a_trial_leaves_out_what_chance_did_not_assign_or_no_provider_billed_and_counts_a_retry_once() {
    let home = home_with(|ledger| {
        enrol(ledger, 0..2);
        let enrolled = |name: &str, arm: Arm, holdout: f64| {
            let mut entry = request(ledger, "<b>shop", name, 9);
            entry.trial = Some(Assignment { arm, holdout, launch: None, shared: Vec::new() });
            entry.changes.calls.failed = 1;
            entry
        };
        enrolled("all", Arm::Control, 1.0);
        enrolled("both", Arm::Control, 0.5);
        enrolled("both", Arm::Treated, 0.5);
        for name in ["refused", "c1"] {
            let mut entry = enrolled(name, Arm::Treated, 0.5);
            (entry.status, entry.usage) = (Some(529), None);
        }
    });
    let trial = home.json(&["trial", "--json"]);
    assert_eq!(trial["conversations"], json!({ "control": 1, "treated": 1 }));
    assert_eq!([&measure(&trial, "failedCalls")["treated"], &measure(&trial, "requests")["treated"]], [1.0, 2.0]);
    assert_eq!(trial["notes"].to_string().matches("Left out: 1 conversation").count(), 3);
}

#[test]
fn the_conversations_of_one_launch_count_as_one_draw() {
    let trial = |launches: u32, each: u32| {
        let home = home_with(|ledger| {
            for n in 0..launches * each {
                let launch = n % launches;
                let arm = if launch.is_multiple_of(2) { Arm::Control } else { Arm::Treated };
                request(ledger, "local", &format!("c{n}"), (10 + launch % 7).into()).trial =
                    Some(Assignment { arm, holdout: 0.5, launch: Some(launch), shared: Vec::new() });
            }
        });
        home.json(&["trial", "--json"])["saved"].clone()
    };
    assert_eq!(trial(40, 5), trial(40, 1));
    assert!(trial(40, 1)["low"].is_number() && trial(2, 50)["low"].is_null());
}

#[test]
fn the_exported_trails_of_replicas_give_the_trial_that_one_ledger_would() {
    let replicas = [(); 2].map(|()| {
        let home = Home::new();
        enrol(&Ledger::of_replica(Some(&home.state_dir()), Prices::default()), 0..60);
        home
    });
    let whole = home_with(|ledger| (0..2).for_each(|_| enrol(ledger, 0..60)));
    for command in ["stats", "trial"] {
        assert!(replicas[0].stdout(&[command], "").contains("one replica's ledger"));
        assert!(!whole.stdout(&[command], "").contains("replica"));
    }

    let home = Home::new();
    home.write("a.jsonl", replicas[0].stdout(&["log", "--export"], ""));
    home.write("b.json", format!("\u{feff}{}", replicas[1].stdout(&["log", "--json", "-n", "1000"], "")));
    home.write("overlap.json", replicas[1].stdout(&["log", "--json"], ""));
    assert_eq!(home.json(&["trial", "--json", "a.jsonl", "b.json", "a.jsonl"]), whole.json(&["trial", "--json"]));
    assert!(home.stdout(&["trial", "overlap.json"], "").contains("where `wring log --json` stops"));

    let error = home.write("torn.jsonl", "\n\n{\"id\":").failure(&["trial", "torn.jsonl"]);
    assert!(error.contains("torn.jsonl") && error.contains("line 3"), "{error}");
}

#[test]
fn the_page_has_the_dollars_and_the_trial_and_names_stay_text() {
    let home = home_with(|ledger| enrol(ledger, 0..200));
    home.stdout(&["stats", "--html", "page.html"], "");
    let page = fs::read_to_string(home.path("page.html")).unwrap();
    for words in [
        &date_of(today()).to_string(),
        "&lt;b&gt;shop",
        "gpt-4o",
        "100 requests stayed unchanged",
        "$24.00",
        "cost 40.0% less",
        "class=\"interval\"",
    ] {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.contains("<b>shop") && !page.contains("<script"));
    assert!(home.failure(&["trial", "--html", "a.jsonl", "b.jsonl"]).contains("the page to write"));
}

#[test]
fn metrics_have_the_arm_and_each_principals_retrievals() {
    let ledger = Ledger::default();
    enrol(&ledger, 0..2);
    let series = r#"wring_model_requests_total{principal="<b>shop",model="gpt-4o",arm="control"} 1"#;
    assert!(ledger.prometheus(None).contains(series));

    let sidecar = Home::new().serve(&[]);
    sidecar.original(&sidecar.compress(json!({ "text": rows(1000) })).to_string());
    assert_eq!(sidecar.metric(r#"wring_principal_retrievals_total{principal="local"}"#), 1.0);
    let others = sidecar.connect().request("GET", "/metrics", &[("X-Wring-Principal", "blog")], b"").unwrap();
    assert!(!others.text().contains("principal=\"local\""));
}
