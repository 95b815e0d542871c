//! The proxy, against a mock upstream.

mod access;
mod caching;
mod holdout;
mod more_formats;
mod outage;
mod remote;
mod user_results;
mod waits;

use std::io::Write;
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::harness::{Chat, Home, Sidecar, Upstream, eventually, rows};

const CHAT: &str = "/v1/chat/completions";
const STREAM_HEAD: &str = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n9\r\ndata: 1\n\n\r\n";

fn proxy_to(upstream: &Upstream) -> Sidecar {
    Home::new().serve(&["--upstream", &upstream.url])
}

fn query() -> Chat {
    Chat::new().shell("./users --json", &rows(1000))
}

/// The tool results that the upstream gets.
fn sent(body: &Value) -> Vec<String> {
    let upstream = Upstream::start();
    assert_eq!(proxy_to(&upstream).post(CHAT, body).status, 200);
    Chat::results(&upstream.last().message.json())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_api_is_compressed_and_so_are_its_counting_routes() {
    let upstream = Upstream::start();
    let sidecar = proxy_to(&upstream);
    let (output, tools) = (rows(1000), json!([{ "name": "mcp__any__ccrRetrieve" }]));
    let result = json!({ "type": "tool_result", "tool_use_id": "1", "content": output });
    let call = json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": "1", "name": "users" }] });
    let messages = json!({ "tools": tools, "messages": [call, { "role": "user", "content": [result] }] });
    let call = json!({ "type": "function_call", "call_id": "1", "name": "users" });
    let result = json!({ "type": "function_call_output", "call_id": "1", "output": output });
    let responses = json!({ "tools": tools, "input": [call, result] });
    let call = json!({ "role": "model", "parts": [{ "functionCall": { "name": "users" } }] });
    let part = json!({ "functionResponse": { "name": "users", "response": { "output": output } } });
    let gemini = json!({ "tools": [{ "functionDeclarations": tools }], "contents": [call, { "parts": [part] }] });
    for (route, body) in [
        ("/v1/messages?beta=true", &messages),
        ("/v1/messages/count_tokens", &messages),
        (CHAT, &query().offering_retrieval()),
        ("/v1/responses", &responses),
        ("/v1/responses/input_tokens", &responses),
        ("/v1beta/models/m:streamGenerateContent?alt=sse", &gemini),
        ("/v1beta/models/m:countTokens", &gemini),
    ] {
        assert_eq!(sidecar.post(route, body).status, 200);
        let seen = upstream.last();
        assert_eq!(seen.line, format!("POST {route}"));
        assert_eq!(sidecar.original(seen.message.text()), output, "{route}");
        assert_eq!(seen.message.json()["tools"], body["tools"]);
    }
}

#[test]
fn without_the_tool_nothing_is_cut() {
    let mut body = query().body();
    body["tools"] = json!([{ "type": "function", "function": { "name": "docs", "description": "See ccrRetrieve" } }]);
    let result = &sent(&body)[0];
    assert!(!result.contains("hash=") && result.contains("user-500") && result.len() < rows(1000).len());
}

#[test]
fn a_deferred_tool_is_on_offer_while_the_model_can_load_it() {
    let added = "The following deferred tools are now available via ToolSearch:\nWebFetch\nmcp__wring__ccrRetrieve\n";
    let removed = "The following deferred tools are no longer available:\nmcp__wring__ccrRetrieve";
    let namespace = "<tools>\nDeferred tool namespaces:\n- goals: Goals.\n- mcp__wring\n</tools>";
    for (tool, notes, cuts) in [
        ("ToolSearch", &[added][..], true),
        ("exec", &[namespace], true),
        ("Bash", &[added], false),
        ("ToolSearch", &[added, removed], false),
        ("ToolSearch", &["Deferred tools:\nWebFetch\n\nWhat is this?\nccrRetrieve"], false),
    ] {
        let mut chat = query();
        chat.messages.splice(..0, notes.iter().map(|note| json!({ "role": "system", "content": note })));
        let mut body = chat.body();
        body["tools"] = json!([{ "name": tool }]);
        assert_eq!(sent(&body)[0].contains("hash="), cuts, "{tool} {notes:?}");
    }
}

#[test]
fn a_conversation_first_met_midway_keeps_what_the_model_has_answered() {
    let results =
        sent(&query().shell("./users --all --json", &rows(900).replace("user", "guest")).offering_retrieval());
    assert_eq!(results[0], rows(1000));
    assert!(results[1].contains("hash="));
}

#[test]
fn headers_statuses_and_errors_pass_but_for_those_of_one_connection() {
    let upstream = Upstream::replying("529 Busy", "Retry-After: 7\r\nKeep-Alive: timeout=1\r\n", b"overloaded");
    let sidecar = proxy_to(&upstream);
    let kept = [("x-api-key", "sk-private"), ("anthropic-beta", "a,b"), ("accept-encoding", "gzip, br")];
    let dropped = [("connection", "x-hop"), ("x-hop", "1"), ("x-wring-principal", "ci"), ("proxy-authorization", "p")];
    let headers = [&kept[..], &dropped].concat();
    let reply =
        sidecar.connect().request("PUT", "/anthropic/v1/files/a%20b?key=sk-private", &headers, b"\xff").unwrap();
    assert_eq!((reply.status, reply.text()), (529, "overloaded"));
    assert_eq!((reply.header("retry-after"), reply.header("keep-alive")), (Some("7"), None));

    let seen = upstream.last();
    assert_eq!((&*seen.line, &*seen.message.body), ("PUT /v1/files/a%20b?key=sk-private", &b"\xff"[..]));
    assert_eq!(seen.message.header("host"), upstream.url.strip_prefix("http://"));
    kept.iter().for_each(|(name, value)| assert_eq!(seen.message.header(name), Some(*value)));
    dropped.iter().for_each(|(name, _)| assert_eq!(seen.message.header(name), None));
    assert!(!(sidecar.log() + sidecar.get("/metrics").text()).contains("sk-private"));
}

#[test]
fn an_empty_reply_is_not_made_a_stream() {
    for (method, status) in [("GET", "200 OK"), ("HEAD", "200 OK"), ("DELETE", "204 No Content")] {
        let upstream = Upstream::replying(status, "", b"");
        let reply = proxy_to(&upstream).connect().request(method, "/api/hello", &[], b"").unwrap();
        assert_eq!((reply.header("content-length"), reply.header("transfer-encoding")), (Some("0"), None), "{method}");
    }
}

#[test]
fn a_redirect_is_left_to_the_client() {
    let elsewhere = Upstream::start();
    let upstream = Upstream::replying("307 Moved", &format!("Location: {}\r\n", elsewhere.url), b"");
    assert_eq!(proxy_to(&upstream).post(CHAT, query().body()).status, 307);
    assert_eq!(elsewhere.count(), 0);
}

#[test]
fn an_event_arrives_before_the_next_is_written() {
    let (go_on, told) = mpsc::channel();
    let upstream = Upstream::scripted(move |stream| {
        stream.write_all(STREAM_HEAD.as_bytes()).unwrap();
        told.recv().unwrap();
        stream.write_all(b"9\r\ndata: 2\n\n\r\n").unwrap();
    });
    let sidecar = proxy_to(&upstream);
    let mut client = sidecar.connect();
    client.send_head("POST", CHAT, &[("Content-Length", "0")]).unwrap();
    assert_eq!(client.read_head().unwrap().status, 200);
    assert_eq!(client.read_chunk().unwrap().unwrap(), b"data: 1\n\n");
    go_on.send(()).unwrap();
    assert_eq!(client.read_chunk().unwrap().unwrap(), b"data: 2\n\n");
    assert!(client.read_chunk().is_err(), "a stream that broke off must not look complete");
}

#[test]
fn a_client_that_hangs_up_cancels_the_upstream_call() {
    for start in ["", STREAM_HEAD] {
        let (upstream, hung_up) = Upstream::unfinished(start);
        let sidecar = proxy_to(&upstream);
        let mut client = sidecar.connect();
        client.send_head("POST", CHAT, &[("Content-Length", "0")]).unwrap();
        eventually("the request is upstream", || (upstream.count() == 1).then_some(()));
        if !start.is_empty() {
            client.read_head().unwrap();
        }
        drop(client);
        eventually("the upstream call ends", || hung_up.try_recv().ok());
    }
}

#[test]
fn gzip_and_zstd_bodies_are_compressed_too() {
    let upstream = Upstream::start();
    let sidecar = proxy_to(&upstream);
    let body = query().offering_retrieval().to_string();
    for (coding, bytes) in [("gzip", gzip(body.as_bytes())), ("zstd", zstd::encode_all(body.as_bytes(), 1).unwrap())] {
        sidecar.connect().request("POST", CHAT, &[("Content-Encoding", coding)], &bytes).unwrap();
        let seen = upstream.last().message;
        assert_eq!(seen.header("content-encoding"), None);
        assert_eq!(sidecar.original(seen.text()), rows(1000));
    }
}

#[test]
fn a_body_that_decodes_to_more_than_the_limit_is_refused() {
    let upstream = Upstream::start();
    let bytes = zstd::encode_all(&vec![b' '; tokenwring::server::MAX_BODY_BYTES + 1][..], 1).unwrap();
    let reply = proxy_to(&upstream).connect().request("POST", CHAT, &[("Content-Encoding", "zstd")], &bytes).unwrap();
    assert!(reply.refusal(413).contains("64 MiB"));
}

#[test]
fn a_body_that_is_not_understood_or_is_signed_goes_as_it_is_and_the_log_says_why() {
    let upstream = Upstream::start();
    let sidecar = proxy_to(&upstream);
    let request = query().offering_retrieval().to_string().into_bytes();
    for (header, body) in [
        (("x-case", "cut off"), &request[..100]),
        (("x-case", "not UTF-8"), b"\xff\xfe"),
        (("x-case", "no known format"), b"{ \"prompt\": 1 }"),
        (("content-encoding", "gzip"), b"this is not gzip at all"),
        (("content-encoding", "lz4"), &request),
        (("authorization", "AWS4-HMAC-SHA256 Signature=1"), &request),
    ] {
        assert_eq!(sidecar.connect().request("POST", CHAT, &[header], body).unwrap().status, 200);
        let seen = upstream.last().message;
        assert_eq!((seen.header(header.0), &*seen.body), (Some(header.1), body));
    }
    let log = sidecar.log();
    assert_eq!(log.matches("went upstream unshortened").count(), 5, "{log}");
    assert!(["not JSON", "not UTF-8", "Content-Encoding", "signature"].iter().all(|cause| log.contains(cause)));
}

#[test]
fn a_history_with_too_many_blocks_is_refused_and_does_not_go_raw() {
    let upstream = Upstream::start();
    let messages = [r#"{"content":"a"}"#; tokenwring::MAX_BLOCKS + 1].join(",");
    proxy_to(&upstream).post(CHAT, format!(r#"{{"messages":[{messages}]}}"#)).refusal(413);
    assert_eq!(upstream.count(), 0);
}

#[test]
fn a_request_that_waits_for_its_reply_holds_none_of_the_budget() {
    let mut unanswered = Vec::new();
    let upstream = Upstream::scripted(move |stream| unanswered.push(stream.try_clone().unwrap()));
    let sidecar = proxy_to(&upstream);
    // Three of them are more than the budget for large bodies.
    let body = vec![0xff; 44 << 20];
    let mut waiting = Vec::new();
    for _ in 0..3 {
        let mut client = sidecar.connect();
        client.send_head("POST", CHAT, &[("Content-Length", &body.len().to_string())]).unwrap();
        client.writer.write_all(&body).unwrap();
        eventually("the request is upstream", || (upstream.count() == 1).then(|| upstream.last()));
        waiting.push(client);
    }
}

#[test]
fn codex_and_gemini_cli_are_told_the_size_of_the_history_that_they_hold() {
    let reply = |total: usize, prompt: usize| {
        let codex = json!({ "response": { "usage": { "input_tokens": 90, "total_tokens": total } } });
        let gemini = json!({ "usageMetadata": { "promptTokenCount": prompt, "totalTokenCount": prompt + 10 } });
        format!("data: {{\"delta\": \"usage\"}}\n\nevent: done\r\ndata: {gemini}\r\n\r\ndata: {codex} \n\n")
    };
    let encoded = gzip(reply(100, 90).as_bytes());
    let upstream = Upstream::replying("200 OK", "Content-Encoding: gzip\r\n", &encoded);
    let sidecar = proxy_to(&upstream);
    let body = query().offering_retrieval().to_string();
    let ask = |header| sidecar.connect().request("POST", CHAT, &[header], body.as_bytes()).unwrap();
    assert_eq!(ask(("User-Agent", "OpenAI/Python")).body, encoded);
    let result = &Chat::results(&upstream.last().message.json())[0];
    let saved = tokenwring::tokens::count(&rows(1000)) - tokenwring::tokens::count(result);

    let codex = ask(("originator", "codex_exec"));
    assert_eq!((codex.text(), codex.header("content-encoding")), (&*reply(100 + saved, 90), None));
    for agent in ["GeminiCLI/0.72.0", "CloudCodeVSCode/0.72.0 (aidev_client; os_type=Linux; proxy_client=geminicli)"] {
        assert_eq!(ask(("User-Agent", agent)).text(), reply(100, 90 + saved));
    }
    let input = r#"wring_provider_tokens_total{provider="openai",kind="input"}"#;
    eventually("the true usage is counted", || (sidecar.metric(input) == 360.0).then_some(()));
}

#[test]
fn a_request_has_one_id_in_its_reply_its_log_line_and_the_trail() {
    let upstream = Upstream::replying("200 OK", "", br#"{"usageMetadata":{"promptTokenCount":70}}"#);
    let sidecar = proxy_to(&upstream);
    let contents = json!([{ "role": "model", "parts": [{ "functionCall": { "name": "users" } }] },
        { "parts": [{ "functionResponse": { "name": "users", "response": { "output": rows(1000) } } }] }]);
    let reply =
        sidecar.post("/v1beta/models/gemini-2.5-pro:generateContent?key=private", json!({ "contents": contents }));
    let [id, saved] = ["x-wring-request-id", "x-wring-tokens-saved"].map(|name| reply.header(name).unwrap());
    let sent =
        upstream.last().message.json()["contents"][1]["parts"][0]["functionResponse"]["response"]["output"].take();
    assert_eq!(
        saved,
        (tokenwring::tokens::count(&rows(1000)) - tokenwring::tokens::count(sent.as_str().unwrap())).to_string()
    );

    let line = sidecar.logged(&format!("request id={id}"));
    assert!(line.contains(&format!(r#"model="gemini-2.5-pro" status=200 tokens_saved={saved} input=70"#)), "{line}");
    assert!(!sidecar.log().contains("private") && !sidecar.log().contains("user-1"));
    eventually("it is in the trail", || sidecar.home.stdout(&["log", "--json"], "").contains(id).then_some(()));
}

#[test]
fn a_request_that_fails_has_an_id_too_and_its_model_stays_on_one_line() {
    let sidecar = proxy_to(&Upstream::scripted(|_| {}));
    let reply = sidecar.post(CHAT, json!({ "model": "a\nINFO forged", "messages": [] }));
    let line = sidecar.logged(&format!("request id={}", reply.header("x-wring-request-id").unwrap()));
    assert!(reply.status == 502 && line.contains(r#"model="a\nINFO forged" status=502"#), "{line}");
}

#[test]
fn a_websocket_upgrade_gets_426() {
    let upstream = Upstream::start();
    let upgrade = [("Connection", "Upgrade"), ("Upgrade", "websocket")];
    let reply = proxy_to(&upstream).connect().request("GET", "/v1/responses", &upgrade, b"").unwrap();
    assert!(reply.refusal(426).contains("use HTTP"));
}

#[test]
fn usage_is_read_from_an_encoded_reply_that_passes_unchanged() {
    let body = gzip(br#"{"usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":60}}}"#);
    let upstream = Upstream::replying("200 OK", "Content-Encoding: gzip\r\n", &body);
    let sidecar = proxy_to(&upstream);
    assert_eq!(sidecar.post(CHAT, query().body()).body, body);
    let tokens = |kind| sidecar.metric(&format!(r#"wring_provider_tokens_total{{provider="openai",kind="{kind}"}}"#));
    eventually("the usage is counted", || ([tokens("input"), tokens("cache_read")] == [40.0, 60.0]).then_some(()));
}

#[test]
fn each_provider_has_its_own_upstream_and_a_shared_route_is_not_guessed() {
    let (anthropic, others) = (Upstream::start(), Upstream::start());
    let sidecar = Home::new().serve(&["--upstream", &others.url, "--anthropic-upstream", &anthropic.url]);
    assert!(sidecar.get("/v1/models").refusal(404).contains("/anthropic, /openai or /gemini"));
    sidecar.get("/openai/v1/models");
    sidecar.post("/v1/messages", "{}");
    assert_eq!((anthropic.count(), others.count()), (1, 1));
    assert_eq!((&*anthropic.last().line, &*others.last().line), ("POST /v1/messages", "GET /v1/models"));
}

#[test]
fn an_upstream_that_fails_is_named_without_its_secrets() {
    let upstream = Upstream::scripted(|_| {});
    let url = upstream.url.replace("//", "//dev:private@") + "/private";
    let sidecar = Home::new().serve(&["--upstream", &url]);
    let message = sidecar.post("/v1/messages?key=private", "{}").refusal(502);
    assert!(message.contains(&upstream.url), "{message}");
    assert!(!(message + &sidecar.log()).contains("private"));
    let refusal = Home::new().failure(&["serve", "--upstream", "private.example.com"]);
    assert!(refusal.contains("--upstream: expected a URL") && !refusal.contains("private"), "{refusal}");
}

#[test]
fn an_http_proxy_is_used_for_all_but_loopback() {
    let (http_proxy, local) = (Upstream::start(), Upstream::start());
    let flags = ["--upstream", &local.url, "--openai-upstream", "http://gateway.invalid"];
    let sidecar = Home::new().serve_with(&flags, &[("HTTP_PROXY", &http_proxy.url)]);
    sidecar.post("/v1/messages", "{}");
    sidecar.post(CHAT, "{}");
    assert_eq!((http_proxy.count(), local.count()), (1, 1));
    assert_eq!(http_proxy.last().line, format!("POST http://gateway.invalid{CHAT}"));
}
