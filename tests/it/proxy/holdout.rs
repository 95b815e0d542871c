//! Which conversation a request belongs to, and which arm of a trial that is in.

use serde_json::{Value, json};

use super::CHAT;
use crate::harness::{Chat, Connection, Reply, Sidecar, Upstream, eventually};
use crate::store::{Backend, array, chat, readiness};

const NAMED: &str = "X-Wring-Conversation";

/// Proxies that share a store and an upstream.
struct Fleet {
    store: Backend,
    upstream: Upstream,
}

impl Fleet {
    fn new() -> Self {
        Self { store: Backend::file(), upstream: Upstream::replying("200 OK", "request-id: req_7\r\n", b"{}") }
    }

    fn serve(&self, flags: &[&str]) -> Sidecar {
        self.store.serve(&[&["--upstream", &self.upstream.url], flags].concat())
    }

    /// The request's arm, and whether it went upstream as it came.
    #[track_caller]
    fn send(&self, sidecar: &Sidecar, headers: &[(&str, &str)], chat: &Chat) -> (Option<String>, bool) {
        let body = chat.offering_retrieval();
        (arm(&post(sidecar, CHAT, headers, &body)), self.upstream.last().message.json() == body)
    }

    /// The trail, oldest first, once it has this many requests.
    fn trail(&self, requests: usize) -> Vec<Value> {
        let mut trail: Vec<Value> = eventually("the trail is written", || {
            self.store.home.json(&["log", "--json"]).as_array().filter(|log| log.len() == requests).cloned()
        });
        trail.sort_by_key(|request| request["id"].to_string());
        trail
    }
}

#[track_caller]
fn post(sidecar: &Sidecar, route: &str, headers: &[(&str, &str)], body: &Value) -> Reply {
    let reply = sidecar.connect().request("POST", route, headers, body.to_string().as_bytes()).unwrap();
    assert_eq!(reply.status, 200, "{}", reply.text());
    reply
}

fn arm(reply: &Reply) -> Option<String> {
    reply.header("x-wring-arm").map(String::from)
}

fn control() -> Option<String> {
    Some("control".into())
}

fn treated() -> Option<String> {
    Some("treated".into())
}

#[test]
fn a_conversation_keeps_its_arm_on_replicas_with_other_shares() {
    let fleet = Fleet::new();
    let replicas = [&["--holdout", "100%"][..], &["--holdout", "0%"], &[]].map(|flags| fleet.serve(flags));
    assert_eq!(fleet.send(&replicas[0], &[(NAMED, "a")], &Chat::new()).0, control());
    assert_eq!(fleet.send(&replicas[1], &[(NAMED, "b")], &Chat::new()).0, treated());
    // Both have the very same history, and neither gets the other's form of it.
    for replica in &replicas {
        assert_eq!(fleet.send(replica, &[(NAMED, "a")], &chat("ant")), (control(), true));
        assert_eq!(fleet.send(replica, &[(NAMED, "b")], &chat("ant")), (treated(), false));
    }
}

#[test]
fn about_that_share_of_new_conversations_is_held_out() {
    let fleet = Fleet::new();
    let sidecar = fleet.serve(&["--holdout", "25%"]);
    let is_control = |n: &usize| fleet.send(&sidecar, &[(NAMED, &format!("task-{n}"))], &Chat::new()).0 == control();
    // Three standard deviations each way. The arms follow from the ids, so the count is always the same.
    assert!((32..=68).contains(&(0..200).filter(is_control).count()));
    for share in ["10", "101%", "-1%", "NaN", "half"] {
        assert!(fleet.store.home.failure(&["serve", &format!("--holdout={share}")]).contains("such as 10%"), "{share}");
    }
}

#[test]
fn a_conversation_that_began_earlier_is_in_neither_arm() {
    let fleet = Fleet::new();
    fleet.send(&fleet.serve(&[]), &[(NAMED, "seen")], &Chat::new());
    let sidecar = fleet.serve(&["--holdout", "100%"]);
    let session = |id| ("X-Claude-Code-Session-Id", id);
    // A compaction leaves a history that looks new.
    assert_eq!(fleet.send(&sidecar, &[(NAMED, "seen")], &Chat::new()).0, None);
    assert_eq!(fleet.send(&sidecar, &[session("a"), ("X-Claude-Code-Agent-Id", "1")], &Chat::new()).0, None);
    assert_eq!(fleet.send(&sidecar, &[("Session-Id", "b"), ("X-Codex-Window-Id", "b:1")], &Chat::new()).0, None);

    let title = post(&sidecar, CHAT, &[session("resumed"), ("User-Agent", "claude-cli/2")], &Chat::new().body());
    assert_eq!(arm(&title), None);
    assert_eq!(fleet.send(&sidecar, &[session("resumed")], &chat("ant")), (None, false));
    assert_eq!(fleet.send(&sidecar, &[session("resumed")], &Chat::new()).0, None);
}

#[test]
fn without_an_id_the_opening_tells_and_an_earlier_history_with_that_opening_holds() {
    let fleet = Fleet::new();
    assert_eq!(fleet.send(&fleet.serve(&[]), &[], &chat("ant")), (None, false));
    let sidecar = fleet.serve(&["--holdout", "100%"]);
    assert_eq!(fleet.send(&sidecar, &[], &Chat::new()).0, control());
    assert_eq!(fleet.send(&sidecar, &[], &chat("bee")), (control(), true));
    assert_eq!(fleet.send(&sidecar, &[], &chat("ant")), (None, false));
}

