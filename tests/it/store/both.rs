//! One suite, run against each store.

use serde_json::json;
use tokenwring::ccr::store::{Batch, Race, Removal};
use tokenwring::ccr::{Key, Original, Principal};
use tokenwring::record::Row;

use super::{Backend, array, chat, readiness, retrieve};
use crate::harness::{Chat, eventually, failing_pytest, hash_in, rows};

macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {
        mod file {
            $(#[test] fn $test() { super::$test(super::Backend::file()) })*
        }
        mod redis {
            $(#[test] #[ignore = "needs redis-server: make test-redis"] fn $test() { super::$test(super::Backend::redis(&[])) })*
        }
    };
}

on_both_stores![
    another_process_repeats_the_record_and_retrieves_the_original,
    a_batch_that_loses_a_race_writes_nothing,
    of_batches_committed_together_only_the_loser_is_left_out,
    sidecars_that_race_send_the_same_bytes,
    what_a_request_shows_lasts_thirty_days_more_and_the_rest_expires,
    a_full_store_passes_new_text_and_keeps_what_is_in_use,
    a_read_only_store_starts_retrieves_and_repeats_its_record,
    a_newer_format_is_refused,
    delete_reaches_the_store_and_every_running_sidecar,
    delete_finds_the_text_in_a_later_result_that_has_no_marker,
    a_past_request_whose_result_went_unchanged_is_explained,
    purge_takes_one_principals_text_or_everyones,
    a_list_shows_the_start_of_each_original_without_terminal_escapes,
    an_alias_of_a_record_that_has_gone_does_not_block_its_conversation,
];

fn another_process_repeats_the_record_and_retrieves_the_original(store: Backend) {
    let sent = store.serve(&[]).results(&chat("ant"));
    let other = store.serve(&["--pipeline", "lossless"]);
    assert_eq!(other.results(&chat("ant")), sent);
    assert_eq!(other.original(&sent[0]), array("ant"));
    assert_eq!(store.stdout(&["retrieve", &hash_in(&sent[0])], ""), array("ant"));
    let as_stranger = store.with(&["retrieve", "--principal", "stranger"]);
    assert!(store.home.failure(&[&as_stranger[..], &[&hash_in(&sent[0])]].concat()).contains("no original"));
}

fn a_batch_that_loses_a_race_writes_nothing(store: Backend) {
    let (mut store, [a, b]) = (store.open(), [Key([1; 24]), Key([2; 24])]);
    let original = Original::new("local", "with a \0 in it".into());
    let batch = |decisions: &[(Key, &[u8])]| Batch {
        decisions: decisions.iter().map(|(key, row)| (*key, row.to_vec().into())).collect(),
        originals: vec![original.clone()],
        ..Batch::default()
    };
    assert_eq!(store.commit(&Batch { originals: Vec::new(), ..batch(&[(b, b"first")]) }).unwrap(), Race::Won);
    assert_eq!(store.commit(&batch(&[(a, b"new"), (b, b"second")])).unwrap(), Race::Lost);
    assert_eq!(store.rows(&[a, b]).unwrap(), [None, Some(b"first".to_vec())]);
    assert_eq!(store.original(&Principal::default(), original.hash).unwrap(), None);
    assert_eq!(store.commit(&batch(&[(a, b"new"), (b, b"first")])).unwrap(), Race::Won);
    assert_eq!(store.original(&Principal::default(), original.hash).unwrap().unwrap(), original.text.as_bytes()[..]);
}

fn of_batches_committed_together_only_the_loser_is_left_out(store: Backend) {
    let (mut store, [a, b, c]) = (store.open(), [1, 2, 3].map(|byte| Key([byte; 24])));
    let batch = |keys: &[Key], row| Batch {
        decisions: keys.iter().map(|key| (*key, vec![row].into())).collect(),
        ..Batch::default()
    };
    let outcomes = store.commit_all(&[&batch(&[a], 1), &batch(&[b, a], 2), &batch(&[c], 3)]);
    assert_eq!(Vec::from_iter(outcomes.into_iter().map(Result::unwrap)), [Race::Won, Race::Lost, Race::Won]);
    assert_eq!(store.rows(&[a, b, c]).unwrap(), [Some(vec![1]), None, Some(vec![3])]);
}

fn sidecars_that_race_send_the_same_bytes(store: Backend) {
    let sidecars = [store.serve(&[]), store.serve(&["--pipeline", "lossless"])];
    for round in 0..20 {
        let chat = chat(&format!("round{round}"));
        let [a, b] = std::thread::scope(|scope| {
            sidecars.each_ref().map(|sidecar| scope.spawn(|| sidecar.results(&chat))).map(|it| it.join().unwrap())
        });
        assert_eq!(a, b);
        assert_ne!(a, Chat::results(&chat.body()));
    }
}

fn what_a_request_shows_lasts_thirty_days_more_and_the_rest_expires(store: Backend) {
    let sidecar = store.serve(&[]);
    let [used, unused] = ["ant", "bee"].map(|word| sidecar.results(&chat(word)));
    drop(sidecar);

    store.age(30);
    let sidecar = store.serve(&["--pipeline", "lossless"]);
    assert_eq!(sidecar.original(&unused[0]), array("bee"));
    assert_eq!(sidecar.results(&chat("ant")), used);

    store.age(30);
    eventually("the unused original has gone", || (store.open().list(None).unwrap().len() == 1).then_some(()));
    let sidecar = store.serve(&["--pipeline", "lossless"]);
    assert_eq!(retrieve(&sidecar, &unused[0]).status, 404);
    assert_ne!(sidecar.results(&chat("bee")), unused);
    assert_eq!(sidecar.results(&chat("ant")), used);
    assert_eq!(sidecar.original(&used[0]), array("ant"));
}

fn a_full_store_passes_new_text_and_keeps_what_is_in_use(mut store: Backend) {
    let sent = store.serve(&[]).results(&chat("ant"));
    store.stdout(&["compress"], &rows(5_000));
    store.age(20);
    store.fill();

    let sidecar = store.serve(&[]);
    for word in ["bee", "cat", "dog"] {
        let longer = chat("ant").call("list_more", json!({}), &array(word));
        assert_eq!(sidecar.results(&longer), [sent[0].clone(), array(word)]);
    }
    let (status, body) = readiness(&sidecar, "full");
    assert_eq!((status, &body["status"]), (200, &json!("degraded")));
    assert_eq!(sidecar.metric(r#"wring_store_fault{fault="full"}"#), 1.0);
    assert_eq!(sidecar.log().matches("cannot be written").count(), 1, "{}", sidecar.log());

    let mut entries = store.open().list(None).unwrap();
    entries.sort_by_key(|entry| entry.shown_on);
    assert_eq!(entries[1].hash.to_string(), hash_in(&sent[0]));
    assert!(entries[1].shown_on - entries[0].shown_on >= 20, "{entries:?}");
    assert!(store.stdout(&["ccr", "purge"], "").contains("2 originals"));
}

fn a_read_only_store_starts_retrieves_and_repeats_its_record(store: Backend) {
    let sent = store.serve(&[]).results(&chat("ant"));
    store.set_writable(false);
    let sidecar = store.serve(&[]);
    let (status, body) = readiness(&sidecar, "unwritable");
    assert!(status == 200 && body["message"].as_str().unwrap().contains("read-only"), "{body}");
    let longer = chat("ant").call("list_more", json!({}), &array("bee"));
    let half_raw = [sent[0].clone(), array("bee")];
    assert_eq!(sidecar.results(&longer), half_raw);
    assert_eq!(sidecar.original(&sent[0]), array("ant"));
    assert_eq!(store.stdout(&["compress"], &array("cat")), array("cat"));

    store.set_writable(true);
    readiness(&sidecar, "ok");
    assert_eq!(sidecar.results(&longer), half_raw);
    assert_eq!(store.serve(&[]).results(&longer), half_raw);
    assert_eq!(sidecar.original(&sidecar.results(&chat("cat"))[0]), array("cat"));
}

fn a_newer_format_is_refused(store: Backend) {
    let sent = store.stdout(&["compress"], &array("ant"));
    store.set_format(2);
    let error = store.home.failure(&store.with(&["serve"]));
    assert!(error.contains("format 2") && error.contains("upgrade wring"), "{error}");
    store.set_format(1);
    assert_eq!(store.stdout(&["retrieve", &hash_in(&sent)], ""), array("ant"));
}

fn delete_reaches_the_store_and_every_running_sidecar(store: Backend) {
    let sidecars = [store.serve(&[]), store.serve(&["--pipeline", "lossless"])];
    let [secret, other] = ["hunter2", "bee"].map(|word| sidecars[0].results(&chat(word)));
    assert_eq!(sidecars[1].results(&chat("hunter2")), secret);
    assert_eq!(sidecars[1].original(&secret[0]), array("hunter2"));
    assert!(secret[0].contains("hunter2") && store.holds("hunter2"));

    assert!(store.stdout(&["ccr", "delete", &hash_in(&secret[0])], "").starts_with("Removed 1 original and "));
    for sidecar in &sidecars {
        assert_eq!(retrieve(sidecar, &secret[0]).status, 404);
        assert_eq!(sidecar.results(&chat("bee")), other);
        assert_eq!(sidecar.original(&other[0]), array("bee"));
    }
    assert!(!store.holds("hunter2"));
    assert!(store.home.failure(&store.with(&["ccr", "delete", &hash_in(&secret[0])])).contains("no original"));
    assert!(!sidecars[1].results(&chat("hunter2"))[0].contains("hash="), "a marker without an original was sent");
}

fn delete_finds_the_text_in_a_later_result_that_has_no_marker(store: Backend) {
    let output = failing_pytest(200);
    let read_twice = |chat: Chat| chat.read("saved.txt", &output).shell("true", "ok").read("saved.txt", &output);
    let sent = store.serve(&[]).results(&read_twice(Chat::new().shell("pytest -v", &output)));
    // A reference, which is stored beside the text that it stands for.
    assert!(sent[3].len() < 200 && !sent[3].contains("hash="), "{}", sent[3]);
    store.stdout(&["ccr", "delete", &hash_in(&sent[0])], "");
    assert!(!store.holds("test_total[77]"));
}

fn a_past_request_whose_result_went_unchanged_is_explained(store: Backend) {
    let sidecar = store.serve(&[]);
    sidecar.results(&Chat::new().shell("true", "ok"));
    let id = eventually("the request is in the trail", || {
        store.home.json(&["log", "--json"])[0]["id"].as_str().map(String::from)
    });
    assert!(store.stdout(&["explain", &id], "").contains("It was sent as it came"));
}

fn purge_takes_one_principals_text_or_everyones(store: Backend) {
    let sidecar = store.serve(&[]);
    let sent = sidecar.results(&chat("hunter2"));
    let theirs = store.stdout(&["compress", "--principal", "team"], &array("swordfish"));
    store.stdout(&["ccr", "purge"], "");
    assert_eq!(retrieve(&sidecar, &sent[0]).status, 404);
    assert_eq!(sidecar.metric("wring_store_memory_entries"), 0.0);
    assert!(!store.holds("hunter2"));
    assert_eq!(store.stdout(&["retrieve", "--principal", "team", &hash_in(&theirs)], ""), array("swordfish"));

    store.stdout(&["ccr", "purge", "--all"], "");
    assert!(!store.holds("swordfish"));
    assert_eq!(sidecar.original(&sidecar.results(&chat("hunter2"))[0]), array("hunter2"));
}

fn a_list_shows_the_start_of_each_original_without_terminal_escapes(store: Backend) {
    let text = "\x1b[31mred\x1b[0m \x1b]0;title\x07line\r\n\ttwo \u{202e}wide 名";
    let original = Original::new("local", text.into());
    store.open().commit(&Batch { originals: vec![original.clone()], ..Batch::default() }).unwrap();
    let list = store.stdout(&["ccr", "list"], "");
    let line = list.lines().nth(1).unwrap();
    assert!(line.starts_with(&original.hash.to_string()) && line.contains(&format!(" {} B ", text.len())), "{list}");
    assert!(line.ends_with(r"red line two \u{202e}wide 名"), "{line:?}");
    assert_eq!(store.stdout(&["ccr", "list", "--principal", "team"], ""), "");
    assert_eq!(store.stdout(&["ccr", "list", "--principal", "team", "--all"], ""), list);
}

fn an_alias_of_a_record_that_has_gone_does_not_block_its_conversation(store: Backend) {
    let answered = |first: &str| {
        Chat::new().shell("date", first).call("list_users", json!({}), &array("ant")).shell("true", "done")
    };
    let sidecar = store.serve(&[]);
    let sent = sidecar.results(&answered("Monday"));
    assert_eq!(sidecar.results(&answered("edited"))[1], sent[1]);
    drop(sidecar);

    let (mut opened, mut removal) = (store.open(), Removal::default());
    let mut pick = |key, row: &[u8]| removal.rows.extend(matches!(Row::decode(row), Ok(Row::Sent(_))).then_some(key));
    opened.each_row(None, &mut pick).unwrap();
    opened.remove(&removal).unwrap();
    assert_eq!(store.serve(&[]).results(&answered("edited"))[1], sent[1]);
}
