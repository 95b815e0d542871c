//! A whole turn, through the graph and the store: nothing panics, no result grows, and each marker retrieves.
//!
//! The input is shell calls with form feeds between them, each a command on one line and then its output. The fuzzer
//! stops at any panic, also at one that the graph would catch.

#![no_main]

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use tokenwring::ccr::store::Sqlite;
use tokenwring::ccr::{Hash, Query};
use tokenwring::engines::Registry;
use tokenwring::graph::{Pipelines, Source};
use tokenwring::{Compressor, Options, tokens};
use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Builder::new_current_thread().build().unwrap());
static COMPRESSOR: LazyLock<Compressor> = LazyLock::new(|| {
    let pipelines = Pipelines::new(Source::default(), Registry::default()).unwrap();
    Compressor::new(pipelines, Box::new(Sqlite::in_memory().unwrap().with_cap(256 << 20)))
});
static RUNS: AtomicUsize = AtomicUsize::new(0);

fn request(text: &str) -> Value {
    let turns = text.split('\x0c').take(8).enumerate().flat_map(|(id, call)| {
        let (command, output) = call.split_once('\n').unwrap_or((call, ""));
        let function = json!({ "name": "bash", "arguments": json!({ "command": command }).to_string() });
        [
            json!({ "role": "assistant", "tool_calls": [{ "id": id.to_string(), "function": function }] }),
            json!({ "role": "tool", "tool_call_id": id.to_string(), "content": output }),
        ]
    });
    json!({ "messages": Vec::from_iter(turns) })
}

fn results(request: &Value) -> impl Iterator<Item = &str> {
    request["messages"].as_array().unwrap().iter().filter_map(|message| message["content"].as_str())
}

async fn check(request: &Value, config: Value) {
    // With a principal of its own, no input is answered from the record of an earlier one.
    let principal = RUNS.fetch_add(1, Ordering::Relaxed).to_string().parse().unwrap();
    let options = Options { principal, config: serde_json::from_value(config).unwrap(), ..Options::default() };
    let sent = serde_json::from_str(&COMPRESSOR.compress(&request.to_string(), &options).await.unwrap().body).unwrap();
    for (before, after) in results(request).zip(results(&sent)) {
        assert!(tokens::count(after) <= tokens::count(before), "it grew:\n{after}");
        for hash in Hash::found_in(after).filter(|hash| !before.to_lowercase().contains(&hash.to_string())) {
            COMPRESSOR.retrieve(&options.principal, hash, &Query::default()).await.unwrap();
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let strongest = json!({ "rtk": { "intensity": "aggressive" }, "caveman": { "level": "ultra" }, "headroom": { "sampleRows": 2 } });
    RUNTIME.block_on(check(&request(text), if text.len().is_multiple_of(2) { json!({}) } else { strongest }));
});
