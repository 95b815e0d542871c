//! `wring log`, and `wring explain` on what it lists.

use serde_json::{Value, json};

use crate::harness::{Chat, Home, Sidecar, Upstream, eventually, failing_pytest, hash_in, source_file};

const USAGE: &[u8] =
    br#"{"usage":{"prompt_tokens":900,"completion_tokens":7,"prompt_tokens_details":{"cached_tokens":600}}}"#;

/// A sidecar through which `shop` has sent two requests, and the marker in the second.
fn after_two_requests() -> (Home, Sidecar, String) {
    let (home, upstream) = (Home::new(), Upstream::replying("200 OK", "", USAGE));
    let sidecar = home.serve(&["--upstream", &upstream.url]);
    let first = Chat::new().shell("whoami", "nobody");
    for (sent, chat) in [first.clone(), first.shell("pytest -v", &failing_pytest(300))].iter().enumerate() {
        let (headers, body) = ([("X-Wring-Principal", "shop")], chat.offering_retrieval().to_string());
        sidecar.connect().request("POST", "/v1/chat/completions", &headers, body.as_bytes()).unwrap();
        eventually("the request is in the trail", || (log(&home, &[]).len() > sent).then_some(()));
    }
    (home, sidecar, hash_in(upstream.last().message.text()))
}

fn log(home: &Home, flags: &[&str]) -> Vec<Value> {
    home.json(&[&["log", "--json"], flags].concat()).as_array().unwrap().clone()
}

fn last_id(home: &Home) -> String {
    log(home, &["-n", "1"])[0]["id"].as_str().unwrap().to_owned()
}

#[test]
fn the_log_has_each_request_with_its_principal_model_usage_saving_and_cuts() {
    let (home, ..) = after_two_requests();
    let [first, last] = &log(&home, &[])[..] else { panic!("there were two requests") };
    assert_eq!(
        [&last["principal"], &last["model"], &last["usage"]["cacheRead"]],
        [&json!("shop"), &json!("gpt-4o"), &json!(600)]
    );
    assert_eq!([&first["cuts"], &last["cuts"], &last["status"]], [0, 1, 200]);
    assert!(last["savedTokens"].as_u64() > Some(3000) && last["saved"].as_f64() > Some(0.0), "{last}");
    assert!(home.stdout(&["log"], "").lines().any(|row| row.starts_with(&last_id(&home)) && row.contains("shop")));

    let time = last["time"].as_str().unwrap();
    assert_eq!([log(&home, &["--until", time]), log(&home, &["--since", time])], [[first.clone()], [last.clone()]]);
    assert_eq!([log(&home, &["--principal", "shop"]).len(), log(&home, &["--principal", "local"]).len()], [2, 0]);
    assert!(home.failure(&["log", "--since", "teatime"]).contains("expected a time"));
}

#[test]
fn an_id_or_a_hash_shows_the_new_result_before_and_after_to_its_principal_alone() {
    let (home, _sidecar, hash) = after_two_requests();
    for wanted in [last_id(&home), hash] {
        let shown = home.stdout(&["explain", &wanted, "--principal", "shop"], "");
        for words in
            ["result 1 of 1", "stage rtk", "filter:pytest", "- tests/test_cart.py::test_total[0]", "+ [shortened"]
        {
            assert!(shown.contains(words), "{words} is not in:\n{shown}");
        }
        assert!(home.failure(&["explain", &wanted]).contains("not principal local's"));
    }
    assert!(home.failure(&["explain", "0000000000000001"]).contains("see `wring log`"));
}

#[test]
fn a_reference_is_shown_beside_the_lines_that_it_stands_for() {
    let (home, file) = (Home::new(), source_file(40));
    home.stdout(
        &["compress"],
        Chat::new().read("a.py", &file).shell("ls", "a.py").read("a.py", &file).body().to_string(),
    );
    let shown = home.stdout(&["explain", &last_id(&home), "--result", "3"], "");
    assert!(shown.contains("stage dedup") && shown.contains("- def price_in_zone_0"), "{shown}");
}

#[test]
fn delete_takes_an_original_out_of_the_trail_and_purge_takes_the_requests() {
    let (home, _sidecar, hash) = after_two_requests();
    let on_disk = |text: &str| {
        let files = std::fs::read_dir(home.state_dir().join("ledger")).unwrap();
        files
            .map(|file| std::fs::read(file.unwrap().path()).unwrap())
            .any(|it| String::from_utf8_lossy(&it).contains(text))
    };
    assert!(on_disk(&hash) && !on_disk("test_cart") && !on_disk("whoami"));

    home.stdout(&["ccr", "delete", &hash, "--principal", "shop"], "");
    let shown = home.stdout(&["explain", &last_id(&home), "--principal", "shop"], "");
    assert!(shown.contains("it was deleted") && !shown.contains("test_cart") && !on_disk(&hash), "{shown}");

    home.stdout(&["ccr", "purge"], "");
    assert_eq!(log(&home, &[]).len(), 2);
    home.stdout(&["ccr", "purge", "--principal", "shop"], "");
    assert!(log(&home, &[]).is_empty());
    assert_eq!(home.json(&["stats", "--json"])["bill"]["requests"], 2);
}

#[test]
fn a_request_leaves_the_trail_after_thirty_days() {
    let home = Home::new();
    home.stdout(&["compress"], "one line\n");
    let ledger = rusqlite::Connection::open(home.state_dir().join("ledger/ledger.db")).unwrap();
    ledger
        .execute_batch("UPDATE requests SET id = id - (31 * 86400000 << 20); UPDATE totals SET day = day - 31")
        .unwrap();
    assert!(log(&home, &[]).is_empty());
    home.stdout(&["compress"], "another\n");
    assert_eq!(ledger.query_row("SELECT count(*) FROM requests", [], |row| row.get::<_, i64>(0)).unwrap(), 1);
}
