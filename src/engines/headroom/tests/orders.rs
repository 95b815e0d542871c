//! Headroom among the other stages of the default pipeline, in every order.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::*;
use crate::{Compressor, Options};

/// The default pipeline, and every order of its stages that work on JSON.
fn pipelines() -> Vec<Options> {
    let mut orders = vec![Vec::new()];
    for stage in ["rtk", "headroom", "dedup", "ccr"] {
        let insertions = |order: &Vec<&'static str>| {
            Vec::from_iter((0..=order.len()).map(|at| [&order[..at], &[stage], &order[at..]].concat()))
        };
        orders = orders.iter().flat_map(insertions).collect();
    }
    let options = |order| Options { pipeline: serde_json::from_value(json!(order)).unwrap(), ..Options::default() };
    orders.into_iter().map(options).chain([Options::default()]).collect()
}

async fn sent(compressor: &Compressor, options: &Options, text: &str) -> String {
    let function = json!({"name": "bash", "arguments": r#"{"command": "gh api report"}"#});
    let call = json!({"role": "assistant", "tool_calls": [{"id": "call_1", "type": "function", "function": function}]});
    let body = json!({"messages": [call, {"role": "tool", "tool_call_id": "call_1", "content": text}]});
    let reply: Value =
        serde_json::from_str(&compressor.compress(&body.to_string(), options).await.unwrap().body).unwrap();
    reply["messages"][1]["content"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn the_value_is_given_back_in_every_order() {
    let compressor = Compressor::in_memory(Default::default(), Default::default()).unwrap();
    let (mut runner, mut laid_out) = (TestRunner::deterministic(), 0);
    for options in pipelines() {
        for _ in 0..8 {
            let value = json!({"data": properties::value().new_tree(&mut runner).unwrap().current()});
            let shown = sent(&compressor, &options, &pretty(&value)).await;
            let layout = shown.strip_prefix(TITLE);
            laid_out += usize::from(layout.is_some());
            assert_eq!(layout.map_or_else(|| serde_json::from_str(&shown).unwrap(), decode::json), value, "{shown}");
        }
    }
    assert!(laid_out > 50, "only {laid_out} were laid out");
}

#[tokio::test]
async fn no_row_of_a_long_line_gets_another_rows_values_in_any_order() {
    let compressor = Compressor::in_memory(Default::default(), Default::default()).unwrap();
    // Nearly all of it is in strings, so that wherever it is cut, what is left is likely to parse.
    let text =
        array(260, |id| json!({"id": id, "note": format!("{id} {}", "a,b;".repeat(150)), "twin": id})).to_string();
    for options in pipelines() {
        let shown = sent(&compressor, &options, &text).await;
        assert!(shown.len() < text.len());
        let rows = shown.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_digit()));
        for row in rows.map(|row| Vec::from_iter(row.trim_end_matches(']').split([' ', ',']))) {
            assert_eq!(row.first(), row.last(), "{:?}", options.pipeline);
        }
    }
}
