//! A session as it would have gone, had the client compacted at another size.
//!
//! Each request adds what it really added, and misses the cache as it really did. The figures for what a compaction
//! costs are in the middle or at the dear end of those seen in public logs of Claude Code and Codex.

use crate::bill::{RETRIEVAL_OUTPUT_TOKENS, Tokens};
use crate::replay::session::Step;

/// The output that writes the summary.
const SUMMARY_TOKENS: f64 = 6_000.0;
/// What the context restarts with, above the preamble.
const RESTART_TOKENS: f64 = 15_000.0;
/// What the agent then reads again, and in how many requests.
const REREAD_TOKENS: f64 = 12_000.0;
const REREAD_REQUESTS: f64 = 4.0;
/// A first request that is larger than this resumes a history, and is not all preamble.
const MAX_PREAMBLE_TOKENS: f64 = 50_000.0;

#[derive(Default)]
pub struct Outcome {
    pub saved: f64,
    /// All the compactions that there would have been.
    pub count: usize,
}

pub fn simulate(steps: &[Step], threshold: f64) -> Outcome {
    let preamble = steps.first().map_or(0.0, |first| first.shortened.tokens.context().min(MAX_PREAMBLE_TOKENS));
    let restart = preamble + RESTART_TOKENS + REREAD_TOKENS;
    let mut outcome = Outcome::default();
    // How much smaller the context is than the log's, and its size in the request before.
    let (mut dropped, mut previous) = (0.0, 0.0);
    // What the pipeline has removed from the context. Codex counts that too, and Claude Code does not.
    let mut removed = 0.0;
    for step in steps {
        let sent = step.shortened.tokens;
        let (uncached, rewritten) = (step.logged.tokens.one_uncached(), step.shortened.rewritten());
        let mut tokens = sent;
        if step.follows_compaction && dropped != 0.0 {
            // Having compacted earlier, the client would not have compacted here, so its context goes on growing.
            dropped = sent.context() - previous;
            tokens = Tokens::CACHE_READ * previous + Tokens::OUTPUT * sent.output;
        } else if dropped != 0.0 {
            dropped = dropped.min(sent.context() - preamble.min(sent.context()));
            let missed = (rewritten / step.shortened.previous_context.max(1.0)).min(1.0);
            tokens = sent - (uncached * missed + Tokens::CACHE_READ * (1.0 - missed)) * dropped;
        } else {
            outcome.count += usize::from(step.follows_compaction);
        }
        let removed_here = step.logged.tokens.context() - sent.context();
        let removed_before = step.logged.previous_context - step.shortened.previous_context;
        removed = if dropped == 0.0 { removed_here } else { (removed + removed_here - removed_before).max(0.0) };
        previous = tokens.context();
        let price = if dropped == 0.0 { step.price() } else { step.tariff.price(previous) };
        outcome.saved += step.price().of(sent) - price.of(tokens);

        let counted = if step.is_claude() { previous } else { previous + removed };
        if counted >= threshold && previous > restart {
            // This request writes the summary. Then come the re-reading, and this request again on the new context.
            let written = uncached * (RESTART_TOKENS + REREAD_TOKENS);
            let read = Tokens::CACHE_READ * (restart * (REREAD_REQUESTS + 1.0));
            let output = Tokens::OUTPUT * (SUMMARY_TOKENS + REREAD_REQUESTS * RETRIEVAL_OUTPUT_TOKENS);
            outcome.saved -= price.of(written + read + output);
            outcome.count += 1;
            (dropped, previous, removed) = (sent.context() - restart, restart, 0.0);
        }
    }
    outcome
}
