//! Conversations, each added up: from the ledger's sums, or from requests of the trail.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::{Serialize, Serializer};

use super::db::Activity;
use super::{Assignment, Calls, ConversationId, Database, Logged, Purpose, RequestId, Scope};
use crate::bill::{Basis, Gaps, Prices};
use crate::view::to_millionths;

/// One conversation. Its JSON is that of `--by conversation`.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub conversation: ConversationId,
    pub principal: String,
    #[serde(flatten)]
    pub trial: Option<Assignment>,
    /// Its requests disagree on its arm.
    #[serde(skip)]
    pub is_in_both_arms: bool,
    #[serde(serialize_with = "as_time")]
    pub first: RequestId,
    #[serde(serialize_with = "as_time")]
    pub last: RequestId,
    pub requests: usize,
    /// Those that were answered, and whose usage was not seen.
    pub estimated_requests: usize,
    pub saved_tokens: usize,
    pub calls: Calls,
    /// These three count only usage that a provider reported, and the dollars only where the model has a price.
    pub output_tokens: u64,
    #[serde(serialize_with = "to_millionths")]
    pub paid: f64,
    #[serde(serialize_with = "to_millionths")]
    pub saved: f64,
    /// What the other models would have cost at a typical price.
    #[serde(skip)]
    pub unpriced: f64,
    #[serde(skip)]
    pub has_usage: bool,
    #[serde(skip)]
    pub gaps: Gaps,
}

/// By principal and conversation.
#[derive(Debug, Default)]
pub struct Tallies {
    all: BTreeMap<(String, ConversationId), Tally>,
    is_one_replica: bool,
}

impl Tallies {
    /// `is_wanted` chooses requests by their place in a trial.
    pub fn read(
        database: Option<&Database>,
        scope: &Scope<'_>,
        is_wanted: impl Fn(Option<&Assignment>) -> bool,
    ) -> anyhow::Result<Self> {
        let mut tallies = Self::default();
        let Some(database) = database else { return Ok(tallies) };
        database.each_activity(scope, |activity| {
            if is_wanted(activity.sums.trial.as_ref()) {
                tallies.is_one_replica |= activity.account.is_replica;
                tallies.add(Tally::of_activity(activity, scope.prices));
            }
        })?;
        Ok(tallies)
    }

    /// A request with no conversation adds nothing. The models of the user's file are priced afresh.
    pub fn add_request(&mut self, request: Logged, prices: &Prices) {
        if let Some(tally) = Tally::of_request(request, prices) {
            self.add(tally);
        }
    }

    /// They were [read](Self::read) from the ledger of one replica among those that share a store.
    pub fn is_one_replica(&self) -> bool {
        self.is_one_replica
    }

    pub fn into_vec(self) -> Vec<Tally> {
        self.all.into_values().collect()
    }

    fn add(&mut self, tally: Tally) {
        match self.all.entry((tally.principal.clone(), tally.conversation.clone())) {
            Entry::Occupied(mut known) => known.get_mut().absorb(tally),
            Entry::Vacant(free) => _ = free.insert(tally),
        }
    }
}

impl Tally {
    fn of_activity(Activity { conversation, principal, mut account, sums, .. }: Activity, prices: &Prices) -> Self {
        let mut spend = sums.spend;
        spend.reprice(&mut account, prices);
        let has_usage = account.model.is_some() && !account.is_estimate;
        let dollars = |is_priced| Some(spend.dollars).filter(|_| has_usage && account.is_priced == is_priced);
        Self {
            conversation,
            principal,
            trial: sums.trial,
            is_in_both_arms: false,
            first: sums.first,
            last: sums.last,
            requests: spend.requests,
            estimated_requests: if account.is_estimate { spend.requests } else { 0 },
            saved_tokens: spend.tokens_saved,
            calls: spend.calls,
            output_tokens: spend.billed.paid.output as u64,
            paid: dollars(true).map_or(0.0, |dollars| dollars.paid),
            saved: dollars(true).map_or(0.0, |dollars| dollars.saved()),
            unpriced: dollars(false).map_or(0.0, |dollars| dollars.paid),
            has_usage,
            gaps: account.gaps,
        }
    }

    fn of_request(request: Logged, prices: &Prices) -> Option<Self> {
        let (model, usage) = (request.model.unwrap_or_default(), request.usage.unwrap_or_default());
        let (has_usage, basis) = (request.usage.is_some(), prices.quote(&model).basis);
        let logged = request.paid.filter(|_| has_usage && basis != Basis::File);
        let cost = logged.unwrap_or_else(|| prices.cost(&model, &usage));
        let is_priced = logged.is_some() || basis != Basis::Unknown;
        // The trail has the saving only in dollars, so a new price changes it in the same proportion.
        let repricing = request.paid.filter(|paid| *paid > 0.0).map_or(1.0, |paid| cost / paid);
        Some(Self {
            conversation: request.conversation?,
            principal: request.principal,
            trial: request.trial,
            is_in_both_arms: false,
            first: request.id,
            last: request.id,
            requests: (request.purpose != Purpose::KeepWarm).into(),
            estimated_requests: request.is_estimate.into(),
            saved_tokens: request.saved_tokens,
            calls: request.calls,
            output_tokens: usage.output.saturating_add(usage.advice().map_or(0, |(_, advice)| advice.output)),
            paid: if is_priced { cost } else { 0.0 },
            saved: request.saved.filter(|_| has_usage).map_or(0.0, |saved| saved * repricing),
            unpriced: if is_priced { 0.0 } else { cost },
            has_usage,
            gaps: usage.gaps,
        })
    }

    fn absorb(&mut self, other: Self) {
        let is_earlier = other.first < self.first;
        if let Some((trial, other)) = self.trial.as_mut().zip(other.trial.as_ref()) {
            self.is_in_both_arms |= trial.arm != other.arm;
            trial.merge(other, is_earlier);
        }
        self.trial = self.trial.take().or(other.trial);
        (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
        self.requests += other.requests;
        self.estimated_requests += other.estimated_requests;
        self.saved_tokens += other.saved_tokens;
        self.calls += other.calls;
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.paid += other.paid;
        self.saved += other.saved;
        self.unpriced += other.unpriced;
        self.has_usage |= other.has_usage;
        other.gaps.iter().for_each(|gap| self.gaps.add_if(true, gap));
    }
}

fn as_time<S: Serializer>(id: &RequestId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&id.time())
}
