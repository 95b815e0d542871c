//! `wring stats`, and the ledger behind it.

use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::{Value, json};
use tokenwring::tokens::count;

use crate::harness::{Chat, Home, Upstream, eventually, failing_pytest, hash_in, rows};

fn stats(home: &Home) -> Value {
    home.json(&["stats", "--json"])
}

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
    let short = home.stdout(&["compress", "--command", "pytest -v -k secret"], failing_pytest(100));
    let file = std::fs::read_dir(home.state_dir().join("ledger")).unwrap().next().unwrap().unwrap();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    let counts = std::fs::read_to_string(file.path()).unwrap();
    assert!(["secret", "test_cart", &hash_in(&short)].iter().all(|text| !counts.contains(text)), "{counts}");
}

#[test]
fn a_ledger_that_cannot_be_written_stops_nothing() {
    let home = Home::new();
    home.write(".local/state/tokenwring/ledger", "in the way");
    assert!(home.stdout(&["compress"], rows(1000)).contains("kept 200/1000 rows"));
    assert!(home.failure(&["stats"]).contains("cannot read"));
}

#[test]
fn with_nothing_counted_it_says_so_and_makes_no_file() {
    let home = Home::new();
    assert!(home.stdout(&["stats"], "").starts_with("Nothing was compressed"));
    assert!(!home.state_dir().exists());
}
