//! Starting up, the stream, retrieval, MCP and the short commands.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::harness::{Connection, Home, hash_in};
use crate::inputs::Output;
use crate::measure::{compress, median, memory, post, sidecar, time};
use crate::sizes::one_result;

pub fn start() {
    let request = one_result(1, &Output::Tests.command(1), &Output::Tests.text(1, 10_000));
    let first_answer = |_| {
        let home = Home::new();
        let mut child = None;
        let time = time(|| {
            child = Some(home.command(&["serve", "--log", "off"]).spawn().unwrap());
            let mut attempts =
                std::iter::repeat_with(|| Connection::unix(&home.state_dir().join("wring.sock"))).take(5_000_000);
            compress(&mut attempts.find_map(Result::ok).unwrap(), &request)
        });
        child.into_iter().for_each(|mut child| _ = (child.kill(), child.wait()));
        time
    };
    println!("start to first answer, on a new store: {:.1} ms", median((0..21).map(first_answer)));
    let sidecar = sidecar(&[]);
    compress(&mut sidecar.connect(), &request);
    std::thread::sleep(std::time::Duration::from_secs(1));
    println!("idle memory after it: {} MiB", memory(&sidecar, "VmRSS"));
}

pub fn stream() {
    let sidecar = sidecar(&[]);
    for (bytes, count) in [(1_000, 3_000), (30_000, 300), (1_000_000, 12), (30_000_000, 1)] {
        let line = |n: usize| {
            let (output, seed) = (Output::COMMON[(n + 2) % Output::COMMON.len()], (bytes + n) as u64);
            one_result(seed, &output.command(seed), &output.text(seed, bytes)) + "\n"
        };
        let lines: String = (0..count).map(line).collect();
        let time =
            time(|| assert_eq!(post(&mut sidecar.connect(), "/v1/stream", &lines).text().lines().count(), count));
        println!(
            "{count:5} lines of {:6} KB: {:6.0} lines/s {:4.0} MB/s",
            bytes / 1_000,
            count as f64 / time * 1e3,
            (bytes * count) as f64 / time / 1e3
        );
    }
}

pub fn retrieve() {
    let sidecar = sidecar(&[]);
    let mut http = sidecar.connect();
    let mut mcp = sidecar.home.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (mcp.stdin.take().unwrap(), BufReader::new(mcp.stdout.take().unwrap()).lines());
    let mut call = |method: &str, params: serde_json::Value| {
        input
            .write_all(
                format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })).as_bytes(),
            )
            .unwrap();
        let reply = output.next().unwrap().unwrap();
        assert!(reply.contains(r#""result":"#) && !reply.contains(r#""isError":true"#), "{reply}");
    };
    let client = json!({ "name": "load", "version": "0" });
    call("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }));
    println!("{:>9}{:>12}{:>12}{:>16}{:>12}", "original", "GET whole", "GET grep", "MCP first page", "MCP grep");
    for bytes in [10_000, 30_000, 1_000_000, 30_000_000] {
        let hash = hash_in(
            post(&mut http, "/v1/compress", &one_result(1, &Output::Log.command(1), &Output::Log.text(1, bytes)))
                .text(),
        );
        let [whole, grep] = ["", "?grep=ERROR&head=20"].map(|query| {
            median((0..7).map(|_| {
                time(|| {
                    assert_eq!(http.request("GET", &format!("/v1/ccr/{hash}{query}"), &[], b"").unwrap().status, 200)
                })
            }))
        });
        let [page, found] =
            [json!({ "hash": hash }), json!({ "hash": hash, "grep": "ERROR", "head": 20 })].map(|arguments| {
                median(
                    (0..7)
                        .map(|_| time(|| call("tools/call", json!({ "name": "ccrRetrieve", "arguments": arguments })))),
                )
            });
        println!("{:6} KB{whole:9.2} ms{grep:9.2} ms{page:13.2} ms{found:9.2} ms", bytes / 1_000);
    }
    drop(input);
    mcp.wait().unwrap();
}

pub fn cli() {
    let home = Home::new();
    for (state, seeds) in [("down", 0..101), ("up", 200..301)] {
        let _sidecar = (state == "up").then(|| home.serve(&[]));
        let (mut compress, mut hook, mut retrieve) = (Vec::new(), Vec::new(), Vec::new());
        for seed in seeds {
            let (command, text) = (Output::Tests.command(seed), Output::Tests.text(seed, 10_000));
            let mut shortened = String::new();
            compress.push(time(|| shortened = home.stdout(&["compress", "--command", &command], &text)));
            retrieve.push(time(|| home.stdout(&["retrieve", &hash_in(&shortened)], "")));
            let response =
                json!({ "stdout": Output::Tests.text(seed + 1_000, 10_000), "stderr": "", "interrupted": false });
            let event = json!({
                "hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": { "command": command }, "tool_response": response,
            });
            hook.push(time(|| home.stdout(&["hook", "claude"], event.to_string())));
        }
        let [compress, hook, retrieve] = [compress, hook, retrieve].map(median);
        println!("10 KB, sidecar {state:4}: compress {compress:.2} ms, hook {hook:.2} ms, retrieve {retrieve:.2} ms");
    }
}
