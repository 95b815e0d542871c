//! Claiming the socket, and leaving it.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Connection, Home, Sidecar, eventually, rows};

#[test]
fn the_socket_is_private_and_a_stale_one_is_replaced() {
    let killed = Sidecar::start();
    let (home, socket) = (killed.home.clone(), killed.socket.clone());
    drop(killed);
    assert_eq!(fs::metadata(&socket).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(home.serve(&[]).get("/healthz").status, 200);
}

#[test]
fn a_live_socket_is_not_taken_over() {
    let sidecar = Sidecar::start();
    assert!(sidecar.home.failure(&["serve"]).contains("a sidecar is already running there"));
    assert_eq!(sidecar.get("/healthz").status, 200);
}

#[test]
fn a_sidecar_whose_state_directory_is_deleted_can_be_reached_again() {
    let sidecar = Sidecar::start();
    fs::rename(sidecar.home.state_dir(), sidecar.home.path("trash")).unwrap();
    fs::remove_dir_all(sidecar.home.path("trash")).unwrap();
    sidecar.logged("was deleted, and is made again");
    let sent = sidecar.compress(json!({ "text": rows(1_000) }));
    assert_eq!(sidecar.original(sent["text"].as_str().unwrap()), rows(1_000));
}

#[test]
fn a_file_in_the_sockets_place_is_left_alone() {
    let home = Home::new();
    assert!(home.write("notes", "mine").failure(&["serve", "--socket", "notes"]).contains("is not a socket"));
    assert_eq!(fs::read_to_string(home.path("notes")).unwrap(), "mine");
}

#[test]
fn sigterm_lets_a_request_in_flight_finish() {
    let sidecar = Sidecar::start();
    let envelope = json!({ "text": rows(1_000) }).to_string();
    let (mut busy, _idle) = (sidecar.connect(), sidecar.connect());
    let headers = [("Content-Length", &*envelope.len().to_string()), ("Expect", "100-continue")];
    busy.send_head("POST", "/v1/compress", &headers).unwrap();
    assert_eq!(busy.read_head().unwrap().status, 100);

    sidecar.signal(Signal::TERM);
    eventually("it stops accepting", || Connection::unix(&sidecar.socket).err());
    busy.writer.write_all(envelope.as_bytes()).unwrap();
    assert!(busy.read_reply().unwrap().text().contains("kept 200/1000 rows"));
    let (_home, socket) = (sidecar.home.clone(), sidecar.socket.clone());
    assert!(sidecar.wait().success());
    assert!(!socket.exists());
}
