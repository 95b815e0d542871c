//! `--add-cache-control` and `--keep-warm`, against a provider that bills by its cache.
//!
//! Requests here give their cache entries a `ttl` of one second, so the proxy renews them twice a second. The provider
//! takes each such step for the 270 seconds that it would really be.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Connection, Home, Provider, Reply, Sidecar, Upstream, eventually, source_version};

const KEY: (&str, &str) = ("x-api-key", "sk-ant-api03-private");
/// Dollars for a token of the model in these requests.
const INPUT_PRICE: f64 = 3e-6;

fn serve(provider: &Provider, flags: &[&str]) -> Sidecar {
    Home::new().serve(&[&["--upstream", &provider.upstream.url], flags].concat())
}

/// A conversation after some turns, in each of which the model read `width` files.
fn conversation(name: &str, turns: usize, width: usize) -> Value {
    let mut messages = vec![json!({ "role": "user", "content": format!("Review {name}.") })];
    for turn in 0..turns {
        let files = (0..width).map(|n| format!("{name}_{turn}_{n}"));
        let call = |id| json!({ "type": "tool_use", "id": id, "name": "Read", "input": { "file_path": id } });
        let result = |id: String| json!({ "type": "tool_result", "tool_use_id": id, "content": source_version(&id) });
        messages.push(json!({ "role": "assistant", "content": Value::from_iter(files.clone().map(call)) }));
        messages.push(json!({ "role": "user", "content": Value::from_iter(files.map(result)) }));
    }
    json!({ "model": "claude-sonnet-4-6", "max_tokens": 900, "system": source_version("system"), "messages": messages })
}

fn cached(name: &str, turns: usize) -> Value {
    let mut body = conversation(name, turns, 1);
    body["cache_control"] = json!({ "type": "ephemeral", "ttl": "1s" });
    body["stream"] = true.into();
    body
}

fn send(sidecar: &Sidecar, headers: &[(&str, &str)], body: &Value) {
    let route = if body["input"].is_null() { "/v1/messages" } else { "/v1/responses" };
    assert_eq!(sidecar.connect().request("POST", route, headers, body.to_string().as_bytes()).unwrap().status, 200);
}

/// What the sidecar says of the bill once it has seen this many requests, with dollars in the provider's units.
fn reported(sidecar: &Sidecar, requests: usize) -> impl Fn(&str) -> f64 + use<> {
    let bill = eventually("the requests are counted", || {
        Some(sidecar.get("/v1/stats").json()["bill"].take()).filter(|bill| bill["requests"] == requests)
    });
    move |key| bill[key].as_f64().unwrap() / if key.starts_with("requests") { 1.0 } else { INPUT_PRICE }
}

/// Waits until this many entries are no longer kept warm, and gives how many repeats the provider has billed.
fn renewals_after(stopped: usize, sidecar: &Sidecar, provider: &Provider) -> usize {
    eventually("the renewals stop", || (sidecar.log().matches("no longer kept warm").count() >= stopped).then_some(()));
    provider.billed().iter().filter(|billed| billed.output == 0).count()
}

#[test]
fn added_breakpoints_make_each_request_read_all_of_the_one_before() {
    let [(plain, without), (added, with)] = [&[][..], &["--add-cache-control"]].map(|flags| {
        let provider = Provider::start();
        let sidecar = serve(&provider, flags);
        // A turn of twelve calls has more blocks than a read looks back over.
        (0..8).for_each(|turns| send(&sidecar, &[], &conversation("a", turns, 12)));
        (provider, reported(&sidecar, 8))
    });
    assert!(plain.billed().iter().all(|billed| billed.cache_read + billed.cache_write == 0));
    for pair in added.billed().windows(2) {
        assert_eq!((pair[1].input, pair[1].cache_read), (0, pair[0].cache_read + pair[0].cache_write));
    }
    assert!(added.bill() < 0.45 * plain.bill(), "{} of {}", added.bill(), plain.bill());
    assert!((with("paid") - added.bill()).abs() < 1.0 && (with("bill") - plain.bill()).abs() < 1.0);
    assert_eq!([&without, &with].map(|it| it("requestsWithoutBreakpoints")), [8.0, 0.0]);
}

#[test]
fn a_request_with_a_breakpoint_of_its_own_or_for_another_api_gets_none() {
    let provider = Provider::start();
    let sidecar = serve(&provider, &["--add-cache-control"]);
    let mut own = conversation("a", 1, 1);
    own["messages"][2]["content"][0]["cache_control"] = json!({ "type": "ephemeral" });
    for (route, body) in [("/v1/messages", own), ("/v1/chat/completions", conversation("b", 0, 0))] {
        sidecar.post(route, &body);
        assert_eq!(provider.upstream.last().message.json(), body);
    }
}

