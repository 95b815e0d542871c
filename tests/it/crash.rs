//! `kill -9` under load loses nothing that was handed out.

use std::path::Path;
use std::sync::Mutex;

use serde_json::json;

use crate::harness::{Chat, Connection, Home, Sidecar, eventually};
use crate::store::array;

const CLIENTS: usize = 4;
const TURNS: usize = 3;

/// A turn that was answered.
pub struct Answered {
    chat: Chat,
    sent: Vec<String>,
}

/// Holds conversations, named by `name`, until a turn gets no answer.
fn converse(socket: &Path, name: &str, answered: &Mutex<Vec<Answered>>) -> Option<()> {
    let mut connection = Connection::unix(socket).ok()?;
    for conversation in 0.. {
        let mut chat = Chat::new();
        for turn in 0..TURNS {
            chat = chat.call("list_users", json!({ "page": turn }), &array(&format!("{name}c{conversation}t{turn}")));
            let body = json!({ "body": chat.body() }).to_string();
            let reply = connection.request("POST", "/v1/compress", &[], body.as_bytes()).ok()?;
            if reply.status == 503 {
                return None;
            }
            let sent = Chat::results(&reply.json()["body"]);
            answered.lock().unwrap().push(Answered { chat: chat.clone(), sent });
        }
    }
    None
}

/// Loads the sockets until `turns` are answered, and calls `crash` while more are in flight.
pub fn load_until_crash(sockets: &[&Path], round: usize, turns: usize, crash: impl FnOnce()) -> Vec<Answered> {
    let answered = Mutex::default();
    std::thread::scope(|scope| {
        for (client, socket) in sockets.iter().cycle().take(CLIENTS).enumerate() {
            let answered = &answered;
            scope.spawn(move || converse(socket, &format!("r{round}u{client}"), answered));
        }
        eventually("enough turns are answered", || (answered.lock().unwrap().len() >= turns).then_some(()));
        crash();
    });
    answered.into_inner().unwrap()
}

/// Checks each turn, and its one new marker, against a sidecar whose own pipeline would send something else.
pub fn assert_nothing_lost(witness: &Sidecar, answered: &[Answered]) {
    for Answered { chat, sent } in answered {
        assert_eq!(witness.original(sent.last().unwrap()), Chat::results(&chat.body()).pop().unwrap());
        assert_eq!(witness.results(chat), *sent);
    }
}

fn survive(kills: usize) {
    let (home, mut answered) = (Home::new(), Vec::new());
    for round in 0..kills {
        let sidecar = home.serve(&[]);
        let socket = sidecar.socket.clone();
        answered.extend(load_until_crash(&[&socket], round, 1 + round * 7 % 24, || drop(sidecar)));
    }
    assert_nothing_lost(&home.serve(&["--pipeline", "lossless"]), &answered);
    let store = rusqlite::Connection::open(home.state_dir().join("store.db")).unwrap();
    assert_eq!(store.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    println!("{kills} kills: all {} markers retrieved, and each history was sent the same", answered.len());
}

#[test]
fn a_few_kills_lose_no_marker_and_change_no_history() {
    survive(4);
}

#[test]
#[ignore = "takes a while: make soak"]
fn a_hundred_kills_lose_no_marker_and_change_no_history() {
    survive(100);
}
