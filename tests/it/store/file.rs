//! What is particular to the store in a file.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{Backend, array, chat, readiness, retrieve};
use crate::harness::{Chat, Sidecar, eventually, hash_in, rows};

fn log_bytes(store: &Backend) -> u64 {
    fs::metadata(store.home.state_dir().join("store.db-wal")).unwrap().len()
}

/// A store with one original, all of it in the file itself.
fn settled_store() -> (Backend, String) {
    let store = Backend::file();
    let hash = hash_in(&store.stdout(&["compress"], &array("ant")));
    store.sql("PRAGMA wal_checkpoint(TRUNCATE)");
    (store, hash)
}

#[test]
fn many_commands_can_make_one_store_at_once() {
    let store = Backend::file();
    std::thread::scope(|scope| {
        for number in 0..16 {
            let (store, text) = (&store, array(&format!("n{number}")));
            scope.spawn(move || {
                let hash = hash_in(&store.stdout(&["compress"], &text));
                assert_eq!(store.stdout(&["retrieve", &hash], ""), text);
            });
        }
    });
    assert_eq!(store.stdout(&["ccr", "list"], "").lines().count(), 1 + 16);
}

#[test]
fn commands_alone_keep_the_log_short_and_give_expired_space_back() {
    let store = Backend::file();
    for number in 0..16 {
        store.stdout(&["compress"], &array(&format!("{number}{}", "x".repeat(300))));
        assert!(log_bytes(&store) < 1_500_000);
    }
    assert!(fs::metadata(store.path()).unwrap().len() > 2_000_000);

    store.age(33);
    eventually("commands have swept the store", || store.stdout(&["ccr", "list"], "").is_empty().then_some(()));
    store.sql("PRAGMA wal_checkpoint(TRUNCATE)");
    assert!(fs::metadata(store.path()).unwrap().len() < 100_000);
}

#[test]
fn an_idle_sidecar_sweeps_and_checkpoints_its_log() {
    let store = Backend::file();
    let sidecar = store.serve(&[]);
    let text = array(&"x".repeat(2_000));
    assert_eq!(sidecar.compress(json!({ "text": text }))["compressed"], true);
    eventually("the log is checkpointed", || (log_bytes(&store) < 100_000).then_some(()));
    store.age(33);
    eventually("the original is swept", || (sidecar.metric("wring_store_originals") == 0.0).then_some(()));
}

#[test]
fn text_that_went_raw_into_a_full_store_stays_raw_once_there_is_room() {
    let mut store = Backend::file();
    store.stdout(&["compress"], &rows(10_000));
    store.fill();
    assert_eq!(store.serve(&[]).results(&chat("ant")), [array("ant")]);
    let roomy = store.home.serve(&["--store-cap", "1GiB"]);
    assert_eq!(roomy.results(&chat("ant")), [array("ant")]);
    assert_eq!(roomy.original(&roomy.results(&chat("bee"))[0]), array("bee"));
}

#[test]
fn a_text_larger_than_the_cap_passes_unchanged_with_the_way_out() {
    let store = Backend::file();
    let output = store.home.run(&["compress", "--store-cap", "100kb"], rows(10_000));
    assert_eq!(output.stdout, rows(10_000).as_bytes());
    assert!(String::from_utf8_lossy(&output.stderr).contains("raise --store-cap"));
    assert!(store.home.failure(&["serve", "--store-cap", "500"]).contains("a size with a unit"));
}

#[test]
fn a_damaged_or_foreign_file_is_refused_and_left_as_it_is() {
    let foreign = Backend::file();
    fs::create_dir_all(foreign.home.state_dir()).unwrap();
    foreign.sql("CREATE TABLE notes (text); PRAGMA user_version = 1");
    let foreign = fs::read(foreign.path()).unwrap();

    for has_log in [false, true] {
        let (store, hash) = settled_store();
        if has_log {
            store.stdout(&["compress"], &array("bee"));
        }
        let whole = fs::read(store.path()).unwrap();
        for content in
            [b"not a database".repeat(500), whole[..whole.len() - 8192].to_vec(), Vec::new(), foreign.clone()]
        {
            fs::write(store.path(), &content).unwrap();
            let error = store.home.failure(&["retrieve", &hash]);
            assert!(error.contains("store.db") && error.contains("damaged or not a wring store"), "{error}");
            assert_eq!(fs::read(store.path()).unwrap(), content);
        }
        fs::write(store.path(), whole).unwrap();
        assert_eq!(store.stdout(&["retrieve", &hash], ""), array("ant"));
    }
}

