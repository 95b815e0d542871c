//! `/v1/compress`, retrieval, and the routes that describe the sidecar.

use serde_json::{Value, json};
use tokenwring::tokens;

use crate::harness::{Chat, Connection, Home, Sidecar, failing_pytest, hash_in, rows, source_file};

#[test]
fn ten_thousand_rows_come_back_as_two_hundred_and_a_hash_that_retrieves_them() {
    let (sidecar, array) = (Sidecar::start(), rows(10_000));
    let reply = sidecar.compress(json!({
        "body": Chat::new().call("list_users", json!({}), &array).body(),
        "pipeline": ["rtk", "caveman", "headroom", "ccr"],
        "config": {
            "rtk": { "enabled": true, "intensity": "aggressive" },
            "caveman": { "enabled": true, "level": "full" },
            "headroom": { "enabled": true, "sampleRows": 100 },
            "ccr": { "enabled": true },
        },
    }));
    let result = &Chat::results(&reply["body"])[0];
    let hash = hash_in(result);
    assert!(
        result.contains(&format!(
            "[ionizer: kept 200/10000 rows; full → CCR retrieve hash={hash} chars={}]",
            array.len()
        ))
    );
    assert_eq!(reply["compressed"], true);
    assert_eq!(sidecar.original(result), array);
    assert_eq!(sidecar.get(&format!("/api/mcp/compression/ccr/retrieve?hash={hash}")).text(), array);
}

#[test]
fn stats_are_real_tokens_and_the_breakdown_adds_up() {
    let outputs = [failing_pytest(300), rows(1_000), source_file(5)];
    let chat = Chat::new()
        .shell("pytest -v", &outputs[0])
        .call("list_users", json!({}), &outputs[1])
        .read("a.py", &outputs[2]);
    let reply = Sidecar::start().compress(json!({ "body": chat.body() }));
    let saved =
        |it: &Value| (it["originalTokens"].as_u64().unwrap() - it["compressedTokens"].as_u64().unwrap()) as usize;
    let count = |texts: &[String]| texts.iter().map(|text| tokens::count(text)).sum::<usize>();
    assert_eq!(saved(&reply["stats"]), count(&outputs) - count(&Chat::results(&reply["body"])));
    let engines = reply["stats"]["engineBreakdown"].as_array().unwrap();
    assert_eq!(engines.iter().map(saved).sum::<usize>(), saved(&reply["stats"]));
    assert_eq!(
        engines.iter().filter(|it| saved(it) > 0).map(|it| &it["engine"]).collect::<Vec<_>>(),
        ["rtk", "headroom"]
    );
}

