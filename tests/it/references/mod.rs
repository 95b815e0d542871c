//! Every reference can be followed, whatever the client does to its history.

mod agent;
mod layouts;
mod reader;

use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};
use tokenwring::graph::Selection;
use tokenwring::{Caller, Compressor, Options};

use self::agent::Agent;
use self::reader::{Reader, Seen};

/// References alone, the default pipeline (the empty list), and its stages in other orders.
const PIPELINES: [&[&str]; 5] = [
    &["dedup"],
    &[],
    &["headroom", "caveman", "rtk", "dedup"],
    &["dedup", "headroom", "rtk", "ccr"],
    &["ccr", "rtk", "dedup", "headroom"],
];
/// Thirty seeds cover each kind of client with each pipeline.
const SEEDS: u8 = 30;
const TURNS: usize = 36;
const CLEARED: &str = "[old result cleared]\n";

/// A client of OpenAI's Responses API.
struct Client {
    items: Vec<Value>,
    /// Its ids restart at `call_0` on each turn.
    reuses_ids: bool,
    /// It keeps the results as they were shortened.
    keeps_shortened: bool,
    has_inserted_compaction: bool,
}

impl Client {
    /// Now and then compacts, trims or clears. Says whether earlier results may change because of it.
    fn edit_history(&mut self, agent: &mut Agent) -> bool {
        let calls: Vec<_> = (0..self.items.len()).filter(|&at| self.items[at]["type"] == "function_call").collect();
        if calls.len() < 4 {
            return false;
        }
        let (choice, call) = (agent.below(40), calls[agent.below(calls.len())]);
        match choice {
            0 => self.items.push(json!({ "type": "compaction" })),
            1 => self.items.insert(call, json!({ "type": "compaction" })),
            2..5 => (self.items[call + 1]["output"], self.items[call + 1]["truth"]) = (CLEARED.into(), CLEARED.into()),
            5 | 6 => _ = self.items.drain(calls[0]..calls[0] + 2),
            7 => _ = self.items.drain(call..call + 2),
            _ => {}
        }
        // A compaction at the end changes nothing, unless it drops results that were written out after an inserted one.
        self.has_inserted_compaction |= choice == 1;
        (1..8).contains(&choice) || choice == 0 && self.has_inserted_compaction
    }
}

/// What the model sees of a request, and what each result truly was. The provider drops all before a compaction.
fn visible(items: &[Value]) -> (Vec<Seen>, Vec<&str>) {
    let kept = &items[items.iter().rposition(|item| item["type"] == "compaction").map_or(1, |at| at + 1)..];
    let seen = |pair: &[Value]| Seen {
        tool: pair[0]["name"].as_str().unwrap().to_owned(),
        arguments: serde_json::from_str(pair[0]["arguments"].as_str().unwrap()).unwrap(),
        result: pair[1]["output"].as_str().unwrap().to_owned(),
    };
    kept.chunks(2).map(|pair| (seen(pair), pair[1]["truth"].as_str().unwrap())).unzip()
}

/// Plays one conversation, and gives how many of its results had references when they were first sent.
async fn play(compressor: &Compressor, reader: &Reader, seed: u8) -> usize {
    let mut agent = Agent::new(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let opening = json!({ "role": "user", "content": format!("Task {seed}.") });
    let mut client = Client {
        items: vec![opening],
        reuses_ids: seed % 2 == 1,
        keeps_shortened: seed.is_multiple_of(3),
        has_inserted_compaction: false,
    };
    let engines = PIPELINES[usize::from(seed) % PIPELINES.len()];
    let options = Options {
        pipeline: (!engines.is_empty()).then(|| serde_json::from_value::<Selection>(json!(engines)).unwrap()),
        caller: if seed % 3 == 1 { Caller::Proxy } else { Caller::Api },
        ..Options::default()
    };
    let (mut sent, mut with_references) = (Vec::<Value>::new(), 0);
    for turn in 0..TURNS {
        let is_edited = client.edit_history(&mut agent);
        let step = agent.step();
        let id = if client.reuses_ids { "call_0".to_owned() } else { format!("call_{seed:03}x{turn:012}") };
        let arguments = step.arguments.to_string();
        client.items.push(json!({ "type": "function_call", "call_id": id, "name": step.tool, "arguments": arguments }));
        client.items.push(
            json!({ "type": "function_call_output", "call_id": id, "output": step.output, "truth": step.output }),
        );

        let body = json!({ "tools": [{ "name": "ccrRetrieve" }], "input": client.items }).to_string();
        let mut reply: Value = serde_json::from_str(&compressor.compress(&body, &options).await.unwrap().body).unwrap();
        let before = std::mem::replace(&mut sent, serde_json::from_value(reply["input"].take()).unwrap());
        assert!(is_edited || sent.starts_with(&before), "seed {seed}, turn {turn}: the history changed");

        let (seen, truths) = visible(&sent);
        for end in if is_edited { 1 } else { seen.len() }..=seen.len() {
            let shown = &seen[end - 1].result;
            let (text, targets) =
                reader.expand(&seen[..end]).unwrap_or_else(|doubt| panic!("seed {seed}, turn {turn}: {doubt}"));
            let command = seen[end - 1].arguments["command"].as_str().filter(|_| shown != CLEARED).unwrap_or_default();
            let [text, truth] = [&text, truths[end - 1]].map(|text| layouts::undo(command, text));
            assert_eq!(text, truth, "seed {seed}, turn {turn}:\n{shown}");
            assert!(!layouts::has_a_bare_row(shown), "seed {seed}, turn {turn}:\n{shown}");
            assert!(seen[end - 1].tool != "Read" || targets <= 3, "{shown}");
            with_references += usize::from(end == seen.len() && targets > 0);
        }
        if client.keeps_shortened {
            client.items.clone_from(&sent);
        }
    }
    with_references
}

#[tokio::test]
async fn a_reader_that_never_guesses_rebuilds_every_result() {
    let (compressor, reader) = (Compressor::in_memory(Default::default(), Default::default()).unwrap(), Reader::new());
    let mut with_references = 0;
    for seed in 0..SEEDS {
        with_references += play(&compressor, &reader, seed).await;
    }
    assert!(with_references * 3 > usize::from(SEEDS) * TURNS, "only {with_references} results had references");
}
