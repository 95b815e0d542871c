//! What each opt-in setting would have saved, on top of the pipeline.

mod cache;
mod compaction;

use serde::Serialize;

use super::report::Outcome;
use super::session::{Session, Step};
use crate::view::{counted, number, to_millionths};

/// Where Claude Code compacts with a window of 200,000 tokens.
pub const DEFAULT_COMPACT_AT: u64 = 167_000;
/// The values of `--keep-warm` that are tried, each with its seconds.
const KEEP_WARM: [(&str, f64); 5] = [("10m", 600.0), ("30m", 1800.0), ("1h", 3600.0), ("2h", 7200.0), ("4h", 14_400.0)];

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lever {
    pub name: &'static str,
    /// Dollars beyond what the pipeline saves, and then with those.
    #[serde(serialize_with = "to_millionths")]
    pub saved: f64,
    #[serde(serialize_with = "to_millionths")]
    pub total_saved: f64,
    /// What it risks, or why it does nothing here.
    pub catch: String,
    pub command: String,
}

/// The sums over the sessions so far.
#[derive(Default)]
pub struct Levers {
    compact_at: u64,
    compaction: compaction::Outcome,
    logged_compactions: usize,
    has_usage: bool,
    /// `None` until a session is met that the lever applies to.
    breakpoints: Option<f64>,
    keep_warm: Option<[f64; KEEP_WARM.len()]>,
}

impl Levers {
    pub fn new(compact_at: u64) -> Self {
        Self { compact_at, ..Self::default() }
    }

    pub fn add(&mut self, session: &Session) {
        let steps = &session.steps[..];
        if steps.iter().all(|step| step.model.is_none()) {
            return;
        }
        self.has_usage = true;
        let compaction = compaction::simulate(steps, self.compact_at as f64);
        self.compaction.saved += compaction.saved;
        self.compaction.count += compaction.count;
        self.logged_compactions += steps.iter().filter(|step| step.follows_compaction).count();

        if steps.iter().all(|step| step.is_claude() && step.logged.tokens.input == step.logged.tokens.context()) {
            *self.breakpoints.get_or_insert_default() += cache::add_breakpoints(steps);
        } else if steps.iter().all(Step::can_be_kept_warm) {
            for (sum, (_, seconds)) in self.keep_warm.get_or_insert_default().iter_mut().zip(KEEP_WARM) {
                *sum += cache::keep_warm(steps, seconds);
            }
        }
    }

    /// Best first. `long_haul` is `None` where that is the pipeline already, and `sample` tells which client is in use.
    pub fn finish(&self, pipeline: &Outcome, long_haul: Option<&Outcome>, sample: &Session) -> Vec<Lever> {
        let client = match sample.steps.first() {
            Some(step) if step.is_claude() => "claude",
            Some(step) if step.model.is_some() => "codex",
            _ => "PROGRAM",
        };
        let lever = |name, saved: f64, flag: &str, client: &str, catch: &str| Lever {
            name,
            saved,
            total_saved: pipeline.total.bill_saved + saved,
            catch: catch.to_owned(),
            command: format!("wring wrap {flag} {client}"),
        };
        let mut levers = Vec::new();
        if let Some(outcome) = long_haul {
            let catch = match outcome.rewrites {
                0 => "No result would have aged out. None can where Claude's thinking binds the history.",
                _ => "Old results give way to one line each, so the agent may have to retrieve them.",
            };
            let saved = outcome.total.bill_saved - pipeline.total.bill_saved;
            levers.push(lever("long-haul", saved, "--pipeline long-haul", client, catch));
        }
        if self.has_usage {
            let catch = match self.compaction.count {
                0 => format!("No context would have reached {} tokens.", number(self.compact_at)),
                count => format!(
                    "A summary loses detail: {} in place of {}. Summaries and re-reading are charged.",
                    counted(count, "compaction"),
                    number(self.logged_compactions)
                ),
            };
            let flag = format!("--compact-at {}", self.compact_at);
            levers.push(lever("compact-at", self.compaction.saved, &flag, client, &catch));

            let catch = match self.breakpoints {
                Some(_) => "A request that no other follows within five minutes costs a quarter more.",
                None => "It is for Claude requests that use no cache, and these logs have none.",
            };
            let saved = self.breakpoints.unwrap_or(0.0);
            levers.push(lever("add-cache-control", saved, "--add-cache-control", "PROGRAM", catch));

            let tried =
                self.keep_warm.unwrap_or_default().into_iter().zip(KEEP_WARM).filter(|(saved, _)| *saved != 0.0);
            let (saved, duration, catch) = match tried.rev().max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((saved, (duration, _))) => {
                    (saved, duration, "It spends money while you are away, and needs an API key, not a subscription.")
                }
                None => (
                    0.0,
                    KEEP_WARM[0].0,
                    "It is for the caches of Claude and of GPT since 5.6, and these logs have none.",
                ),
            };
            levers.push(lever("keep-warm", saved, &format!("--keep-warm {duration}"), client, catch));
        }
        levers.sort_by(|a, b| b.saved.total_cmp(&a.saved));
        levers
    }
}
