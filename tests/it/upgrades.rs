//! What a release stored opens, whole, in every later one. Each folder in `stores/` holds a store as a release wrote
//! it, the request that made it, and what was sent. They are never regenerated.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tokenwring::ccr::Hash;
use tokenwring::ccr::store::today;

use crate::harness::Home;

#[test]
fn a_store_of_format_1_repeats_its_history_and_retrieves_its_originals() {
    let (home, kept) = (Home::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/stores/format-1"));
    let store = home.state_dir().join("store.db");
    fs::create_dir_all(home.state_dir()).unwrap();
    fs::copy(kept.join("store.db"), &store).unwrap();
    let renew = format!("UPDATE records SET shown_on = {0}; UPDATE originals SET shown_on = {0}", today());
    rusqlite::Connection::open(&store).unwrap().execute_batch(&renew).unwrap();
    let read = |name| serde_json::from_slice::<Value>(&fs::read(kept.join(name)).unwrap()).unwrap();
    let (request, sent) = (read("request.json"), read("sent.json"));

    // With `off`, only the record can shorten anything.
    let sidecar = home.serve(&["--pipeline", "off"]);
    assert_eq!(sidecar.compress(json!({ "body": request }))["body"], sent);
    let hashes: Vec<_> = Hash::found_in(&sent.to_string()).collect();
    assert_eq!(hashes.len(), 2);
    for hash in hashes {
        let original = json!(sidecar.get(&format!("/v1/ccr/{hash}")).text()).to_string();
        assert!(request.to_string().contains(original.trim_matches('"')));
    }
}
