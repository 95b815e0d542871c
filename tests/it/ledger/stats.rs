//! `wring stats`, and the ledger behind it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::json;
use tokenwring::tokens::count;

use super::{after, stats};
use crate::harness::{
    Chat, Home, Provider, Sidecar, Upstream, eventually, failing_pytest, hash_in, rows, source_version,
};

#[test]
fn a_result_counts_once_however_often_it_is_resent() {
    let (home, array) = (Home::new(), rows(1000));
    let (sidecar, chat) = (home.serve(&[]), Chat::new().call("list_users", json!({}), &array));
    let saved = count(&array) - count(&sidecar.results(&chat)[0]);
    sidecar.results(&chat.clone().shell("true", "ok"));
    eventually("a running sidecar writes its counts", || (stats(&home)["resent"]["requests"] == 2).then_some(()));
    sidecar.results(&chat);
    sidecar.signal(Signal::TERM);
    sidecar.wait();

    let stats = stats(&home);
    assert_eq!([&stats["total"]["results"], &stats["total"]["savedTokens"]], [2, saved]);
    assert_eq!(stats["resent"]["savedTokens"], 3 * saved);
    assert_eq!([&stats["tools"][0]["name"], &stats["engines"][0]["name"]], ["list_users", "headroom"]);
    assert_eq!(stats["days"][0]["netSavedTokens"], saved);
}

#[test]
fn retrievals_are_taken_off_and_a_filter_that_causes_many_stands_out() {
    let (home, mut kept) = (Home::new(), 0);
    for passing in 100..103 {
        assert!(!home.stdout(&["stats"], "").contains("often retrieved"));
        let short = home.stdout(&["compress", "--command", "pytest -v"], failing_pytest(passing));
        home.stdout(&["retrieve", &hash_in(&short)], "");
        kept += count(&short) as i64;
    }
    let stats = stats(&home);
    assert_eq!([&stats["total"]["netSavedTokens"], &stats["filters"][0]["netSavedTokens"]], [-kept; 2]);
    let shown = home.stdout(&["stats"], "");
    let row = shown.lines().find(|line| line.starts_with("pytest")).unwrap();
    assert!(row.contains("3 of 3") && row.ends_with("often retrieved"), "{shown}");
}

#[test]
fn the_hit_rate_is_the_providers_own_and_counting_tokens_is_no_request() {
    let usage = br#"{"usage":{"input_tokens":5,"cache_read_input_tokens":75,"cache_creation_input_tokens":20}}"#;
    let (home, upstream) = (Home::new(), Upstream::replying("200 OK", "", usage));
    let sidecar = home.serve(&["--upstream", &upstream.url]);
    for route in ["/v1/messages/count_tokens", "/v1/messages"] {
        sidecar.post(route, Chat::new().call("list_users", json!({}), &rows(100)).body());
    }
    sidecar.signal(Signal::TERM);
    sidecar.wait();

    let stats = stats(&home);
    assert_eq!([&stats["resent"]["requests"], &stats["total"]["results"]], [1, 1]);
    assert_eq!(stats["providers"][0]["cacheHitPercent"], 75.0);
    assert!(home.stdout(&["stats"], "").lines().any(|row| row.starts_with("anthropic") && row.ends_with("75.0%")));
}

#[test]
fn processes_that_run_at_once_lose_no_count() {
    let home = Home::new();
    std::thread::scope(|scope| {
        (0..12).for_each(|_| _ = scope.spawn(|| home.stdout(&["compress"], "one line\n")));
    });
    assert_eq!(stats(&home)["total"]["results"], 12);
}

#[test]
fn the_ledger_is_private_and_holds_no_text() {
    let home = Home::new();
    home.stdout(&["compress", "--command", "pytest -v -k hunter2"], failing_pytest(100));
    for file in fs::read_dir(home.state_dir().join("ledger")).unwrap().map(Result::unwrap) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
        let bytes = fs::read(file.path()).unwrap();
        assert!(["hunter2", "test_cart"].iter().all(|text| !String::from_utf8_lossy(&bytes).contains(text)));
    }
}

#[test]
fn a_running_sidecar_starts_afresh_when_the_ledger_is_removed() {
    let home = Home::new();
    let sidecar = home.serve(&[]);
    for text in ["one", "two"] {
        sidecar.compress(json!({ "text": text }));
        eventually("it is counted", || (stats(&home)["total"]["results"] == 1).then_some(()));
        fs::remove_dir_all(home.state_dir().join("ledger")).unwrap();
    }
}

