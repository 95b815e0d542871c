//! A conversation's priced requests, across its compactions.

use std::sync::Arc;

use crate::bill::{Gaps, Price, Tariff, Tokens};
use crate::request::polls::Poll;

#[derive(Debug, Default)]
pub struct Session {
    pub file: String,
    pub steps: Vec<Step>,
}

/// One priced request.
#[derive(Debug, Clone)]
pub struct Step {
    /// `None` when the request came with no usage, and is estimated.
    pub model: Option<Arc<str>>,
    pub tariff: Tariff,
    /// As it was billed, and as it would have been with the pipeline.
    pub logged: Billed,
    pub shortened: Billed,
    /// The dollars that retrievals would have cost.
    pub retrievals: f64,
    /// The dollars for its advisor and its web searches, and what it used that has no price.
    pub extras: f64,
    pub gaps: Gaps,
    /// Since the request before it.
    pub idle_seconds: f64,
    pub has_hour_cache: bool,
    pub follows_compaction: bool,
    /// How many times the model had spoken before it.
    pub spoken: usize,
    /// Its reply's only call, if that is a poll.
    pub poll: Option<Poll>,
}

#[derive(Debug, Clone, Copy)]
pub struct Billed {
    pub tokens: Tokens,
    /// The context of the request before it in its thread, or 0.
    pub previous_context: f64,
}

impl Billed {
    /// The tokens that the request before had sent too, and that were not read from the cache.
    pub fn rewritten(&self) -> f64 {
        (self.previous_context.min(self.tokens.context()) - self.tokens.cache_read).max(0.0)
    }
}

impl Step {
    pub fn price(&self) -> Price {
        self.tariff.price(self.logged.tokens.context())
    }

    pub fn bill(&self) -> f64 {
        self.price().of(self.logged.tokens) + self.extras
    }

    pub fn saved(&self) -> f64 {
        self.price().of(self.logged.tokens - self.shortened.tokens) - self.retrievals
    }

    /// The least time for which a provider keeps its cache.
    pub fn cache_seconds(&self) -> f64 {
        match self.has_hour_cache {
            true => 3600.0,
            false if self.can_be_kept_warm() && !self.is_claude() => 1800.0,
            false => 300.0,
        }
    }

    /// The models that charge for writing the cache also promise it a lifetime: Claude, and GPT since 5.6.
    pub fn can_be_kept_warm(&self) -> bool {
        let is_gpt = self.model.as_ref().is_some_and(|model| model.contains("gpt"));
        self.is_claude() || (is_gpt && self.tariff.usual.cache_write > self.tariff.usual.input)
    }

    pub fn follows_expiry(&self) -> bool {
        self.idle_seconds > self.cache_seconds()
    }

    /// Most of its history was not read from the cache.
    pub fn is_cold(&self) -> bool {
        self.logged.rewritten() > self.logged.previous_context / 2.0
    }

    pub fn is_claude(&self) -> bool {
        self.model.as_ref().is_some_and(|model| model.contains("claude"))
    }
}

impl Session {
    pub fn bill(&self) -> f64 {
        self.steps.iter().map(Step::bill).sum()
    }

    /// The same with no pipeline.
    pub fn as_logged(&self) -> Self {
        let steps = self.steps.iter().map(|step| Step { shortened: step.logged, retrievals: 0.0, ..step.clone() });
        Self { file: self.file.clone(), steps: steps.collect() }
    }

    pub fn saved(&self) -> f64 {
        self.steps.iter().map(Step::saved).sum()
    }
}
