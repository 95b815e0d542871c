//! The ledger's file: what earlier releases wrote opens whole, and removing from it costs no other request its count.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::{Value, json};
use tokenwring::ccr::store::{date_of, today};

use super::{after, stats};
use crate::harness::{Home, eventually, hash_in, rows};

/// These are never regenerated.
fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/stores").join(name)
}

fn kept_json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(kept(name)).unwrap()).unwrap()
}

fn file(home: &Home) -> PathBuf {
    home.state_dir().join("ledger/ledger.db")
}

/// Everything that `then` says, `now` says too.
#[track_caller]
fn assert_holds(now: &Value, then: &Value) {
    match then {
        Value::Object(members) => members.iter().for_each(|(key, then)| assert_holds(&now[key], then)),
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()));
            items.iter().enumerate().for_each(|(at, then)| assert_holds(&now[at], then));
        }
        _ => assert_eq!(now, then),
    }
}

#[test]
fn the_ledger_of_0_1_0_gives_the_figures_that_it_gave_and_is_taken_in_once() {
    let (home, then) = (Home::new(), kept_json("ledger-0.1.0/stats.json"));
    let day = [fs::read(kept("ledger-0.1.0/day.jsonl")).unwrap(), b"\n{\"requests\":1,\"torn".into()].concat();
    let file = format!(".local/state/tokenwring/ledger/{}.jsonl", date_of(today() - 1));
    // The second time stands for a crash just before the file was removed.
    for _ in 0..2 {
        let now = stats(home.write(&file, &day));
        for figures in ["total", "resent", "engines", "tools", "filters", "providers"] {
            assert_eq!(now[figures], then[figures]);
        }
        assert_eq!(now["days"][0]["name"], date_of(today() - 1).to_string());
        assert!(!home.path(&file).exists());
    }
    let shown = home.stdout(&["stats"], "");
    assert!(shown.contains("\nanthropic") && !shown.contains("no provider reported usage"), "{shown}");
    assert!(shown.contains("7 requests came from the ledger of 0.1.0, which kept no model"), "{shown}");
}

#[test]
fn a_ledger_of_format_1_gives_the_figures_and_the_trail_that_it_gave_and_goes_on_counting() {
    let home = Home::new();
    home.write(".local/state/tokenwring/ledger/ledger.db", fs::read(kept("ledger-format-1/ledger.db")).unwrap());
    // Its day becomes today, and its requests move with it.
    let renew = format!(
        "UPDATE requests SET id = id + (({0} - (SELECT day FROM totals)) * 86400000 << 20);
         UPDATE totals SET day = {0}; UPDATE cuts SET day = {0}",
        today()
    );
    Connection::open(file(&home)).unwrap().execute_batch(&renew).unwrap();

    let (now, then) = (stats(&home), kept_json("ledger-format-1/stats.json"));
    for figures in ["bill", "principals", "models", "total", "resent", "engines", "tools", "providers"] {
        assert_holds(&now[figures], &then[figures]);
    }
    assert_holds(&home.json(&["log", "--json"]), &kept_json("ledger-format-1/log.json"));
    home.stdout(&["compress"], "one line\n");
    assert_eq!(stats(&home)["bill"]["requests"], 5);
    assert_eq!(home.json(&["stats", "--json", "--by", "conversation"])["conversations"], json!([]));
}

#[test]
fn a_ledger_of_a_later_format_is_left_alone() {
    let home = Home::new();
    home.stdout(&["compress"], "one line\n");
    Connection::open(file(&home)).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    assert!(home.failure(&["stats"]).contains("upgrade wring"));
}

/// Adds copies of the trail's first request.
fn lengthen_trail(home: &Home, copies: usize) {
    let sql = "WITH RECURSIVE back(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM back WHERE n < ?)
               INSERT INTO requests SELECT id - n, principal, json_set(entry, '$.id', printf('%016x', id - n))
               FROM (SELECT * FROM requests ORDER BY id LIMIT 1), back";
    Connection::open(file(home)).unwrap().execute(sql, [copies as i64]).unwrap();
}

#[test]
fn requests_that_are_served_while_another_process_holds_the_lock_are_counted_afterwards() {
    let home = Home::new();
    let sidecar = home.serve(&["--log", "debug"]);
    sidecar.compress(json!({ "text": "before" }));
    after(&home, 1);
    let other = Connection::open(file(&home)).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    sidecar.compress(json!({ "text": "meanwhile" }));
    eventually("the writer has given up waiting", || sidecar.log().contains("is locked").then_some(()));
    other.execute_batch("COMMIT").unwrap();
    after(&home, 2);
}

#[test]
fn deleting_many_hashes_from_a_long_trail_costs_no_request_its_count() {
    let home = Home::new();
    let sidecar = home.serve(&[]);
    let cut = |text: String| sidecar.compress(json!({ "text": text })).to_string();
    cut("one line".into());
    let hashes: Vec<_> = (0..8).map(|more| hash_in(&cut(rows(1000 + more)))).collect();
    after(&home, 9);
    lengthen_trail(&home, 20_000);

    let arguments: Vec<_> = ["ccr", "delete"].into_iter().chain(hashes.iter().map(String::as_str)).collect();
    let mut served = 9;
    std::thread::scope(|scope| {
        let deletion = scope.spawn(|| home.stdout(&arguments, ""));
        while !deletion.is_finished() {
            cut("meanwhile".into());
            served += 1;
        }
    });
    after(&home, served);
    let trail = home.stdout(&["log", "--export"], "");
    assert_eq!(trail.lines().count(), 20_000 + served);
    assert!(hashes.iter().all(|hash| !trail.contains(hash)));
}

#[test]
fn purging_everything_shrinks_the_file() {
    let home = Home::new();
    home.stdout(&["compress"], "one line\n");
    lengthen_trail(&home, 10_000);
    let size = || {
        fs::read_dir(home.state_dir().join("ledger"))
            .unwrap()
            .map(|it| it.unwrap().metadata().unwrap().len())
            .sum::<u64>()
    };
    assert!(size() > 2_000_000);
    home.stdout(&["ccr", "purge", "--all"], "");
    assert!(size() < 200_000, "{}", size());
    assert_eq!(stats(&home)["bill"]["requests"], 1);
}