#[test]
fn a_chain_that_the_provider_holds_is_one_conversation() {
    let mut replies = 0;
    let upstream = Upstream::answering(move |_| {
        replies += 1;
        let call =
            json!({ "type": "function_call", "call_id": format!("c{replies}"), "name": "users", "arguments": "{}" });
        (200, json!({ "id": format!("resp_{replies}"), "status": "completed", "output": [call] }))
    });
    let fleet = Fleet { store: Backend::file(), upstream };
    post(&fleet.serve(&["--holdout", "100%"]), "/v1/responses", &[], &json!({ "input": "Go." }));
    for n in 1..=2 {
        let result = json!({ "type": "function_call_output", "call_id": format!("c{n}"), "output": array("ant") });
        let body = json!({ "previous_response_id": format!("resp_{n}"), "input": [result] });
        assert_eq!(arm(&post(&fleet.serve(&["--holdout", "0%"]), "/v1/responses", &[], &body)), control());
        assert_eq!(fleet.upstream.last().message.json(), body);
    }
}

#[test]
fn a_control_gets_no_lever_and_needs_no_store() {
    let fleet = Fleet::new();
    let body =
        json!({ "model": "claude-sonnet-4-6", "messages": [{ "role": "user", "content": "Go. ".repeat(5000) }] });
    let [_, sidecar] = [("0%", false), ("100%", true)].map(|(share, is_untouched)| {
        let sidecar = fleet.serve(&["--holdout", share, "--add-cache-control"]);
        post(&sidecar, "/v1/messages", &[(NAMED, &share.replace('%', ""))], &body);
        assert_eq!(fleet.upstream.last().message.json() == body, is_untouched);
        sidecar
    });
    fleet.store.set_format(2);
    readiness(&sidecar, "unreachable");
    assert_eq!(fleet.send(&sidecar, &[(NAMED, "100")], &chat("ant")), (control(), true));
}

#[test]
fn a_key_may_have_a_share_of_its_own() {
    let fleet = Fleet::new();
    fleet.store.home.write("keys", "shop 0123456789abcdef holdout=100%\nblog fedcba9876543210\n");
    let sidecar = fleet.serve(&["--listen", "0", "--keys-file", "keys", "--holdout", "0%"]);
    let address = sidecar.logged("listening on http://");
    let arms = ["0123456789abcdef", "fedcba9876543210"].map(|key| {
        let (headers, body) = ([("X-Wring-Key", key), (NAMED, "a")], Chat::new().body().to_string());
        arm(&Connection::tcp(&address).unwrap().request("POST", CHAT, &headers, body.as_bytes()).unwrap())
    });
    assert_eq!(arms, [control(), treated()]);

    fleet.store.home.write("keys", "shop 0123456789abcdef holdout=10\n");
    let error = fleet.store.home.failure(&["serve", "--listen", "0", "--keys-file", "keys"]);
    assert!(error.contains("keys:1") && error.contains("such as 10%"), "{error}");
}

#[test]
fn the_trail_has_the_callers_name_or_else_the_clients_and_the_ids_to_trace_by() {
    let (fleet, trace) = (Fleet::new(), "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01");
    let sidecar = fleet.serve(&[]);
    fleet.send(&sidecar, &[("Session-Id", "s"), (NAMED, "mine"), ("traceparent", trace)], &Chat::new());
    fleet.send(&sidecar, &[("Session-Id", "s"), ("Thread-Id", "t")], &Chat::new());
    fleet.send(&sidecar, &[("X-Session-Id", "child"), ("X-Parent-Session-Id", "parent")], &Chat::new());
    post(&sidecar, "/v1/compress", &[(NAMED, "api")], &json!({ "text": "ok" }));
    fleet.send(&sidecar, &[], &Chat::new());
    fleet.send(&sidecar, &[], &chat("ant"));

    let trail = fleet.trail(6);
    let count = |id: &str| trail.iter().filter(|request| request["conversation"] == id).count();
    assert_eq!(["mine", "s", "parent", "api"].map(count), [1; 4]);
    assert_eq!(count(trail[5]["conversation"].as_str().unwrap()), 2);
    let mine = trail.iter().find(|request| request["conversation"] == "mine").unwrap();
    assert_eq!((&mine["traceparent"], &mine["providerRequestId"]), (&json!(trace), &json!("req_7")));
}

#[test]
fn both_arms_count_repeated_and_failed_calls_alike() {
    let fleet = Fleet::new();
    let failed = "Process exited with code 2\nOutput:\nmake: *** No rule to make target";
    let failed = format!("Chunk ID: 1\nWall time: 0.1 seconds\n{failed}");
    let first = Chat::new().call("exec_command", json!({ "cmd": "make" }), &failed);
    let again = first.clone().call("exec_command", json!({ "cmd": "make", "yield_time_ms": 9 }), "done");
    let retrieved = again.clone().call("ccrRetrieve", json!({ "hash": "0" }), "text");
    let _replicas = [("control", "100%"), ("treated", "0%")].map(|(name, share)| {
        let sidecar = fleet.serve(&["--holdout", share]);
        for chat in [&Chat::new(), &first, &again, &retrieved] {
            fleet.send(&sidecar, &[(NAMED, name)], chat);
        }
        sidecar
    });
    let trail = fleet.trail(8);
    for name in ["control", "treated"] {
        let requests = || trail.iter().filter(|request| request["conversation"] == name);
        let total = |kind| requests().filter_map(|request| request["calls"][kind].as_u64()).sum::<u64>();
        assert_eq!(["failed", "repeated", "retrievals"].map(total), [1; 3], "{name}");
        assert!(requests().all(|request| request["model"] == "gpt-4o" && request["originalTokens"] != 0));
    }
}
