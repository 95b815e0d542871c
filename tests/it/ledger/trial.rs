//! Whole trials: an agent, the proxy with `--holdout`, a provider that bills, and `wring trial`.

use serde_json::{Value, json};
use tokenwring::ccr::Hash;

use super::after;
use crate::harness::{Chat, Home, Provider, Sidecar, Upstream, failing_pytest};

fn start(upstream: &Upstream) -> Sidecar {
    Home::new().serve(&["--upstream", &upstream.url, "--holdout", "50%"])
}

fn send(sidecar: &Sidecar, conversation: usize, chat: &Chat) {
    let (name, body) = (format!("task-{conversation}"), chat.offering_retrieval().to_string());
    let headers = [("X-Wring-Conversation", name.as_str())];
    let reply = sidecar.connect().request("POST", "/v1/chat/completions", &headers, body.as_bytes()).unwrap();
    assert_eq!(reply.status, 200);
}

/// Sends a conversation's opening, and then the output of a test run.
fn run_tests(sidecar: &Sidecar, conversation: usize) -> Chat {
    let chat = Chat { messages: vec![json!({ "role": "user", "content": format!("Please do task {conversation}.") })] };
    send(sidecar, conversation, &chat);
    let chat = chat.shell("pytest -v", &failing_pytest(150 + conversation % 20));
    send(sidecar, conversation, &chat);
    chat
}

fn trial(sidecar: &Sidecar, requests: usize) -> Value {
    after(&sidecar.home, requests);
    sidecar.home.json(&["trial", "--json"])
}

#[test]
fn a_provider_that_bills_both_arms_alike_yields_no_claimed_saving() {
    let mut replies = 0;
    let upstream = Upstream::answering(move |_| {
        replies += 1;
        (200, json!({ "usage": { "prompt_tokens": 5_000 + 700 * (replies % 7), "completion_tokens": 100 } }))
    });
    let sidecar = start(&upstream);
    for day in 0..4 {
        (25 * day..25 * (day + 1)).for_each(|conversation| _ = run_tests(&sidecar, conversation));
        let trial = trial(&sidecar, 50 * (day + 1));
        assert!(["tooEarly", "noDifference"].contains(&trial["verdict"].as_str().unwrap()), "{trial}");
    }
    let saved = &trial(&sidecar, 200)["saved"];
    assert!(saved["low"].as_f64().unwrap() < 0.0 && saved["high"].as_f64().unwrap() > 0.0, "{saved}");
    // The tokens that were cut would pass for a saving.
    assert!(after(&sidecar.home, 200)["bill"]["savedPercent"].as_f64() > Some(5.0));
}

/// The trial of an agent that runs tests, on a provider that bills what it is sent.
fn trial_of_an_agent(retrieves: bool) -> Value {
    let provider = Provider::start();
    let sidecar = start(&provider.upstream);
    for conversation in 0..80 {
        let chat = run_tests(&sidecar, conversation);
        if let Some(hash) = Hash::found_in(provider.upstream.last().message.text()).next().filter(|_| retrieves) {
            let original = sidecar.get(&format!("/v1/ccr/{hash}"));
            send(
                &sidecar,
                conversation,
                &chat.call("ccrRetrieve", json!({ "hash": hash.to_string() }), original.text()),
            );
        }
    }
    trial(&sidecar, provider.billed().len())
}

#[test]
fn an_agent_that_retrieves_every_cut_is_shown_to_cost_more() {
    let trial = trial_of_an_agent(true);
    assert!(trial["verdict"] == "costsMore" && trial["saved"]["high"].as_f64().unwrap() < 0.0, "{trial}");
    let retrievals = &trial["measures"][3];
    assert_eq!([&retrievals["control"], &retrievals["treated"]], [0.0, 1.0]);
    assert!(retrievals["low"].as_f64() > Some(0.0) && trial["measures"][1]["change"] == 50.0, "{trial}");
}

#[test]
fn an_agent_that_needs_no_cut_back_is_shown_to_cost_less() {
    let trial = trial_of_an_agent(false);
    assert!(trial["verdict"] == "saves" && trial["saved"]["low"].as_f64() > Some(10.0), "{trial}");
    assert_eq!(trial["shared"], json!(["the base URL"]));
}
