//! `/v1/stream`

use std::io::{ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Chat, Connection, Sidecar, rows};

fn open(sidecar: &Sidecar) -> Connection {
    let mut stream = sidecar.connect();
    stream.send_head("POST", "/v1/stream", &[("Transfer-Encoding", "chunked")]).unwrap();
    assert_eq!(stream.read_head().unwrap().status, 200);
    stream
}

fn answer(stream: &mut Connection) -> Value {
    serde_json::from_slice(&stream.read_chunk().unwrap().unwrap()).unwrap()
}

#[test]
fn each_line_is_answered_while_the_stream_is_still_open() {
    let sidecar = Sidecar::start();
    let mut stream = open(&sidecar);
    for id in [json!(1), json!("two")] {
        let line =
            json!({ "id": id, "body": Chat::new().call("list_users", json!({}), &rows(500)).body() }).to_string();
        stream.send_chunk(&line[..20]).unwrap();
        stream.send_chunk(&format!("{}\r\n\n", &line[20..])).unwrap();
        let answer = answer(&mut stream);
        assert_eq!(answer["id"], id);
        assert_eq!(sidecar.original(&Chat::results(&answer["body"])[0]), rows(500));
    }
    stream.send_chunk("").unwrap();
    assert_eq!(stream.read_chunk().unwrap(), None);
}

#[test]
fn a_bad_line_gets_its_own_error_and_the_others_go_on() {
    let reply = Sidecar::start()
        .post("/v1/stream", "{oops\n{\"id\":7,\"text\":\"a\",\"pipeline\":[\"x\"]}\n{\"id\":8,\"text\":\"fine\"}");
    let mut answers: Vec<Value> = reply.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    answers.sort_by_key(|answer| answer["id"].as_u64());
    assert!(answers[0]["error"]["message"].as_str().unwrap().contains("not JSON"));
    assert_eq!(
        [&answers[1]["id"], &answers[1]["error"]["status"], &answers[2]["text"]],
        [&json!(7), &json!(400), &json!("fine")]
    );
}

#[test]
fn a_client_that_stops_reading_is_made_to_wait_and_holds_up_nobody_else() {
    let sidecar = Sidecar::start();
    let mut deaf = UnixStream::connect(&sidecar.socket).unwrap();
    deaf.set_write_timeout(Some(Duration::from_secs(1))).unwrap();
    deaf.write_all(b"POST /v1/stream HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n").unwrap();
    let line = json!({ "id": 1, "body": { "messages": [], "padding": "x".repeat(1_000) } }).to_string() + "\n";
    let stopped = (0..100_000).find_map(|_| deaf.write_all(line.as_bytes()).err());
    assert_eq!(stopped.map(|error| error.kind()), Some(ErrorKind::WouldBlock));
    assert_eq!(sidecar.compress(json!({ "text": rows(500) }))["compressed"], true);
}

#[test]
fn a_client_that_asks_first_is_told_to_go_on() {
    let sidecar = Sidecar::start();
    let mut stream = sidecar.connect();
    stream.send_head("POST", "/v1/stream", &[("Transfer-Encoding", "chunked"), ("Expect", "100-continue")]).unwrap();
    assert_eq!(stream.read_head().unwrap().status, 100);
    stream.send_chunk("{\"id\":1,\"text\":\"a\"}\n").unwrap();
    assert_eq!(stream.read_head().unwrap().status, 200);
    assert_eq!(answer(&mut stream)["text"], "a");
}