#[test]
fn an_idle_conversation_stays_cached_for_as_long_as_asked_and_costs_less() {
    let warm = Provider::start();
    let sidecar = serve(&warm, &["--keep-warm", "2.5s"]);
    warm.pace(270);
    send(&sidecar, &[KEY, ("anthropic-beta", "a-beta")], &cached("a", 9));
    assert_eq!(renewals_after(1, &sidecar, &warm), 3);
    let (renewal, mut expected) = (warm.upstream.last().message, cached("a", 9));
    expected.as_object_mut().unwrap().remove("stream");
    expected["max_tokens"] = 0.into();
    assert!(renewal.json() == expected);
    assert_eq!((renewal.header(KEY.0), renewal.header("anthropic-beta")), (Some(KEY.1), Some("a-beta")));
    send(&sidecar, &[], &cached("a", 10));
    assert_eq!(warm.billed()[4].cache_read, warm.billed()[0].cache_write);

    let cold = Provider::start();
    let plain = serve(&cold, &[]);
    send(&plain, &[KEY], &cached("a", 9));
    cold.wait(4 * 270);
    send(&plain, &[KEY], &cached("a", 10));
    assert!(cold.billed()[1].cache_read == 0 && warm.bill() < 0.75 * cold.bill());
    let figure = reported(&sidecar, 2);
    assert!((figure("paid") - warm.bill()).abs() < 1.0, "the renewals are charged");
    // The system prompt might have stayed cached anyway, so the saving is reported a little low.
    assert!((0.7..=1.0).contains(&(figure("saved") / (cold.bill() - warm.bill()))), "{}", figure("saved"));

    let files = walkdir::WalkDir::new(sidecar.home.path("")).into_iter().flatten();
    let mut contents = files.filter_map(|file| std::fs::read(file.path()).ok());
    assert!(!contents.any(|bytes| String::from_utf8_lossy(&bytes).contains(KEY.1)));
}

#[test]
fn renewals_stop_before_they_cost_more_than_the_write_that_they_avoid() {
    let provider = Provider::start();
    let sidecar = serve(&provider, &["--keep-warm", "1h"]);
    send(&sidecar, &[KEY], &cached("a", 2));
    // A write costs 1.15 more than a read, and a read costs 0.1.
    assert_eq!(renewals_after(1, &sidecar, &provider), 11);
}

#[test]
fn renewals_stop_at_the_first_that_reads_nothing() {
    let provider = Provider::start();
    let sidecar = serve(&provider, &["--keep-warm", "1h"]);
    provider.pace(301);
    send(&sidecar, &[KEY], &cached("a", 2));
    assert_eq!(renewals_after(1, &sidecar, &provider), 1);
}

#[test]
fn renewals_stop_at_an_error() {
    let usage = json!({ "usage": { "cache_read_input_tokens": 5_000 } });
    let mut statuses = [200].into_iter();
    let upstream = Upstream::answering(move |_| (statuses.next().unwrap_or(429), usage.clone()));
    let sidecar = Home::new().serve(&["--upstream", &upstream.url, "--keep-warm", "1h"]);
    send(&sidecar, &[KEY], &cached("a", 2));
    assert_eq!(sidecar.logged("no longer kept warm: "), "a repeat failed");
    assert_eq!(upstream.count(), 2);
}

#[test]
fn renewals_stop_at_any_output() {
    for (tokens, content) in [(40, json!([])), (0, json!([{ "type": "text", "text": "Done." }]))] {
        let reply =
            json!({ "content": content, "usage": { "cache_read_input_tokens": 5_000, "output_tokens": tokens } });
        let upstream = Upstream::answering(move |_| (200, reply.clone()));
        let sidecar = Home::new().serve(&["--upstream", &upstream.url, "--keep-warm", "1h"]);
        send(&sidecar, &[KEY], &cached("a", 2));
        assert_eq!(sidecar.logged("no longer kept warm: "), "a repeat was answered with output");
        assert_eq!(upstream.count(), 2);
    }
}

#[test]
fn renewals_stop_when_their_key_is_revoked_and_not_when_it_is_reloaded() {
    let (home, provider, key) = (Home::new(), Provider::start(), "dev-0123456789abcdef");
    let flags = ["--listen", "0", "--keys-file", "keys", "--upstream", &provider.upstream.url, "--keep-warm", "1h"];
    let sidecar = home.write("keys", format!("dev {key}")).serve(&flags);
    let mut port = Connection::tcp(&sidecar.logged("listening on http://")).unwrap();
    let mut body = cached("a", 2);
    body["cache_control"]["ttl"] = "5m".into();
    port.request("POST", "/v1/messages", &[KEY, ("X-Wring-Key", key)], body.to_string().as_bytes()).unwrap();
    sidecar.signal(Signal::HUP);
    sidecar.logged("reloaded the keys");
    assert!(!sidecar.log().contains("kept warm"));
    home.write("keys", "");
    sidecar.signal(Signal::HUP);
    assert_eq!(sidecar.logged("no longer kept warm: "), "its key was revoked");
}

