//! Conversations whose history the provider holds.

use std::io::Write;
use std::sync::mpsc;

use serde_json::{Value, json};
use tokenwring::ccr::store::Removal;
use tokenwring::record::{Row, Segment};

use crate::harness::{Sidecar, Upstream, eventually, failing_pytest, hash_in, rows, source_file};
use crate::store::Backend;

/// A tool's name, its arguments and its result.
type Step = (&'static str, Value, String);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Link {
    /// OpenAI Responses, with the whole history in each request.
    None,
    PreviousResponse,
    Conversation,
    ItemReference,
    Thread,
    Interaction,
}

/// A client behind the proxy, and a model that makes the calls that the test gives it.
struct Agent {
    backend: Backend,
    sidecar: Sidecar,
    upstream: Upstream,
    replies: mpsc::Sender<String>,
    link: Link,
    streams: bool,
    /// The opening message and the results so far, with their calls or references where the client resends them.
    history: Vec<Value>,
    turn: usize,
}

impl Agent {
    fn new(backend: Backend, link: Link, streams: bool) -> Self {
        let (replies, queued) = mpsc::channel::<String>();
        let upstream = Upstream::scripted(move |stream| {
            let body = queued.recv().unwrap();
            write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                .unwrap();
        });
        let sidecar = backend.serve(&["--upstream", &upstream.url]);
        let history = vec![json!({ "role": "user", "content": "Go." })];
        Self { backend, sidecar, upstream, replies, link, streams, history, turn: 0 }
    }

    fn restart(&mut self) {
        self.sidecar = self.backend.serve(&["--upstream", &self.upstream.url]);
    }

    /// What the upstream gets, when it answers with `reply`.
    fn exchange(&self, route: &str, body: &Value, reply: String) -> Value {
        self.replies.send(reply.clone()).unwrap();
        assert_eq!(self.sidecar.post(route, body).text(), reply);
        self.upstream.last().message.json()
    }

    /// Sends the newest result, and has the model make the next call. Gives that result as the model got it.
    fn next(&mut self, (tool, arguments, result): &Step) -> Option<String> {
        let (n, newest) = (self.turn, self.history.last());
        let mut body = json!({ "tools": [{ "name": "ccrRetrieve" }], "input": [newest] });
        let previous = n.checked_sub(1).map(|n| format!("reply_{n}"));
        let call_id = format!("call_of_a_test_{n}th");
        self.turn += 1;
        match self.link {
            Link::None | Link::ItemReference => body["input"] = self.history.clone().into(),
            Link::PreviousResponse => body["previous_response_id"] = json!(previous),
            Link::Conversation => body["conversation"] = json!({ "id": "conv_1" }),
            Link::Interaction => {
                body["previous_interaction_id"] = json!(previous);
                let call = json!({ "type": "function_call", "id": call_id, "name": tool, "arguments": arguments });
                let reply = interaction(&format!("reply_{n}"), &call, self.streams);
                let sent = self.exchange("/v1beta/interactions", &body, reply);
                self.history.push(json!({ "type": "function_result", "call_id": call_id, "result": result }));
                return sent["input"][0]["result"].as_str().map(String::from);
            }
            Link::Thread => {
                let thread =
                    json!({ "type": if n == 0 { "create" } else { "continue" }, "previous_message_id": previous });
                let body = json!({ "tools": body["tools"], "thread": thread, "messages": body["input"] });
                let call = json!({ "type": "tool_use", "id": call_id, "name": tool, "input": arguments });
                let answer = json!({ "type": "tool_result", "tool_use_id": call_id, "content": result });
                let sent = self.exchange("/v1/messages", &body, message(&format!("reply_{n}"), &call, self.streams));
                self.history.push(json!({ "role": "assistant", "content": [call] }));
                self.history.push(json!({ "role": "user", "content": [answer] }));
                return sent["messages"][0]["content"][0]["content"].as_str().map(String::from);
            }
        }
        let (id, arguments) = (format!("fc_{n}"), arguments.to_string());
        let call =
            json!({ "type": "function_call", "id": id, "call_id": call_id, "name": tool, "arguments": arguments });
        let sent = self.exchange("/v1/responses", &body, response(&format!("reply_{n}"), &call, self.streams));
        self.history.push(if self.link == Link::ItemReference {
            json!({ "type": "item_reference", "id": id })
        } else {
            call
        });
        self.history.push(json!({ "type": "function_call_output", "call_id": call_id, "output": result }));
        sent["input"].as_array()?.last()?["output"].as_str().map(String::from)
    }