#[test]
fn a_query_gives_part_of_an_original() {
    let sidecar = Sidecar::start();
    let hash = hash_in(&sidecar.results(&Chat::new().call("list_users", json!({}), &rows(1_000)))[0]);
    let found = sidecar.get(&format!("/v1/ccr/{hash}?field=name&value=user-500"));
    assert!(
        found.text().contains(r#"{"id":500,"name":"user-500","plan":"pro"}"#) && !found.text().contains("user-501")
    );
    assert!(sidecar.get(&format!("/v1/ccr/{hash}?haed=3")).refusal(400).contains("haed"));
    assert!(sidecar.get("/v1/ccr/abc").refusal(400).contains("24 hex digits"));
    sidecar.get(&format!("/v1/ccr/{}", "0".repeat(24))).refusal(404);
}

#[test]
fn one_principal_never_reads_anothers_original() {
    let sidecar = Sidecar::start();
    let ask = |who, method, route: &str, body: &str| {
        sidecar.connect().request(method, route, &[("X-Wring-Principal", who)], body.as_bytes()).unwrap()
    };
    let envelope = json!({ "text": rows(1_000) }).to_string();
    let [red, blue] = ["red", "blue"].map(|who| hash_in(ask(who, "POST", "/v1/compress", &envelope).text()));
    assert_ne!(red, blue);
    let route = format!("/v1/ccr/{red}");
    assert_eq!(
        [ask("red", "GET", &route, "").status, ask("blue", "GET", &route, "").status, sidecar.get(&route).status],
        [200, 404, 404]
    );
}

#[test]
fn a_marker_outlives_eviction_from_memory_and_a_restart() {
    let home = Home::new();
    let sidecar = home.serve(&[]);
    let array =
        |n: usize| Value::from_iter((0..30).map(|row| format!("entry {row} of the batch numbered {n}"))).to_string();
    let chat = (0..5_010).fold(Chat::new(), |chat, n| chat.call("list", json!({ "batch": n }), &array(n)));
    let reply = sidecar.compress(
        json!({ "body": chat.body(), "pipeline": ["headroom", "ccr"], "config": { "headroom": { "sampleRows": 1 } } }),
    );
    let first = &Chat::results(&reply["body"])[0];
    assert_eq!(sidecar.metric(r#"wring_store_memory_entries{cache="originals"}"#), 5_000.0);
    assert_eq!(sidecar.metric(r#"wring_store_evictions_total{cache="originals"}"#), 10.0);
    assert_eq!(sidecar.original(first), array(0));
    drop(sidecar);
    assert_eq!(home.serve(&[]).original(first), array(0));
}

#[test]
fn nothing_is_cut_without_ccr() {
    let sidecar = Sidecar::start();
    for mut envelope in [
        json!({ "pipeline": "lossless" }),
        json!({ "pipeline": ["ccr", "headroom"] }),
        json!({ "config": { "ccr": { "enabled": false } } }),
    ] {
        envelope["text"] = rows(1_000).into();
        let reply = sidecar.compress(envelope);
        let text = reply["text"].as_str().unwrap();
        assert!(reply["compressed"] == true && text.contains("user-500") && !text.contains("hash="), "{text}");
    }
}

#[test]
fn a_block_that_is_still_enormous_becomes_a_preview_but_a_file_never_does() {
    let (sidecar, text) = (Sidecar::start(), source_file(2_000));
    let lines: String = (0..20_000)
        .map(|n| if n == 9_000 { "fatal: disk full\n".into() } else { format!("step {n} done\n") })
        .collect();
    let chat = Chat::new().shell("./migrate", &lines).read("zones.py", &text);
    let results = Chat::results(&sidecar.compress(json!({ "body": chat.body(), "pipeline": ["ccr"] }))["body"]);
    assert!(results[0].len() < lines.len() / 10 && results[0].contains("fatal: disk full"));
    assert_eq!(sidecar.original(&results[0]), lines);
    assert_eq!(results[1], text);
}

#[test]
fn a_bad_request_gets_an_error_that_names_the_cause() {
    let sidecar = Sidecar::start();
    let body = r#""body":{"messages":[]}"#;
    for (envelope, cause) in [
        ("{\"body\": ".to_owned(), "not JSON: expected a value at byte 9"),
        (r#"{"messages":[]}"#.to_owned(), r#"expected {"body""#),
        (r#"{"body":{"prompt":"hi"}}"#.to_owned(), "`messages` array"),
        (format!(r#"{{{body},"pipline":"off"}}"#), "unknown field \"pipline\""),
        (format!(r#"{{{body},"pipeline":["rkt"]}}"#), "`rkt` is not an engine (did you mean `rtk`?)"),
        (format!(r#"{{{body},"pipeline":"/etc/hosts"}}"#), "is not a pipeline"),
        (format!(r#"{{{body},"pipeline":7}}"#), "a list of engines"),
        (format!(r#"{{{body},"config":{{"zip":{{}}}}}}"#), "`zip` is not an engine"),
        (format!(r#"{{{body},"config":{{"rtk":{{"intensity":"max"}}}}}}"#), "`intensity`: unknown variant `max`"),
        (format!(r#"{{{body},"config":{{"headroom":{{"rows":1}}}}}}"#), "unknown field `rows`"),
    ] {
        let message = sidecar.post("/v1/compress", envelope).refusal(400);
        assert!(message.contains(cause), "{message}");
    }
    sidecar.get("/v1/compress").refusal(405);
    sidecar.get("/v2/compress").refusal(404);
}

#[test]
fn engines_and_pipelines_are_listed_and_priority_closes_with_ccr() {
    let sidecar = Sidecar::start();
    let engines = sidecar.get("/v1/engines").json();
    let priority =
        |id| &engines["engines"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap()["stackPriority"];
    assert_eq!(["rtk", "caveman", "headroom", "ccr"].map(priority), [10, 20, 15, 4]);
    assert_eq!(sidecar.get("/v1/pipelines").json()["pipelines"][1]["name"], "lossless");
    let reply = sidecar.compress(json!({ "text": "hello", "pipeline": "priority" }));
    let order: Vec<_> = reply["stats"]["engineBreakdown"].as_array().unwrap().iter().map(|it| &it["engine"]).collect();
    assert_eq!(order, ["rtk", "headroom", "caveman", "dedup", "ccr"]);
    assert_eq!(sidecar.get("/v1/stats").json()["requests"], 1);
}

#[test]
fn the_metrics_listener_serves_metrics_and_health_alone() {
    let sidecar = Home::new().serve(&["--metrics-listen", "127.0.0.1:0"]);
    let address = sidecar.logged("metrics on http://").replace("/metrics", "");
    let hash = hash_in(&sidecar.results(&Chat::new().call("list_users", json!({}), &rows(1_000)))[0]);
    let get = |route: &str| Connection::tcp(&address).unwrap().request("GET", route, &[], b"").unwrap();
    let metrics = get("/metrics");
    assert!(metrics.text().contains(r#"wring_requests_total{route="/v1/compress",status="200"} 1"#));
    assert!(metrics.text().lines().all(|line| line.is_empty() || line.starts_with('#') || line.starts_with("wring_")));
    assert!(
        sidecar.metric(r#"wring_stage_tokens_out_total{stage="headroom""#)
            < sidecar.metric(r#"wring_stage_tokens_in_total{stage="headroom""#)
    );
    assert_eq!([get("/healthz").status, get(&format!("/v1/ccr/{hash}")).status], [200, 404]);
}

#[test]
fn a_querys_rows_without_a_header_are_all_counted_and_an_outlier_stays() {
    let row =
        |n: usize| format!("T-{n:04}|{}|{}\n", ["north", "south"][n % 2], if n == 250 { 880 } else { 20 + n * 7 % 9 });
    let (sidecar, output) = (Sidecar::start(), (0..500).map(row).collect::<String>());
    let result = &sidecar.results(&Chat::new().shell("sqlite3 tanks.db 'select * from levels'", &output))[0];
    assert!(result.starts_with("T-0000|north|20\n") && result.contains("kept 201/500 rows"), "{result}");
    assert!(result.contains("T-0250|north|880"));
    assert_eq!(sidecar.get(&format!("/v1/ccr/{}?rows=1", hash_in(result))).text(), row(0));
}