/// Bills 2,000 uncached tokens of input, and 100 of output.
fn provider() -> Upstream {
    Upstream::replying("200 OK", "", br#"{"usage":{"prompt_tokens":2000,"completion_tokens":100}}"#)
}

fn send(sidecar: &Sidecar, principal: &str, model: &str, chat: &Chat) {
    let (mut body, headers) = (chat.offering_retrieval(), [("X-Wring-Principal", principal)]);
    body["model"] = model.into();
    sidecar.connect().request("POST", "/v1/chat/completions", &headers, body.to_string().as_bytes()).unwrap();
}

#[test]
fn each_principal_and_model_has_its_dollars_in_the_cli_the_api_and_the_metrics() {
    let (home, upstream) = (Home::new(), provider());
    let sidecar = home.serve(&["--upstream", &upstream.url]);
    send(&sidecar, "shop", "gpt-4o", &Chat::new().shell("pytest -v", &failing_pytest(300)));
    send(&sidecar, "blog", "gpt-4o-mini", &Chat::new());
    let all = after(&home, 2);

    let shop = &all["principals"][0];
    let (paid, saved) = (2000.0 * 2.5e-6 + 100.0 * 1e-5, shop["savedTokens"].as_f64().unwrap() * 1.02 * 2.5e-6);
    let is = |figure: f64, expected: f64| (figure - expected).abs() < 1e-6;
    assert!(is(shop["paid"].as_f64().unwrap(), paid) && is(shop["saved"].as_f64().unwrap(), saved), "{shop}");
    assert_eq!([&all["models"][0]["name"], &all["models"][0]["saved"]], [&json!("gpt-4o"), &shop["saved"]]);
    assert_eq!(sidecar.get("/v1/stats").json()["principals"], all["principals"]);
    assert!(is(sidecar.metric(r#"wring_avoided_dollars_total{principal="shop",model="gpt-4o",basis="usage"}"#), saved));

    let shown = home.stdout(&["stats", "--by", "principal", "--principal", "shop"], "");
    assert!(shown.starts_with(&format!("Saved {:.1}% of the bill", 100.0 * saved / (paid + saved))), "{shown}");
    assert!(shown.contains("\nshop ") && !shown.contains("blog"), "{shown}");
    assert!(home.stdout(&["--principal", "local", "stats"], "").starts_with("Nothing was compressed for principal"));
    for route in ["/v1/stats", "/metrics"] {
        let own = sidecar.connect().request("GET", route, &[("X-Wring-Principal", "blog")], b"").unwrap();
        assert!(own.text().contains("gpt-4o-mini") && !own.text().contains("shop"), "{}", own.text());
    }
}

#[test]
fn the_share_is_what_a_provider_bills_less_through_an_expiry_and_a_retrieval() {
    let [(_, without), (reported, with)] = ["off", "default"].map(|pipeline| {
        let (home, provider) = (Home::new(), Provider::start());
        let sidecar = home.serve(&["--upstream", &provider.upstream.url, "--pipeline", pipeline]);
        let mut chat = Chat::new();
        for turn in 0..12 {
            let (file, output) = (format!("file{turn}"), failing_pytest(60 + turn));
            chat = chat.read(&format!("{file}.py"), &source_version(&file)).shell("pytest -v", &output);
            provider.wait(if turn == 8 { 3_600 } else { 10 });
            send(&sidecar, "local", "gpt-5.6", &chat);
            if turn == 4 && pipeline == "default" {
                chat = chat.call("ccrRetrieve", json!({}), &output);
                send(&sidecar, "local", "gpt-5.6", &chat);
            }
        }
        (after(&home, provider.billed().len())["bill"]["savedPercent"].as_f64().unwrap(), provider.bill())
    });
    let real = 100.0 * (1.0 - with / without);
    assert!(real > 20.0 && (reported - real).abs() < 3.0, "{reported}% was reported, and {real}% saved");
}

#[test]
fn a_retrieval_takes_its_request_and_its_text_off_the_saving() {
    let (home, upstream) = (Home::new(), provider());
    let (sidecar, output) = (home.serve(&["--upstream", &upstream.url]), failing_pytest(80));
    let chat = Chat::new().shell("pytest -v", &output);
    send(&sidecar, "local", "gpt-4o", &chat);
    assert!(after(&home, 1)["bill"]["saved"].as_f64() > Some(0.0));
    let hash = hash_in(upstream.last().message.text());
    send(&sidecar, "local", "gpt-4o", &chat.call("mcp__wring__ccrRetrieve", json!({ "hash": hash }), &output));
    assert!(after(&home, 2)["bill"]["saved"].as_f64() < Some(0.0));
}

#[test]
fn dollars_are_never_made_up_and_an_estimate_is_kept_apart() {
    let (home, upstream) = (Home::new(), provider());
    let (sidecar, chat) =
        (home.serve(&["--upstream", &upstream.url]), Chat::new().shell("pytest -v", &failing_pytest(99)));
    send(&sidecar, "local", "llama3", &chat);
    sidecar.results(&chat);
    let bill = &after(&home, 2)["bill"];
    assert!(
        bill["paid"] == 0.0 && bill["unpricedRequests"] == 1 && bill["estimate"]["saved"].as_f64() > Some(0.0),
        "{bill}"
    );
    assert!(home.stdout(&["stats"], "").contains("give --prices"));

    home.write("prices.json", r#"{"llama3":{"input_cost_per_token":1e-6,"output_cost_per_token":0}}"#);
    assert_eq!(home.json(&["stats", "--json", "--prices", "prices.json"])["bill"]["paid"], 0.002);
}

#[test]
fn a_ledger_that_cannot_be_written_stops_nothing() {
    let home = Home::new();
    home.write(".local/state/tokenwring/ledger", "in the way");
    assert!(home.stdout(&["compress"], rows(1000)).contains("kept 200/1000 rows"));
    assert!(home.failure(&["stats"]).contains("cannot read"));
}

#[test]
fn a_damaged_ledger_stops_nothing_and_doctor_names_the_way_out() {
    let home = Home::new();
    home.write(".local/state/tokenwring/ledger/ledger.db", "this is not a database");
    assert!(home.stdout(&["compress"], rows(1000)).contains("kept 200/1000 rows"));
    assert!(home.stdout(&["doctor"], "").contains("move it away"));
}

#[test]
fn with_nothing_counted_it_says_so_and_makes_no_file() {
    let home = Home::new();
    assert!(home.stdout(&["stats"], "").starts_with("Nothing was compressed"));
    assert!(!home.state_dir().exists());
}