    /// Each step's result as the model got it, from a sidecar that is restarted halfway.
    fn play(&mut self, steps: &[Step]) -> Vec<String> {
        let mut sent = Vec::new();
        for (n, step) in steps.iter().chain([&shell("true", "")]).enumerate() {
            if n == steps.len() / 2 {
                self.restart();
            }
            sent.extend(self.next(step));
        }
        sent
    }
}

fn events(events: &[Value]) -> String {
    events.iter().map(|event| format!("event: next\ndata: {event}\n\n")).collect()
}

fn response(id: &str, call: &Value, streams: bool) -> String {
    if !streams {
        return json!({ "id": id, "status": "completed", "output": [call] }).to_string();
    }
    events(&[
        json!({ "type": "response.created", "response": { "id": id, "status": "in_progress", "output": [] } }),
        json!({ "type": "response.output_item.done", "item": call }),
        json!({ "type": "response.completed", "response": { "id": id, "output": [] } }),
    ])
}

fn message(id: &str, call: &Value, streams: bool) -> String {
    if !streams {
        return json!({ "type": "message", "id": id, "content": [call] }).to_string();
    }
    let (arguments, mut start) = (call["input"].to_string(), call.clone());
    start["input"] = json!({});
    let delta = |json: &str| json!({ "type": "content_block_delta", "index": 1, "delta": { "partial_json": json } });
    events(&[
        json!({ "type": "message_start", "message": { "id": id, "content": [] } }),
        json!({ "type": "content_block_start", "index": 1, "content_block": start }),
        delta(&arguments[..1]),
        delta(&arguments[1..]),
        json!({ "type": "message_stop" }),
    ])
}

fn interaction(id: &str, call: &Value, streams: bool) -> String {
    if !streams {
        return json!({ "id": id, "status": "requires_action", "steps": [call] }).to_string();
    }
    let (delta, mut start) =
        (json!({ "type": "arguments_delta", "arguments": call["arguments"].to_string() }), call.clone());
    start["arguments"] = json!({});
    events(&[
        json!({ "event_type": "interaction.created", "interaction": { "id": id, "status": "in_progress" } }),
        json!({ "event_type": "step.start", "index": 0, "step": start }),
        json!({ "event_type": "step.delta", "index": 0, "delta": delta }),
        json!({ "event_type": "interaction.completed", "interaction": { "id": id, "status": "requires_action" } }),
    ])
}

fn shell(command: &str, output: &str) -> Step {
    ("bash", json!({ "command": command }), output.into())
}

fn read(path: &str, content: &str) -> Step {
    ("read_file", json!({ "path": path }), content.into())
}

/// A file that looks like data, a cut, its retrieval, a file that is read twice, and a command that is run again at once.
fn steps() -> Vec<Step> {
    let (tests, users) = (failing_pytest(200), rows(700).replace("user", "guest"));
    let hash = tokenwring::ccr::Hash::of("local", &tests).to_string();
    vec![
        read("rows.json", &rows(600)),
        read("a.py", &source_file(40)),
        shell("pytest -v", &tests),
        ("ccrRetrieve", json!({ "hash": hash }), tests),
        shell("./users", &users),
        shell("./users", &users),
        read("a.py", &source_file(40)),
    ]
}

fn works_like_a_full_history(backend: fn() -> Backend) {
    let steps = steps();
    let full = Agent::new(backend(), Link::None, false).play(&steps);
    let is_whole: Vec<_> = full.iter().zip(&steps).map(|(sent, step)| *sent == step.2).collect();
    assert_eq!(is_whole, [true, true, false, true, false, true, false]);
    for streams in [false, true] {
        for link in [Link::PreviousResponse, Link::ItemReference, Link::Thread, Link::Interaction] {
            let sent = Agent::new(backend(), link, streams).play(&steps);
            let differing = (0..steps.len()).find(|&n| sent[n] != full[n]);
            assert_eq!(differing.map(|n| (&sent[n], &full[n])), None, "{link:?}, streams: {streams}");
        }
        // A conversation's items can be deleted behind our back, so nothing refers to them.
        let sent = Agent::new(backend(), Link::Conversation, streams).play(&steps);
        assert!(sent[..6] == full[..6] && sent[6] == steps[6].2, "a conversation, streams: {streams}");
    }
}

#[test]
fn every_way_of_naming_a_history_works_like_sending_it() {
    works_like_a_full_history(Backend::file);
}

