//! The sums that the ledger keeps for each day and principal. They add up in any order.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::names::{OTHER, name};
use super::{Amounts, Arm, Calls, ToolResult};
use crate::bill::{Basis, Gaps, Price, Prices, Quote, SEARCH_DOLLARS, Service, Tokens};
use crate::record::Saving;

const MAX_FILTERS: usize = 2;

/// What the requests of a [`Spend`] have in common.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Account {
    /// `None` for requests that did not go through the proxy.
    pub provider: Option<String>,
    /// `None` where there was nothing to pay: a lone text, or a request that failed.
    pub model: Option<String>,
    /// The provider's usage was not seen.
    pub is_estimate: bool,
    /// The model has a price. If not, its dollars are at a typical one, and are good only for shares.
    pub is_priced: bool,
    /// They paid the model's long-context rates.
    pub is_long: bool,
    // An account's JSON is a key in the database, so those from here on are written only where they are set.
    #[serde(skip_serializing_if = "Service::is_standard")]
    pub service: Service,
    #[serde(skip_serializing_if = "Gaps::is_empty")]
    pub gaps: Gaps,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arm: Option<Arm>,
    /// They went through one of the replicas that share a store, each of which has its own ledger.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_replica: bool,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spend {
    pub requests: usize,
    /// Over whole requests, so a result counts each time that it is resent.
    pub tokens: usize,
    pub tokens_saved: usize,
    /// Requests that we could not read, and requests to Anthropic that asked for no caching.
    pub unread: usize,
    pub without_breakpoints: usize,
    pub failed_retrievals: usize,
    /// Requests to other models in which this one was the advisor.
    pub consultations: usize,
    pub searches: u64,
    pub calls: Calls,
    pub billed: Amounts<Tokens>,
    /// At the prices of the time.
    pub dollars: Amounts<f64>,
}

/// Tool results, each counted once, when it was new.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Results {
    pub count: usize,
    /// As they came.
    pub tokens: usize,
    pub saved: usize,
    /// The originals that their markers name, and how many of those were asked for.
    pub cuts: usize,
    pub cuts_retrieved: usize,
    pub retrievals: usize,
    pub retrieved_tokens: usize,
}

/// What [`Results`] are summed by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    Tool,
    Engine,
    Filter,
}

/// Who shortened a result, and so is charged when it is retrieved.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Cause {
    pub tool: String,
    /// The one that took most.
    pub engine: String,
    pub filters: Vec<String>,
}

impl Account {
    pub fn model_name(&self) -> &str {
        self.model.as_deref().unwrap_or("(none)")
    }

    /// Takes its model's price from `quote`, and gives what a token costs.
    pub(super) fn price_by(&mut self, quote: &Quote) -> Price {
        (self.is_priced, self.gaps) = (quote.basis != Basis::Unknown, quote.gaps(self.service, self.gaps));
        quote.tariff_for(self.service).tier(self.is_long)
    }

    pub(super) fn without_model(&self) -> Self {
        Self { model: self.model.as_ref().map(|_| OTHER.into()), ..self.clone() }
    }
}

impl Spend {
    pub(super) fn price_at(&mut self, price: &Price) {
        self.dollars = self.billed.at(price);
        self.dollars.paid += SEARCH_DOLLARS * self.searches as f64;
    }

    /// Prices it afresh if the user's file has its model, or if that had no price and a later release's table has one.
    pub(super) fn reprice(&mut self, account: &mut Account, prices: &Prices) {
        let Some(quote) = account.model.as_ref().map(|model| prices.quote(model)) else { return };
        if quote.basis == Basis::File || (!account.is_priced && quote.basis != Basis::Unknown) {
            self.price_at(&account.price_by(&quote));
        }
    }
}

impl Group {
    pub const ALL: [Self; 3] = [Self::Tool, Self::Engine, Self::Filter];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Engine => "engine",
            Self::Filter => "filter",
        }
    }
}

impl Cause {
    pub fn unknown() -> Self {
        Self { tool: OTHER.into(), engine: OTHER.into(), filters: Vec::new() }
    }

    pub fn names(&self) -> impl Iterator<Item = (Group, &str)> {
        let filters = self.filters.iter().map(|filter| (Group::Filter, filter.as_str()));
        [(Group::Tool, self.tool.as_str()), (Group::Engine, self.engine.as_str())].into_iter().chain(filters)
    }
}

impl ToolResult {
    pub(super) fn cause(&self) -> Option<Cause> {
        let filters = self.savings.iter().flat_map(filters).map(Into::into).collect();
        Some(Cause { tool: self.tool.clone(), engine: name(&self.largest_saving()?.engine).into(), filters })
    }

    /// What it adds to the sums of its tool, its engines and its filters.
    pub(super) fn counts(&self) -> Vec<(Group, &str, Results)> {
        let results = |saved, cuts| Results { count: 1, tokens: self.tokens, saved, cuts, ..Results::default() };
        let cuts = self.originals.len();
        let mut counts = vec![(Group::Tool, self.tool.as_str(), results(self.tokens_saved(), cuts))];
        for saving in &self.savings {
            let is_largest = self.largest_saving().is_some_and(|largest| std::ptr::eq(saving, largest));
            counts.push((
                Group::Engine,
                name(&saving.engine),
                results(saving.tokens, if is_largest { cuts } else { 0 }),
            ));
            counts.extend(filters(saving).map(|filter| (Group::Filter, filter, results(saving.tokens, cuts))));
        }
        counts
    }

    fn largest_saving(&self) -> Option<&Saving> {
        self.savings.iter().max_by_key(|saving| saving.tokens)
    }
}

fn filters(saving: &Saving) -> impl Iterator<Item = &str> {
    saving.techniques.iter().filter_map(|it| it.strip_prefix("filter:")).take(MAX_FILTERS).map(name)
}

impl AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.tokens += other.tokens;
        self.tokens_saved += other.tokens_saved;
        self.unread += other.unread;
        self.without_breakpoints += other.without_breakpoints;
        self.failed_retrievals += other.failed_retrievals;
        self.consultations += other.consultations;
        self.searches = self.searches.saturating_add(other.searches);
        self.calls += other.calls;
        self.billed += other.billed;
        self.dollars += other.dollars;
    }
}

impl AddAssign for Results {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.tokens += other.tokens;
        self.saved += other.saved;
        self.cuts += other.cuts;
        self.cuts_retrieved += other.cuts_retrieved;
        self.retrievals += other.retrievals;
        self.retrieved_tokens += other.retrieved_tokens;
    }
}
