//! A thread that is ready to be replayed.

use std::time::Duration;

use super::log::Charge;
use super::pricing::Pricing;
use super::turns::Turn;
use crate::block::Role;
use crate::json::Value;
use crate::request::{Part, Request};
use crate::tokens;

/// A thread, as every trial gets it.
pub struct Conversation<'a> {
    pub file: &'a str,
    pub body: Value<'a>,
    pub turns: &'a [Turn],
    /// Each with how many times the model had spoken before it.
    pub charges: &'a [(usize, &'a Charge)],
    pub pricing: &'a Pricing,
    pub user_results: bool,
}

impl Conversation<'_> {
    /// The time between a turn's request and the one before it. 0 where the log does not say.
    pub fn idle_before(&self, turn: &Turn) -> Duration {
        let at = self.charges.partition_point(|&(spoken, _)| spoken < turn.spoken);
        let time = |at: usize| self.charges.get(at)?.1.time;
        let seconds = time(at).zip(at.checked_sub(1).and_then(time)).map_or(0.0, |(now, then)| now - then);
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }

    /// The tokens of each request besides its items, where there is no usage to tell.
    pub fn preamble_tokens(&self, request: &Request<'_>) -> usize {
        let system = request.items.iter().map_while(|item| match item.part {
            Part::Text { role: Role::System, text } => text.as_str().map(|text| tokens::count(&text)),
            _ => None,
        });
        let tools = self.body.get("tools").map_or(0, |tools| tokens::count(tools.raw()));
        self.pricing.preamble_tokens.saturating_sub(system.sum()).max(tools)
    }
}