#[test]
fn a_thread_that_is_replayed_in_full_goes_out_as_it_was_sent() {
    let mut agent = Agent::new(Backend::file(), Link::Thread, true);
    let in_thread = agent.play(&steps());
    let body =
        json!({ "tools": [{ "name": "ccrRetrieve" }], "thread": { "type": "create" }, "messages": agent.history });
    let sent = agent.exchange("/v1/messages", &body, "{}".into());
    let results = sent["messages"].as_array().unwrap().iter().filter_map(|it| it["content"][0]["content"].as_str());
    assert!(results.take(in_thread.len()).eq(&in_thread));
}

#[test]
fn nothing_refers_back_in_a_history_whose_start_was_not_seen() {
    let mut agent = Agent::new(Backend::file(), Link::PreviousResponse, false);
    agent.turn = 1;
    let sent = agent.play(&steps());
    assert!(sent[2].contains("hash=") && sent[6] == source_file(40));
}

#[test]
fn a_reply_that_ran_in_the_background_is_learnt_when_it_is_fetched() {
    let agent = Agent::new(Backend::file(), Link::PreviousResponse, false);
    let queued = json!({ "id": "reply_0", "status": "queued", "output": [] });
    agent.exchange("/v1/responses", &json!({ "input": "Go.", "background": true }), queued.to_string());
    let call = json!({ "type": "function_call", "call_id": "a", "name": "users", "arguments": "{}" });
    for _ in 0..2 {
        agent.replies.send(response("reply_0", &call, false)).unwrap();
        agent.sidecar.get("/v1/responses/reply_0");
    }
    let result = json!({ "type": "function_call_output", "call_id": "a", "output": rows(600) });
    let body = json!({ "previous_response_id": "reply_0", "input": [result] });
    assert_ne!(agent.exchange("/v1/responses", &body, "{}".into()), body);
}

#[test]
fn a_call_stays_unknown_to_another_principal_and_under_an_id_that_is_given_twice() {
    let agent = Agent::new(Backend::file(), Link::PreviousResponse, false);
    let reply = |tool: &str| {
        let call = json!({ "type": "function_call", "call_id": "a", "name": tool, "arguments": "{}" });
        agent.exchange("/v1/responses", &json!({ "input": "Go." }), response("reply_0", &call, false));
    };
    let is_changed = |principal: &str, output: String| {
        let result = json!({ "type": "function_call_output", "call_id": "a", "output": output });
        let body = json!({ "previous_response_id": "reply_0", "input": [result] });
        agent.replies.send("{}".into()).unwrap();
        let headers = [("X-Wring-Principal", principal)];
        agent.sidecar.connect().request("POST", "/v1/responses", &headers, body.to_string().as_bytes()).unwrap();
        agent.upstream.last().message.json() != body
    };
    reply("users");
    assert!(is_changed("local", rows(600)) && !is_changed("other", rows(600)));
    reply("read_file");
    assert!(!is_changed("local", rows(700)));
}

#[test]
fn a_marker_that_the_provider_holds_keeps_its_original_alive() {
    let mut agent = Agent::new(Backend::file(), Link::Conversation, false);
    let sent = agent.play(&[shell("pytest -v", &failing_pytest(200))]);
    assert!(agent.keeps_alive(&sent[0]));
}

#[test]
fn delete_takes_an_originals_text_out_of_remote_histories_and_a_resent_history_is_never_stored() {
    let holds = |agent: &Agent, text: &str| {
        let mut is_held = false;
        agent
            .backend
            .open()
            .each_row(None, &mut |_, row| is_held |= String::from_utf8_lossy(row).contains(text))
            .unwrap();
        is_held
    };
    let mut agent = Agent::new(Backend::file(), Link::PreviousResponse, false);
    let sent = agent.play(&steps());
    assert!(holds(&agent, "test_total[77]") && !holds(&agent, "Go."));
    agent.backend.stdout(&["ccr", "delete", &hash_in(&sent[2])], "");
    assert!(!holds(&agent, "test_total[77]"));

    let mut agent = Agent::new(Backend::file(), Link::None, false);
    agent.play(&steps());
    assert!(!holds(&agent, "user-77"));
}

impl Agent {
    /// Lets 20 days pass twice, with a turn after each, and says whether a marker's original was renewed by the last.
    fn keeps_alive(&mut self, sent: &str) -> bool {
        for _ in 0..2 {
            self.backend.age(20);
            self.restart();
            self.next(&shell("true", ""));
        }
        let entries = self.backend.open().list(None).unwrap();
        entries.iter().any(|it| it.hash.to_string() == hash_in(sent) && it.shown_on == tokenwring::ccr::store::today())
    }
}

