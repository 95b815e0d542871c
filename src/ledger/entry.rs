//! One request, from its arrival until its reply has ended.

use std::sync::Arc;

use super::cost::{Breakpoints, Treatment};
use super::event::Event;
use super::names::{is_name, name};
use super::shared::Shared;
use super::{Account, Amounts, Assignment, Calls, Changes, ConversationId, Logged, Purpose, RequestId, Spend, cost};
use crate::bill::{Price, Tokens, Usage};
use crate::ccr::Principal;
use crate::telemetry;
use crate::view::millionths;

const MAX_ID_BYTES: usize = 128;

/// Fill in what becomes known. It is recorded when it is dropped, so a client that hangs up is counted too.
pub struct Entry {
    ledger: Arc<Shared>,
    pub id: RequestId,
    pub principal: Principal,
    pub purpose: Purpose,
    pub changes: Changes,
    pub conversation: Option<ConversationId>,
    /// The rest is known only to the proxy.
    pub trial: Option<Assignment>,
    /// The reply's `request-id` or `x-request-id`, and the request's `traceparent`. Each is kept if it looks like an id.
    pub provider_request_id: Option<String>,
    pub traceparent: Option<String>,
    pub provider: Option<&'static str>,
    pub status: Option<u16>,
    pub usage: Option<Usage>,
    pub breakpoints: Breakpoints,
    /// Its cache would have expired, but for the requests that kept it warm.
    pub was_kept_warm: bool,
    /// It went upstream as it came, since we could not read it.
    pub is_unread: bool,
}

impl Entry {
    pub(super) fn new(ledger: Arc<Shared>, principal: Principal) -> Self {
        Self {
            ledger,
            id: RequestId::new(),
            principal,
            purpose: Purpose::default(),
            changes: Changes::default(),
            conversation: None,
            trial: None,
            provider_request_id: None,
            traceparent: None,
            provider: None,
            status: None,
            usage: None,
            breakpoints: Breakpoints::default(),
            was_kept_warm: false,
            is_unread: false,
        }
    }

    fn was_answered(&self) -> bool {
        self.provider.is_none() || self.status.is_some_and(|status| status < 300)
    }

    /// What it was billed, or an estimate. `None` where there was nothing to pay.
    fn billed(&self) -> Option<Tokens> {
        let estimate =
            || (self.purpose == Purpose::Generate && self.was_answered()).then(|| cost::estimate(&self.changes));
        self.usage.map(Tokens::from).or_else(estimate)
    }

    fn spend(&self) -> (Account, Spend) {
        let mut spend = Spend::default();
        if self.purpose != Purpose::KeepWarm {
            spend.requests = 1;
            spend.tokens = self.changes.tokens_sent() + self.changes.tokens_saved();
            spend.tokens_saved = self.changes.tokens_saved();
            spend.unread = self.is_unread.into();
            spend.without_breakpoints = (self.breakpoints == Breakpoints::Missing).into();
            // A request that failed is sent again, with the same calls.
            spend.calls = if self.was_answered() { self.changes.calls } else { Calls::default() };
        }
        let Some(billed) = self.billed() else { return (self.account(), spend) };
        let (account, price) = self.priced_account(&self.changes.model, billed, self.usage);
        let Self { ref changes, purpose, breakpoints, was_kept_warm, .. } = *self;
        spend.billed = cost::amounts(&Treatment { changes, purpose, breakpoints, was_kept_warm }, billed, &price);
        spend.searches = self.usage.map_or(0, |usage| usage.searches);
        spend.price_at(&price);
        (account, spend)
    }

    /// What its advisor cost, which goes under that model's name.
    fn advisors_spend(&self) -> Option<(Account, Spend)> {
        let (model, usage) = self.usage.as_ref()?.advice()?;
        let (account, price) = self.priced_account(model, usage.into(), Some(usage));
        let mut spend = Spend { consultations: 1, ..Spend::default() };
        spend.billed.paid = usage.into();
        spend.price_at(&price);
        Some((account, spend))
    }

    fn account(&self) -> Account {
        Account {
            provider: self.provider.map(Into::into),
            arm: self.trial.as_ref().map(|trial| trial.arm),
            is_replica: self.ledger.is_replica,
            ..Account::default()
        }
    }

    fn priced_account(&self, model: &str, billed: Tokens, usage: Option<Usage>) -> (Account, Price) {
        let (quote, Usage { service, gaps, .. }) = (self.ledger.prices.quote(model), usage.unwrap_or_default());
        let mut account = Account {
            model: Some(name(model).to_owned()),
            is_estimate: usage.is_none(),
            is_long: quote.tariff.is_long(billed.context()),
            service,
            gaps,
            ..self.account()
        };
        let price = account.price_by(&quote);
        (account, price)
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if self.purpose == Purpose::Count {
            let results = std::mem::take(&mut self.changes.results);
            if let Some(queue) = self.ledger.queue.as_ref().filter(|_| !results.is_empty()) {
                queue.push(Event::Results(self.principal.clone(), results));
            }
            return;
        }
        let spending: Vec<_> = [self.spend()].into_iter().chain(self.advisors_spend()).collect();
        spending.iter().for_each(|(account, spend)| self.ledger.add_to_totals(&self.principal, account, *spend));
        if let Some((provider, usage)) = self.provider.zip(self.usage) {
            telemetry::provider_usage(provider, usage);
        }
        if self.is_unread {
            telemetry::unread_request();
        }
        let Some(queue) = &self.ledger.queue else { return };
        let (account, spend) = &spending[0];
        let dollars = |amount: fn(&Amounts<f64>) -> f64| {
            let priced = spending.iter().filter(|(account, _)| account.is_priced);
            account.is_priced.then(|| millionths(priced.map(|(_, spend)| amount(&spend.dollars)).sum()))
        };
        let logged = Logged {
            id: self.id,
            principal: self.principal.to_string(),
            conversation: self.conversation.take(),
            trial: self.trial.take(),
            provider_request_id: self.provider_request_id.take().filter(|id| is_id(id)),
            traceparent: self.traceparent.take().filter(|id| is_id(id)),
            calls: spend.calls,
            purpose: self.purpose,
            provider: account.provider.clone(),
            model: Some(&self.changes.model).filter(|model| !model.is_empty()).map(|model| name(model).to_owned()),
            pipeline: std::mem::take(&mut self.changes.pipeline),
            status: self.status,
            usage: self.usage.map(|usage| Usage { gaps: account.gaps, ..usage }),
            original_tokens: spend.tokens,
            saved_tokens: spend.tokens_saved,
            is_estimate: account.is_estimate,
            paid: dollars(|dollars| dollars.paid),
            saved: dollars(Amounts::saved),
            cuts: self.changes.results.iter().map(|result| result.originals.len()).sum(),
            results: std::mem::take(&mut self.changes.results),
        };
        queue.push(Event::Request(Box::new(logged), spending));
    }
}

fn is_id(text: &str) -> bool {
    text.len() <= MAX_ID_BYTES && is_name(text)
}