#[test]
fn an_original_whose_bytes_changed_on_disk_is_an_error_and_not_an_answer() {
    let (store, hash) = settled_store();
    let mut bytes = fs::read(store.path()).unwrap();
    let at = memchr::memmem::find(&bytes, b"ant-300").unwrap();
    bytes[at] = b'x';
    fs::write(store.path(), bytes).unwrap();
    let sidecar = store.serve(&[]);
    assert!(sidecar.get(&format!("/v1/ccr/{hash}")).refusal(503).contains("is damaged"));
    assert_eq!(readiness(&sidecar, "damaged").0, 503);
    store.stdout(&["ccr", "delete", &hash], "");
    assert_eq!(readiness(&sidecar, "ok").0, 200);
}

#[test]
fn a_read_only_copy_without_a_log_can_be_read() {
    let (store, hash) = settled_store();
    store.set_writable(false);
    assert_eq!(store.stdout(&["retrieve", &hash], ""), array("ant"));
    assert_eq!(store.files(), [store.path()]);
}

#[test]
fn a_sidecar_whose_store_is_removed_forgets_it_and_starts_another() {
    let store = Backend::file();
    let sidecar = store.serve(&[]);
    let sent = sidecar.results(&chat("ant"));
    fs::remove_file(store.path()).unwrap();
    eventually("it forgets", || (retrieve(&sidecar, &sent[0]).status == 404).then_some(()));
    let sent = sidecar.results(&chat("ant"));
    assert_eq!(store.stdout(&["retrieve", &hash_in(&sent[0])], ""), array("ant"));
}

/// Checks, from another process, that a sidecar has kept what it sent and stores what it sends next.
fn assert_still_shared(store: &Backend, sidecar: &Sidecar, sent: &str) {
    sidecar.logged("was opened again");
    readiness(sidecar, "ok");
    let next = sidecar.results(&chat("bee"));
    assert_eq!(store.stdout(&["retrieve", &hash_in(&next[0])], ""), array("bee"));
    assert_eq!(store.stdout(&["retrieve", &hash_in(sent)], ""), array("ant"));
    assert_eq!(store.serve(&["--pipeline", "lossless"]).results(&chat("ant")), [sent]);
}

#[test]
fn a_log_that_is_deleted_under_a_sidecar_loses_nothing() {
    for names in [&["store.db-wal"][..], &["store.db-shm"], &["store.db-wal", "store.db-shm"]] {
        let store = Backend::file();
        let sidecar = store.serve(&[]);
        let sent = sidecar.results(&chat("ant"));
        names.iter().for_each(|name| fs::remove_file(store.home.state_dir().join(name)).unwrap());
        assert_still_shared(&store, &sidecar, &sent[0]);
    }
}

#[test]
fn an_older_copy_that_replaces_the_store_is_given_what_is_still_in_memory() {
    let store = Backend::file();
    let old = hash_in(&store.stdout(&["compress"], &array("cat")));
    store.sql("PRAGMA wal_checkpoint(TRUNCATE)");
    fs::copy(store.path(), store.home.path("backup.db")).unwrap();
    let sidecar = store.serve(&[]);
    let sent = sidecar.results(&chat("ant"));
    fs::rename(store.home.path("backup.db"), store.path()).unwrap();
    assert_still_shared(&store, &sidecar, &sent[0]);
    assert_eq!(store.stdout(&["retrieve", &old], ""), array("cat"));
}

