//! What requests get while the store cannot be read.

use serde_json::{Value, json};

use super::CHAT;
use crate::harness::{Chat, Sidecar, Upstream};
use crate::store::{Backend, array, chat, readiness};

struct Outage {
    store: Backend,
    upstream: Upstream,
    sidecar: Sidecar,
}

impl Outage {
    /// A proxy whose store still works.
    fn before(flags: &[&str]) -> Self {
        let (store, upstream) = (Backend::file(), Upstream::start());
        let sidecar = store.serve(&[&["--upstream", &upstream.url], flags].concat());
        Self { store, upstream, sidecar }
    }

    /// A store of a newer format is as unreadable as one that is down. Gives the status of `/readyz`.
    fn begin(&self) -> u16 {
        self.store.set_format(2);
        readiness(&self.sidecar, "unreachable").0
    }

    fn end(&self) {
        self.store.set_format(1);
        readiness(&self.sidecar, "ok");
    }

    #[track_caller]
    fn sent(&self, route: &str, body: &Value) -> Value {
        let reply = self.sidecar.post(route, body);
        assert_eq!(reply.status, 200, "{}", reply.text());
        self.upstream.last().message.json()
    }
}

fn linked() -> Value {
    json!({ "previous_response_id": "resp_1", "input": "Go on." })
}

/// A request in Anthropic's format, whose assistant opens with `opening` and then calls a tool.
fn anthropic(opening: Value) -> Value {
    let call = json!({ "type": "tool_use", "id": "1", "name": "list_users", "input": {} });
    let result = json!({ "type": "tool_result", "tool_use_id": "1", "content": array("ant") });
    json!({ "messages": [{ "role": "assistant", "content": [opening, call] }, { "role": "user", "content": [result] }] })
}

#[test]
fn a_request_with_no_result_and_no_link_needs_no_store() {
    let outage = Outage::before(&["--holdout", "50%"]);
    assert_eq!(outage.begin(), 503);
    for (route, body) in [(CHAT, Chat::new().body()), ("/v1/responses", json!({ "input": "Hello." }))] {
        assert_eq!(outage.sent(route, &body), body);
        assert_eq!(outage.sidecar.compress(json!({ "body": body }))["body"], body);
    }
    outage.sidecar.post(CHAT, chat("ant").body()).refusal(503);
    outage.sidecar.post("/v1/responses", linked()).refusal(503);
}

#[test]
fn a_cached_history_goes_on_with_a_new_message_from_the_user() {
    let (outage, mut chat) = (Outage::before(&[]), chat("ant"));
    let sent = Chat::results(&outage.sent(CHAT, &chat.offering_retrieval()));
    outage.begin();
    chat.messages.push(json!({ "role": "user", "content": "Thanks." }));
    assert_eq!(Chat::results(&outage.sent(CHAT, &chat.offering_retrieval())), sent);
}

#[test]
fn a_pipeline_that_shortens_the_users_words_needs_the_store_for_them() {
    let store = Backend::file();
    let stage = "{ engine: caveman, inputs: input, config: { roles: [user] } }";
    store.home.write("chatty.yaml", format!("stages:\n  a: {stage}\noutput: a"));
    let sidecar = store.serve(&["--pipeline", "chatty.yaml"]);
    store.set_format(2);
    readiness(&sidecar, "unreachable");
    let body = json!({ "messages": [{ "role": "user", "content": "Basically, just run the script. ".repeat(100) }] });
    sidecar.post("/v1/compress", json!({ "body": body })).refusal(503);
}

#[test]
fn fail_open_sends_the_others_as_they_came_and_says_so() {
    let outage = Outage::before(&["--fail-open"]);
    let shortened = Chat::results(&outage.sent(CHAT, &chat("ant").offering_retrieval()));
    assert_eq!(outage.begin(), 200);
    let longer = chat("ant").call("list_more", json!({}), &array("bee"));
    for (route, body) in [(CHAT, longer.offering_retrieval()), ("/v1/responses", linked())] {
        assert_eq!(outage.sent(route, &body), body);
    }
    let reply = outage.sidecar.compress(json!({ "id": 7, "body": longer.body() }));
    assert_eq!((&reply["id"], &reply["body"], &reply["compressed"]), (&json!(7), &longer.body(), &json!(false)));
    assert_eq!(outage.sidecar.metric("wring_fail_open_requests_total"), 3.0);
    assert_eq!(outage.sidecar.log().matches("--fail-open").count(), 3);

    outage.end();
    let sent = Chat::results(&outage.sent(CHAT, &longer.shell("true", "ok").offering_retrieval()));
    assert_eq!(sent[..2], [shortened[0].clone(), array("bee")]);
}

#[test]
fn fail_open_does_not_apply_to_a_history_that_thinking_binds() {
    let outage = Outage::before(&["--fail-open"]);
    outage.begin();
    let plain = anthropic(json!({ "type": "text", "text": "Looking." }));
    assert_eq!(outage.sent("/v1/messages", &plain), plain);

    let signed = anthropic(json!({ "type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk" }));
    let mut about_to_be_signed = plain;
    about_to_be_signed["thinking"] = json!({ "type": "adaptive" });
    for body in [signed, about_to_be_signed] {
        assert!(outage.sidecar.post("/v1/messages", body).refusal(503).contains("thinking signatures"));
    }
}
