//! A provider that keeps a prefix cache with expiry, and bills by it. Its clock moves only when a test says so.
//!
//! Under `/messages` it caches as Anthropic does, at breakpoints. Any other route caches the whole request, as OpenAI does.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use super::Upstream;

/// How many blocks before a breakpoint Anthropic looks for an entry.
const LOOKBACK: usize = 20;
const OUTPUT_TOKENS: usize = 100;

pub struct Provider {
    pub upstream: Upstream,
    state: Arc<Mutex<State>>,
}

/// The tokens of one request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Billed {
    pub input: usize,
    pub cache_read: usize,
    pub cache_write: usize,
    pub output: usize,
}

#[derive(Default)]
struct State {
    now: u64,
    pace: u64,
    /// When each cached prefix expires.
    entries: HashMap<String, u64>,
    billed: Vec<Billed>,
}

impl Provider {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let upstream = Upstream::answering(move |seen| {
            shared.lock().unwrap().answer(seen.line.contains("/messages"), seen.message.json())
        });
        Self { upstream, state }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Lets time pass. An entry lasts 300 seconds, or 1,800 on OpenAI's routes.
    pub fn wait(&self, seconds: u64) {
        self.state().now += seconds;
    }

    /// Lets this much time pass before each request from now on.
    pub fn pace(&self, seconds: u64) {
        self.state().pace = seconds;
    }

    pub fn billed(&self) -> Vec<Billed> {
        self.state().billed.clone()
    }

    /// The whole bill, in units of one uncached input token.
    pub fn bill(&self) -> f64 {
        let cost =
            |it: &Billed| (it.input + 5 * it.output) as f64 + 0.1 * it.cache_read as f64 + 1.25 * it.cache_write as f64;
        self.billed().iter().map(cost).sum()
    }
}

impl State {
    fn answer(&mut self, is_anthropic: bool, body: Value) -> (u16, Value) {
        self.now += self.pace;
        let mut blocks = blocks(&body);
        if let Some((_, is_breakpoint)) = blocks.last_mut() {
            *is_breakpoint |= !is_anthropic || body["cache_control"].is_object();
        }
        let breakpoints: Vec<_> = (1..=blocks.len()).filter(|end| blocks[end - 1].1).collect();
        let wants_nothing = body["max_tokens"] == 0 || body["prompt_cache_options"]["prewarm"] == true;
        if breakpoints.len() > 4 || wants_nothing && (body["stream"] == true || body["thinking"]["type"] == "enabled") {
            return (400, json!({ "error": { "type": "invalid_request_error" } }));
        }

        let text = |end: usize| blocks[..end].iter().map(|(text, _)| text.as_str()).collect::<String>();
        let key = |end| format!("{} {} {}", body["model"], body["thinking"], text(end));
        let tokens = |end| tokenwring::tokens::count(&text(end));
        let is_near = |end: usize| !is_anthropic || breakpoints.iter().any(|at| (end..end + LOOKBACK).contains(at));
        let is_live = |end| self.entries.get(&key(end)).is_some_and(|expiry| *expiry > self.now);
        let read = (1..=blocks.len()).rev().find(|&end| is_near(end) && is_live(end)).unwrap_or(0);
        for &end in breakpoints.iter().chain([&read]) {
            self.entries.insert(key(end), self.now + if is_anthropic { 300 } else { 1_800 });
        }

        let (all, cached, cache_read) =
            (tokens(blocks.len()), tokens(breakpoints.last().copied().unwrap_or(0)), tokens(read));
        let (input, cache_write, output) =
            (all - cached, cached - cache_read, if wants_nothing { 0 } else { OUTPUT_TOKENS });
        self.billed.push(Billed { input, cache_read, cache_write, output });
        let usage = if is_anthropic {
            json!({ "input_tokens": input, "output_tokens": output,
                "cache_read_input_tokens": cache_read, "cache_creation_input_tokens": cache_write })
        } else {
            json!({ "input_tokens": all, "output_tokens": output,
                "input_tokens_details": { "cached_tokens": cache_read, "cache_write_tokens": cache_write } })
        };
        (200, json!({ "model": body["model"], "usage": usage }))
    }
}

/// A prompt's blocks in order, each without its breakpoint, and whether it had one.
fn blocks(body: &Value) -> Vec<(String, bool)> {
    let each = |value: &Value| match value {
        Value::Array(blocks) => blocks.clone(),
        Value::String(text) => vec![json!({ "type": "text", "text": text })],
        _ => Vec::new(),
    };
    let messages =
        each(&body["messages"]).into_iter().flat_map(|it| [each(&it["content"]), each(&it["tool_calls"])].concat());
    let all = ["tools", "system", "instructions", "input"].into_iter().flat_map(|key| each(&body[key])).chain(messages);
    all.map(|mut block| {
        let control = block.as_object_mut().and_then(|block| block.shift_remove("cache_control"));
        (format!("{block}\n"), control.is_some_and(|control| control.is_object()))
    })
    .collect()
}