#[test]
fn conversations_that_end_in_the_same_words_are_each_kept_warm() {
    let provider = Provider::start();
    let sidecar = serve(&provider, &["--keep-warm", "1.5s"]);
    for name in ["a", "b", "c"] {
        let mut body = cached(name, 0);
        let later =
            [("assistant", "Shall I?"), ("user", "continue")].map(|it| json!({ "role": it.0, "content": it.1 }));
        body["messages"].as_array_mut().unwrap().extend(later);
        send(&sidecar, &[KEY], &body);
    }
    assert_eq!(renewals_after(3, &sidecar, &provider), 3);
}

#[test]
fn requests_that_share_one_cached_system_prompt_keep_it_warm_once() {
    let provider = Provider::start();
    let sidecar = serve(&provider, &["--keep-warm", "3s"]);
    for n in 0..12 {
        let mut body = conversation(&format!("file {n}"), 0, 0);
        let control = json!({ "type": "ephemeral", "ttl": "2s" });
        body["system"] = json!([{ "type": "text", "text": body["system"], "cache_control": control }]);
        send(&sidecar, &[KEY], &body);
    }
    assert_eq!(renewals_after(1, &sidecar, &provider), 1);
    assert!(provider.upstream.last().message.text().contains("file 11"));
}

#[test]
fn a_conversation_that_goes_on_is_no_longer_renewed_and_another_still_is() {
    let provider = Provider::start();
    let sidecar = serve(&provider, &["--keep-warm", "1h"]);
    send(&sidecar, &[KEY], &cached("a", 0));
    send(&sidecar, &[KEY], &cached("a", 1));
    send(&sidecar, &[KEY], &cached("b", 1));
    // Without a key this request is not renewed itself.
    send(&sidecar, &[], &cached("a", 2));
    let take = || Vec::from_iter((0..provider.upstream.count()).map(|_| provider.upstream.last().message));
    let mut seen = take();
    let count = |seen: &[Reply], name| seen.iter().filter(|it| it.text().contains(name)).count();
    let before = count(&seen, "Review a.");
    eventually("the other has had all its renewals", || {
        seen.extend(take());
        (count(&seen, "Review b.") == 12).then_some(())
    });
    assert!(count(&seen, "Review a.") <= before + 1, "only a renewal that was on its way may still arrive");
}

#[test]
fn a_subscription_and_a_request_that_cannot_be_repeated_safely_are_left_alone() {
    let provider = Provider::start();
    let sidecar = serve(&provider, &["--keep-warm", "1h"]);
    send(&sidecar, &[("Authorization", "Bearer sk-ant-oat01-login")], &cached("a", 1));
    send(&sidecar, &[KEY, ("anthropic-beta", "oauth-2025-04-20")], &cached("b", 1));
    send(&sidecar, &[KEY, ("Authorization", "Bearer unknown")], &cached("c", 1));
    send(&sidecar, &[KEY], &conversation("d", 1, 1));
    for (key, kind) in [("thinking", "enabled"), ("thread", "create")] {
        let mut body = cached(key, 1);
        body[key] = json!({ "type": kind });
        send(&sidecar, &[KEY], &body);
    }
    for key in ["sk-sp-plan", "sk-kimi-plan", "0123.plan"] {
        send(&sidecar, &[("x-api-key", key)], &cached(key, 1));
    }
    send(&sidecar, &[KEY, ("x-claude-code-request-class", "compaction")], &cached("e", 1));
    let approval = json!({ "type": "mcp_approval_response", "approval_request_id": "refund", "approve": true });
    send(&sidecar, &[KEY], &json!({ "model": "gpt-5.6", "store": false, "input": [approval] }));
    assert_eq!(sidecar.log().matches("is not kept warm").count(), 11, "{}", sidecar.log());
}

#[test]
fn openais_newer_models_are_prewarmed() {
    let provider = Provider::start();
    let sidecar = serve(&provider, &["--keep-warm", "1.5s"]);
    let key = ("Authorization", "Bearer sk-proj-private");
    let request = |model: &str, name: &str| json!({ "model": model, "store": false, "input": source_version(name), "prompt_cache_options": { "ttl": "1s" } });
    send(&sidecar, &[key], &request("gpt-5.5", "older"));
    send(&sidecar, &[key, ("chatgpt-account-id", "1")], &request("gpt-5.6", "login"));
    send(&sidecar, &[key], &request("gpt-5.6", "newer"));
    assert_eq!(renewals_after(1, &sidecar, &provider), 1);
    assert_eq!(provider.billed()[3].cache_read, provider.billed()[2].cache_write);
}

#[test]
fn a_duration_needs_its_unit() {
    assert!(Home::new().failure(&["serve", "--keep-warm", "30"]).contains("such as 20m or 1h"));
}