#[test]
fn turns_wait_for_a_locked_store_together_and_those_with_nothing_new_do_not() {
    let store = Backend::file();
    let sent = store.serve(&[]).results(&chat("ant"));
    let sidecar = store.serve(&[]);
    let other = rusqlite::Connection::open(store.path()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    std::thread::scope(|scope| {
        let sidecar = &sidecar;
        // One after another, their timeouts would outlast `eventually`.
        let turns = Vec::from_iter((0..20).map(|n| scope.spawn(move || sidecar.results(&chat(&format!("n{n}"))))));
        assert_eq!(sidecar.results(&chat("ant")), sent);
        assert_eq!(sidecar.original(&sent[0]), array("ant"));
        eventually("every turn is answered", || turns.iter().all(|turn| turn.is_finished()).then_some(()));
        assert!(turns.into_iter().all(|turn| !turn.join().unwrap()[0].contains("hash=")));
    });
    assert!(readiness(&sidecar, "unwritable").1["message"].as_str().unwrap().contains("locked"));
    drop(other);
    readiness(&sidecar, "ok");
    assert_eq!(sidecar.original(&sidecar.results(&chat("bee"))[0]), array("bee"));
}

#[test]
fn a_result_that_passed_under_a_lock_stays_unchanged_after_a_restart() {
    let store = Backend::file();
    let sidecar = store.serve(&[]);
    let other = rusqlite::Connection::open(store.path()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    // A request without results gives up long before the lock counts as a fault.
    sidecar.compress(json!({ "body": Chat::new().body() }));
    assert!(!sidecar.log().contains("locked"), "{}", sidecar.log());
    assert_eq!(sidecar.results(&chat("ant")), [array("ant")]);
    other.execute_batch("ROLLBACK").unwrap();

    // The user's message, the call, and the result with two aliases.
    let rows = || other.query_row("SELECT count(*) FROM records", [], |row| row.get::<_, u32>(0)).unwrap();
    eventually("the notes are written", || (rows() == 5).then_some(()));
    drop(sidecar);
    assert_eq!(store.serve(&[]).results(&chat("ant")), [array("ant")]);
}

#[test]
fn purge_gives_the_space_back_under_a_running_sidecar() {
    let store = Backend::file();
    let sidecar = store.serve(&[]);
    sidecar.results(&chat(&"x".repeat(2_000)));
    let bytes = || fs::metadata(store.path()).unwrap().len() + log_bytes(&store);
    assert!(bytes() > 1_000_000);
    store.stdout(&["ccr", "purge", "--all"], "");
    assert!(bytes() < 100_000, "{}", bytes());
}

#[test]
fn a_socket_for_the_group_gets_a_directory_that_lets_the_group_through() {
    let store = Backend::file();
    let sidecar = store.home.serve(&["--socket", "run/wring.sock", "--socket-mode", "660"]);
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(
        [sidecar.socket.clone(), store.home.path("run"), store.home.state_dir()].map(mode),
        [0o660, 0o710, 0o700]
    );
}

#[test]
fn the_files_are_private_and_are_made_so_again() {
    let store = Backend::file();
    let modes =
        || Vec::from_iter(store.files().iter().map(|it| fs::metadata(it).unwrap().permissions().mode() & 0o777));
    store.stdout(&["compress"], &array("ant"));
    assert_eq!(fs::metadata(store.home.state_dir()).unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(modes(), [0o600; 3]);
    store.files().iter().for_each(|path| fs::set_permissions(path, Permissions::from_mode(0o664)).unwrap());
    store.stdout(&["ccr", "list"], "");
    assert_eq!(modes(), [0o600; 3]);
}

#[test]
fn a_state_directory_may_have_any_name() {
    let (store, name) = (Backend::file(), "file:my state?mode=memory#100%");
    let hash = hash_in(&store.stdout(&["compress", "--state-dir", name], &array("ant")));
    assert_eq!(store.stdout(&["retrieve", "--state-dir", name, &hash], ""), array("ant"));
    assert!(store.home.path(name).join("store.db").exists());
}
