//! Input past a limit gets a quick refusal, and odd input below it does no harm.

use serde_json::json;
use tokenwring::server::MAX_BODY_BYTES;

use crate::harness::{Chat, Sidecar, eventually, failing_pytest, rows};

#[test]
fn a_body_over_the_limit_is_refused_before_it_is_sent() {
    let sidecar = Sidecar::start();
    let mut connection = sidecar.connect();
    connection.send_head("POST", "/v1/compress", &[("Content-Length", &(MAX_BODY_BYTES + 1).to_string())]).unwrap();
    assert!(connection.read_reply().unwrap().refusal(413).contains("64 MiB"));
}

#[test]
fn a_chunked_body_is_refused_when_it_passes_the_limit() {
    let sidecar = Sidecar::start();
    let mut connection = sidecar.connect();
    connection.send_head("POST", "/v1/compress", &[("Transfer-Encoding", "chunked")]).unwrap();
    let chunk = " ".repeat(1 << 20);
    assert!((0..100).any(|_| connection.send_chunk(&chunk).is_err()));
    connection.read_reply().unwrap().refusal(413);
}

#[test]
fn deep_nesting_and_too_many_blocks_are_refused() {
    let sidecar = Sidecar::start();
    assert!(sidecar.post("/v1/compress", "[".repeat(1_000_000)).refusal(400).contains("nesting deeper than 256"));
    let messages = [r#"{"content":"a"}"#; 200_001].join(",");
    assert!(
        sidecar
            .post("/v1/compress", format!(r#"{{"body":{{"messages":[{messages}]}}}}"#))
            .refusal(413)
            .contains("200001 blocks")
    );
    let nested = format!("{}1{}", "[".repeat(5_000), "]".repeat(5_000));
    assert_eq!(sidecar.compress(json!({ "text": nested, "pipeline": ["headroom"] }))["text"], nested);
}

#[test]
fn large_bodies_past_the_budget_are_refused_and_small_ones_go_on() {
    let sidecar = Sidecar::start();
    let announce = || {
        let mut connection = sidecar.connect();
        let headers = [("Content-Length", &*MAX_BODY_BYTES.to_string()), ("Expect", "100-continue")];
        connection.send_head("POST", "/v1/compress", &headers).unwrap();
        (connection.read_reply().unwrap(), connection)
    };
    let stalled = [announce(), announce()];
    assert!(stalled.iter().all(|(reply, _)| reply.status == 100));
    assert_eq!(sidecar.compress(json!({ "text": rows(500) }))["compressed"], true);
    let (refused, _) = announce();
    assert!(refused.refusal(503).contains("in flight") && refused.header("retry-after").is_some());
    drop(stalled);
    assert_eq!(announce().0.status, 100);
}

#[test]
fn connections_past_the_limit_are_told_so() {
    tokenwring::server::allow_open_files();
    let sidecar = Sidecar::start();
    let connect = |_| std::os::unix::net::UnixStream::connect(&sidecar.socket).unwrap();
    let idle: Vec<_> = (0..1_010).map(connect).collect();
    assert!(sidecar.get("/healthz").refusal(503).contains("1000 connections"));
    drop(idle);
    eventually("there is room again", || {
        sidecar.connect().request("GET", "/healthz", &[], b"").ok().filter(|it| it.status == 200)
    });
}

#[test]
fn a_lone_surrogate_passes_as_it_came_and_the_other_results_are_still_shortened() {
    let body = Chat::new()
        .shell("pytest -v", &format!("{}HALF", failing_pytest(100)))
        .call("list", json!({}), &rows(500))
        .body();
    let literal = body["messages"][2]["content"].to_string().replace("HALF", r"\ud83d");
    let reply = Sidecar::start().post("/v1/compress", json!({ "body": body }).to_string().replace("HALF", r"\ud83d"));
    assert!(reply.text().contains(&literal) && reply.text().contains("kept 200/500"));
}

#[test]
fn nul_and_crlf_come_back_byte_for_byte() {
    let (sidecar, output) = (Sidecar::start(), format!("\u{feff}a\0b\n{}", failing_pytest(200)).replace('\n', "\r\n"));
    let result = &sidecar.results(&Chat::new().shell("pytest -v", &output))[0];
    let home = sidecar.home.clone();
    drop(sidecar);
    assert_eq!(home.serve(&[]).original(result), output);
}

#[test]
fn of_duplicate_keys_the_last_is_compressed_and_both_stay() {
    let array = json!(rows(500));
    let envelope = format!(r#"{{"body":{{"messages":[{{"role":"tool","content":{array},"content":{array}}}]}}}}"#);
    let reply = Sidecar::start().post("/v1/compress", envelope);
    assert!(
        reply.text().contains(&format!(r#""content":{array},"content":""#)) && reply.text().contains("kept 200/500")
    );
}

#[test]
fn text_that_imitates_a_marker_is_only_text() {
    let sidecar = Sidecar::start();
    let fake = format!("[ionizer: kept 2/9 rows; full → CCR retrieve hash={} chars=12]\n", "ab".repeat(12));
    let output = format!("{fake}{}", failing_pytest(200));
    let result = &sidecar.results(&Chat::new().shell("pytest -v", &output))[0];
    assert!(result.starts_with(&fake));
    assert_eq!(sidecar.original(result), output);
    sidecar.get(&format!("/v1/ccr/{}", "ab".repeat(12))).refusal(404);
}

#[test]
fn a_body_that_is_not_utf8_is_named() {
    let reply = Sidecar::start().connect().request("POST", "/v1/compress", &[], b"\xff\xfe{\0}\0").unwrap();
    assert!(reply.refusal(400).contains("not UTF-8"));
}
