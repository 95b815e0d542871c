//! What each opt-in setting would have saved one client, on top of the pipeline.

mod cache;
mod compaction;
mod waits;

use serde::Serialize;

use super::session::{Session, Step};
use crate::agents::Client;
use crate::view::{counted, number, to_millionths};

/// Where Claude Code compacts with a window of 200,000 tokens.
pub const DEFAULT_COMPACT_AT: u64 = 167_000;
/// The values of `--keep-warm` that are tried, each with its seconds.
const KEEP_WARM: [(&str, f64); 5] = [("10m", 600.0), ("30m", 1800.0), ("1h", 3600.0), ("2h", 7200.0), ("4h", 14_400.0)];

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lever {
    pub name: &'static str,
    /// `None` for request bodies, which may be any program's.
    pub client: Option<&'static str>,
    /// That client's dollars: its bill, what the lever saves beyond the pipeline, and what both save.
    #[serde(serialize_with = "to_millionths")]
    pub bill: f64,
    #[serde(serialize_with = "to_millionths")]
    pub saved: f64,
    #[serde(serialize_with = "to_millionths")]
    pub total_saved: f64,
    /// What it risks, or why it does nothing here.
    pub catch: String,
    pub command: String,
}

/// What the levers are set beside: a client's bill, and what the pipeline saves of it by one route.
#[derive(Clone, Copy)]
pub struct Baseline {
    pub client: Option<Client>,
    pub bill: f64,
    pub saved: f64,
}

impl Baseline {
    /// `value` is `None` for a switch.
    fn lever(self, name: &'static str, (key, value): (&str, Option<&str>), saved: f64, catch: &str) -> Lever {
        let client = self.client.map(Client::name);
        let command = match (client, value) {
            (Some(client), value) => format!("wring config set {client}.{key} {}", value.unwrap_or("true")),
            (None, Some(value)) => format!("wring wrap --{key} {value} PROGRAM"),
            (None, None) => format!("wring wrap --{key} PROGRAM"),
        };
        Lever { name, client, bill: self.bill, saved, total_saved: self.saved + saved, catch: catch.into(), command }
    }

    /// `saved` is beyond the pipeline's saving.
    pub fn long_haul(self, saved: f64) -> Lever {
        let catch = match saved.abs() < 1e-9 {
            true => "No result would have aged out. None can where Claude's thinking binds the history.",
            false => "Old results give way to one line each, so the agent may have to retrieve them.",
        };
        self.lever("long-haul", ("pipeline", Some("long-haul")), saved, catch)
    }
}

/// The sums over a client's sessions so far.
#[derive(Default)]
pub struct Levers {
    compact_at: u64,
    compaction: compaction::Outcome,
    logged_compactions: usize,
    has_usage: bool,
    waits: waits::Outcome,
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
        self.waits.add(steps);

        if steps.iter().all(|step| step.is_claude() && step.logged.tokens.input == step.logged.tokens.context()) {
            *self.breakpoints.get_or_insert_default() += cache::add_breakpoints(steps);
        } else if steps.iter().all(Step::can_be_kept_warm) {
            for (sum, (_, seconds)) in self.keep_warm.get_or_insert_default().iter_mut().zip(KEEP_WARM) {
                *sum += cache::keep_warm(steps, seconds);
            }
        }
    }

    /// The one lever that is the client's own, and so works with the hook too.
    pub fn compact_at(&self, baseline: Baseline) -> Option<Lever> {
        let catch = match self.compaction.count {
            0 => format!("No context would have reached {} tokens.", number(self.compact_at)),
            count => format!(
                "A summary loses detail: {} in place of {}. Summaries and re-reading are charged.",
                counted(count, "compaction"),
                number(self.logged_compactions)
            ),
        };
        let tokens = self.compact_at.to_string();
        self.has_usage
            .then(|| baseline.lever("compact-at", ("compact-at", Some(&tokens)), self.compaction.saved, &catch))
    }

    /// Those that the proxy applies.
    pub fn in_proxy(&self, baseline: Baseline) -> Vec<Lever> {
        if !self.has_usage {
            return Vec::new();
        }
        let long_waits = (baseline.client == Some(Client::Codex)).then(|| self.long_waits(baseline));
        [self.add_cache_control(baseline), self.keep_warm(baseline)].into_iter().chain(long_waits).collect()
    }

    fn add_cache_control(&self, baseline: Baseline) -> Lever {
        let catch = match self.breakpoints {
            Some(_) => "A request that no other follows within five minutes costs a quarter more.",
            None => "It is for Claude requests that use no cache, and these logs have none.",
        };
        baseline.lever("add-cache-control", ("add-cache-control", None), self.breakpoints.unwrap_or(0.0), catch)
    }

    fn keep_warm(&self, baseline: Baseline) -> Lever {
        let tried = self.keep_warm.unwrap_or_default().into_iter().zip(KEEP_WARM).filter(|(saved, _)| *saved != 0.0);
        let best = tried.rev().max_by(|a, b| a.0.total_cmp(&b.0));
        let catch = match best {
            Some(_) => "It spends money while you are away, and needs an API key, not a subscription.",
            None => "It is for the caches of Claude and of GPT since 5.6, and these logs have none.",
        };
        let (saved, (duration, _)) = best.unwrap_or((0.0, KEEP_WARM[0]));
        baseline.lever("keep-warm", ("keep-warm", Some(duration)), saved, catch)
    }

    fn long_waits(&self, baseline: Baseline) -> Lever {
        let catch = match self.waits {
            waits::Outcome { spared: 0, .. } => "No command was polled often enough in a row.".into(),
            waits::Outcome { spared, polls, .. } => format!(
                "It spares {} of {}. Polling a command that never ends takes up to two minutes a time.",
                number(spared),
                counted(polls, "poll")
            ),
        };
        baseline.lever("long-waits", ("long-waits", None), self.waits.saved, &catch)
    }
}
