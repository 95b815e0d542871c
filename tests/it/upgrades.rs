//! What a release stored opens, whole, in every later one. Each folder in `stores/` holds a store as a release wrote
//! it, the request that made it, and what was sent. They are never regenerated.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tokenwring::ccr::Hash;
use tokenwring::ccr::store::today;

use crate::harness::{Home, Sidecar, Upstream};

/// A home with a copy of the store in this folder, the request, and what was sent.
fn stored(folder: &str) -> (Home, Value, Value) {
    let (home, kept) = (Home::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/stores").join(folder));
    let store = home.state_dir().join("store.db");
    fs::create_dir_all(home.state_dir()).unwrap();
    fs::copy(kept.join("store.db"), &store).unwrap();
    let renew = format!("UPDATE records SET shown_on = {0}; UPDATE originals SET shown_on = {0}", today());
    rusqlite::Connection::open(&store).unwrap().execute_batch(&renew).unwrap();
    let read = |name| serde_json::from_slice::<Value>(&fs::read(kept.join(name)).unwrap()).unwrap();
    (home, read("request.json"), read("sent.json"))
}

#[track_caller]
fn assert_markers_retrieve(sidecar: &Sidecar, request: &Value, sent: &Value, markers: usize) {
    let hashes: Vec<_> = Hash::found_in(&sent.to_string()).collect();
    assert_eq!(hashes.len(), markers);
    for hash in hashes {
        let original = json!(sidecar.get(&format!("/v1/ccr/{hash}")).text()).to_string();
        assert!(request.to_string().contains(original.trim_matches('"')));
    }
}

#[test]
fn a_store_of_format_1_repeats_its_history_and_retrieves_its_originals() {
    let (home, request, sent) = stored("format-1");
    // With `off`, only the record can shorten anything.
    let sidecar = home.serve(&["--pipeline", "off"]);
    assert_eq!(sidecar.compress(json!({ "body": request }))["body"], sent);
    assert_markers_retrieve(&sidecar, &request, &sent, 2);
}

/// Its requests are a `previous_response_id` chain that reads a file, runs tests twice and reads the file again, and
/// then the same steps as one history in Chat Completions.
#[test]
fn a_chain_that_was_stored_without_links_is_repeated_continued_and_deleted_from() {
    let ((home, requests, sent), upstream) = (stored("remote-history"), Upstream::start());
    let send = |sidecar: &Sidecar, body: &Value| {
        let route = if body["input"].is_null() { "/v1/chat/completions" } else { "/v1/responses" };
        assert_eq!(sidecar.post(route, body).status, 200);
        upstream.last().message.json()
    };
    let sidecar = home.serve(&["--pipeline", "off", "--upstream", &upstream.url]);
    let repeated: Value = requests.as_array().unwrap().iter().map(|body| send(&sidecar, body)).collect();
    assert_eq!(repeated, sent);
    assert_markers_retrieve(&sidecar, &requests, &sent, 2);
    drop(sidecar);

    let mut next = requests[4].clone();
    next["input"][0]["output"] = json!(format!("{}ZONES = 8\n", next["input"][0]["output"].as_str().unwrap()));
    let sidecar = home.serve(&["--upstream", &upstream.url]);
    let length = |body: &Value| body["input"][0]["output"].as_str().unwrap().len();
    assert!(length(&send(&sidecar, &next)) < length(&next) / 2, "the file is not a reference");

    home.stdout(&["ccr", "delete", &Hash::found_in(&sent.to_string()).next().unwrap().to_string()], "");
    let store = fs::read(home.state_dir().join("store.db")).unwrap();
    assert_eq!(memchr::memmem::find(&store, b"test_total[77]"), None);
}
