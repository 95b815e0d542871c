//! Codex's rollout files.
//!
//! A `response_item` line adds to the history, `compacted` replaces it, and a `thread_rolled_back` event shortens it.
//! Other events repeat the same output for the screen. The first releases wrote bare items.

use std::sync::Arc;

use super::fields::{at, text, time};
use super::thread::{Charge, Thread};
use crate::bill::Usage;
use crate::json::{self, Value};
use crate::request;

/// Codex logs a tool's whole output, but sends only both ends of one that is a fifth over the model's limit, at four
/// bytes a token. Replaying the whole would claim a saving on text that was never sent.
const BYTES_PER_TOKEN: usize = 4;
const USUAL_LIMIT_BYTES: usize = 10_000 * BYTES_PER_TOKEN;

#[derive(Default)]
pub struct Rollout {
    /// The Responses API's items, as JSON.
    items: Vec<String>,
    /// How many of them a compaction left.
    carried: usize,
    /// Where each of the user's turns starts.
    user_turns: Vec<usize>,
    limit_bytes: Option<usize>,
    model: Arc<str>,
    /// Each with the index of its reply's first item.
    charges: Vec<(usize, Charge)>,
    /// When the last item that is not the model's was written, which is when the next request left.
    said_at: Option<f64>,
    /// The first item of a reply whose usage is still to come, and when its request left.
    uncharged: Option<(usize, Option<f64>)>,
    /// Usage that was logged before its reply, as Codex 0.39 does.
    early_usage: Option<Usage>,
    /// The running total, by which a repeated count is told from a new one.
    total_usage: String,
}

pub fn is_item(value: Value<'_>) -> bool {
    let kind = text(value, &["type"]);
    matches!(&*kind, "message" | "reasoning") || kind.ends_with("_call") || kind.ends_with("_call_output")
}

impl Rollout {
    /// Gives the thread that this line ends, if it ends one.
    pub fn add(&mut self, line: Value<'_>) -> Option<Thread> {
        let Some(payload) = line.get("payload") else {
            self.push(line, None);
            return None;
        };
        let number = |keys| at(payload, keys).and_then(|value| value.raw().parse::<usize>().ok());
        match &*text(line, &["type"]) {
            "response_item" => {
                let kind = text(payload, &["type"]);
                if kind == "reasoning" || kind.ends_with("_call") || text(payload, &["role"]) == "assistant" {
                    self.uncharged = self.uncharged.or(Some((self.items.len(), self.said_at.or(time(line)))));
                    if let Some(usage) = self.early_usage.take() {
                        self.charge_reply(usage);
                    }
                } else {
                    self.said_at = time(line);
                }
                let own = at(line, &["metadata", "fallback_token_limit_override"]);
                let own = own.and_then(|tokens| tokens.raw().parse::<usize>().ok());
                self.push(payload, own.map(|tokens| tokens.saturating_mul(BYTES_PER_TOKEN)));
            }
            "turn_context" => {
                self.model = text(payload, &["model"]).into();
                // A reply that the user interrupted never gets its usage.
                (self.uncharged, self.early_usage) = (None, None);
                let unit = if text(payload, &["truncation_policy", "mode"]) == "bytes" { 1 } else { BYTES_PER_TOKEN };
                self.limit_bytes = number(&["truncation_policy", "limit"]).map(|limit| limit.saturating_mul(unit));
            }
            "event_msg" if text(payload, &["type"]) == "token_count" => self.charge(payload.get("info")?),
            "compacted" => return self.compact(payload),
            "event_msg" if text(payload, &["type"]) == "thread_rolled_back" => {
                let first_undone = self.user_turns.len().saturating_sub(number(&["num_turns"])?);
                let (end, ended) = (*self.user_turns.get(first_undone)?, self.thread());
                self.user_turns.truncate(first_undone);
                self.items.truncate(end);
                self.charges.retain(|&(reply, _)| reply < end);
                self.uncharged = None;
                self.carried = self.carried.min(end);
                return ended;
            }
            _ => {}
        }
        None
    }

    fn charge(&mut self, info: Value<'_>) {
        let count = |key| at(info, &["last_token_usage", key]).and_then(|it| it.raw().parse().ok()).unwrap_or(0);
        let [prompt, read, written, output] =
            ["input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"].map(count);
        let total = info.get("total_token_usage").map_or("", Value::raw);
        if prompt == 0 || (total == self.total_usage && !total.is_empty()) {
            return;
        }
        self.total_usage = total.to_owned();
        let usage = Usage::within(prompt, read, written, output);
        self.charge_reply(usage);
        self.early_usage = self.uncharged.take().is_none().then_some(usage);
    }

    /// A count that follows the reply replaces one that came before it, which was then another request's.
    fn charge_reply(&mut self, usage: Usage) {
        if let Some((reply, time)) = self.uncharged {
            self.charges.pop_if(|(charged, _)| *charged == reply);
            self.charges.push((reply, Charge { model: self.model.clone(), time, usage }));
        }
    }

    fn compact(&mut self, payload: Value<'_>) -> Option<Thread> {
        let ended = self.thread();
        (self.charges, self.uncharged, self.early_usage) = (Vec::new(), None, None);
        let (before, user_turns) = (std::mem::take(&mut self.items), std::mem::take(&mut self.user_turns));
        payload.get("replacement_history").into_iter().flat_map(Value::elements).for_each(|item| self.push(item, None));
        // Older logs have the summary alone, which followed what the user had said.
        if self.items.is_empty() {
            self.items.extend(user_turns.into_iter().map(|turn| before[turn].clone()));
            self.items.push(format!(r#"{{"role":"user","content":{}}}"#, json::quote(&text(payload, &["message"]))));
        }
        self.carried = self.items.len();
        ended
    }

    /// `own_limit` is the most bytes of its output that were sent, where the line says so.
    fn push(&mut self, item: Value<'_>, own_limit: Option<usize>) {
        // The client speaks as the user too, in tags such as `<environment_context>`.
        let first_part = item.get("content").and_then(|content| content.elements().next());
        if text(item, &["role"]) == "user" && !first_part.is_some_and(|part| text(part, &["text"]).starts_with('<')) {
            self.user_turns.push(self.items.len());
        }
        let limit = self.limit_bytes.unwrap_or(USUAL_LIMIT_BYTES);
        let limit = own_limit.unwrap_or(limit.saturating_add(limit / 5));
        let output = item.get("output").into_iter();
        let parts = output.clone().flat_map(Value::elements).filter_map(|part| part.get("text"));
        let cut = |part: Value<'_>| Some((part.span(), truncated(&part.as_str()?, limit)?));
        let cuts: Vec<_> = output.chain(parts).filter_map(cut).collect();
        self.items.push(request::splice(
            String::new(),
            item,
            cuts.iter().map(|(span, cut)| (span.clone(), cut.as_str())).collect(),
        ));
    }

    /// The history as it stands.
    pub fn thread(&self) -> Option<Thread> {
        (self.items.len() > self.carried).then(|| Thread {
            follows_compaction: self.carried > 0,
            ..Thread::new("input", &self.items, self.carried, self.charges.clone())
        })
    }
}

/// The JSON string of an output's two ends, if it is over the limit.
fn truncated(output: &str, limit: usize) -> Option<String> {
    let tokens = output.len().checked_sub(limit).filter(|over| *over > 0)?.div_ceil(BYTES_PER_TOKEN);
    let head = &output[..output.floor_char_boundary(limit / 2)];
    let tail = &output[output.ceil_char_boundary(output.len() - limit / 2)..];
    Some(json::quote(&format!("{head}…{tokens} tokens truncated…{tail}")))
}