fn delete_takes_every_copy_and_leaves_the_other_markers_alive(backend: Backend) {
    let (kept, secret) = (failing_pytest(200), failing_pytest(300).replace("test_total", "test_hunter2"));
    let mut agent = Agent::new(backend, Link::PreviousResponse, false);
    // The repeat that follows at once is sent whole, and so shows no marker.
    let sent = agent.play(&[shell("pytest -v a", &kept), shell("pytest -v", &secret), shell("pytest -v", &secret)]);
    assert_eq!(sent[2], secret);
    agent.backend.stdout(&["ccr", "delete", &hash_in(&sent[1])], "");
    assert!(!agent.backend.holds("test_hunter2"));
    assert!(agent.keeps_alive(&sent[0]));
}

#[test]
fn delete_takes_every_copy_out_of_a_chain_and_leaves_its_other_markers_alive() {
    delete_takes_every_copy_and_leaves_the_other_markers_alive(Backend::file());
}

#[test]
fn a_chain_that_opens_with_a_full_history_keeps_that_historys_markers_alive() {
    let mut agent = Agent::new(Backend::file(), Link::None, false);
    let sent = agent.play(&[shell("pytest -v", &failing_pytest(200))]);
    agent.link = Link::PreviousResponse;
    assert!(agent.keeps_alive(&sent[0]));
}

#[test]
fn a_turn_that_the_store_did_not_take_leaves_no_gap_in_the_renewal() {
    let mut agent = Agent::new(Backend::file(), Link::PreviousResponse, false);
    let sent = agent.play(&[shell("pytest -v", &failing_pytest(200))]);
    let other = rusqlite::Connection::open(agent.backend.path()).unwrap();
    let rows = || other.query_row("SELECT count(*) FROM records", [], |row| row.get::<_, u32>(0)).unwrap();
    let before = rows();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    agent.next(&shell("true", ""));
    other.execute_batch("ROLLBACK").unwrap();
    eventually("the turn's place is written", || (rows() > before).then_some(()));
    assert!(agent.keeps_alive(&sent[0]));
}

#[test]
fn a_history_that_grows_too_long_to_keep_still_keeps_its_markers_alive() {
    let mut agent = Agent::new(Backend::file(), Link::PreviousResponse, false);
    let sent = agent.play(&[shell("pytest -v", &failing_pytest(200))]);
    // The stored segment is padded past the limit, which is quicker than sending that much.
    let (mut store, mut removal) = (agent.backend.open(), Removal::default());
    let mut pad = |key, row: &[u8]| match Row::decode(row).unwrap() {
        Row::Remote(segment) if !segment.originals.is_empty() => {
            let entries = segment.entries + &" ".repeat(8 << 20);
            removal.rewrites.push((key, Row::Remote(Segment { entries, ..segment }).encode()));
        }
        _ => {}
    };
    store.each_row(None, &mut pad).unwrap();
    store.remove(&removal).unwrap();
    assert!(agent.keeps_alive(&sent[0]));
}

mod redis {
    use super::*;

    #[test]
    #[ignore = "needs redis-server: make test-redis"]
    fn every_way_of_naming_a_history_works_like_sending_it() {
        works_like_a_full_history(|| Backend::redis(&[]));
    }

    #[test]
    #[ignore = "needs redis-server: make test-redis"]
    fn delete_takes_every_copy_out_of_a_chain_and_leaves_its_other_markers_alive() {
        delete_takes_every_copy_and_leaves_the_other_markers_alive(Backend::redis(&[]));
    }

    #[test]
    #[ignore = "needs redis-server: make test-redis"]
    fn another_replica_reads_a_long_chain_whole_with_a_few_commands() {
        let mut agent = Agent::new(Backend::redis(&[]), Link::PreviousResponse, false);
        let file = read("a.py", &source_file(40));
        agent.next(&file);
        (0..300).for_each(|n| _ = agent.next(&shell(&format!("echo {n}"), "ok")));
        agent.next(&file);
        agent.restart();
        let server = agent.backend.server.as_ref().unwrap();
        server.ask::<()>(&["CONFIG", "RESETSTAT"]);

        let sent = agent.next(&shell("true", "")).unwrap();
        assert!(sent.len() < file.2.len() / 4, "it does not refer to the first turn: {sent}");
        let stats: String = agent.backend.server.as_ref().unwrap().ask(&["INFO", "commandstats"]);
        let reads = stats.split_once("cmdstat_mget:calls=").unwrap().1.split(',').next().unwrap();
        assert!(reads.parse::<usize>().unwrap() <= 10, "{reads} reads");
    }
}
