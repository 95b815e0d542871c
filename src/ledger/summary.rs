//! Some days of the ledger, added up. Its JSON is that of `wring stats --json`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::counts::{Group, Results};
use super::{Account, Bills, Database, Spend};
use crate::bill::{Basis, Prices, Tokens};
use crate::ccr::store::date_of;

/// Cuts are often retrieved when at least this many were, and they are at least one in `OFTEN_ONE_IN`.
const OFTEN_COUNT: usize = 3;
const OFTEN_ONE_IN: usize = 5;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The first and the last date, in UTC.
    pub from: String,
    pub to: String,
    #[serde(flatten)]
    pub bills: Bills,
    pub total: Line,
    pub resent: Resent,
    pub days: Vec<Line>,
    pub engines: Vec<Line>,
    pub tools: Vec<Line>,
    pub filters: Vec<Line>,
    pub providers: Vec<Provider>,
}

/// Tool results, each counted once however often it was resent.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub name: String,
    pub results: usize,
    pub original_tokens: usize,
    pub saved_tokens: usize,
    pub retrievals: usize,
    pub retrieved_tokens: usize,
    /// Saved, less retrieved. It is below zero where cutting cost more than it saved.
    pub net_saved_tokens: i64,
    /// The originals that markers named, and how many of them were asked for.
    pub cuts: usize,
    pub cuts_retrieved: usize,
    pub often_retrieved: bool,
}

/// Whole requests, in which a result counts each time that it is sent. Retrievals are not taken off.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resent {
    pub requests: usize,
    pub original_tokens: usize,
    pub saved_tokens: usize,
}

/// A provider's own count of input tokens.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Provider {
    pub name: String,
    /// All of them, cached or not.
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    pub cache_hit_percent: f64,
}

impl Summary {
    /// For one principal, or for all. Models that `prices` has from the user's file are priced afresh.
    pub fn read(
        database: Option<&Database>,
        days: RangeInclusive<u32>,
        principal: Option<&str>,
        prices: &Prices,
    ) -> anyhow::Result<Self> {
        let [from, to] = [days.start(), days.end()].map(|&day| date_of(day).to_string());
        let (mut groups, mut by_day) = (<[BTreeMap<String, Results>; 3]>::default(), BTreeMap::<_, Results>::new());
        let (mut total, mut spend) = (Results::default(), Vec::new());
        if let Some(database) = database {
            for (group, sums) in Group::ALL.into_iter().zip(&mut groups) {
                for row in database.totals::<Results>(group.name(), &days, principal)? {
                    *sums.entry(row.name).or_default() += row.counts;
                    // Each result has one tool, but may have several engines.
                    if group == Group::Tool {
                        *by_day.entry(date_of(row.day).to_string()).or_default() += row.counts;
                        total += row.counts;
                    }
                }
            }
            spend
                .extend(database.spend(&days, principal)?.into_iter().map(|row| (row.principal, row.name, row.counts)));
        }
        spend.iter_mut().for_each(|(_, account, spend)| reprice(account, spend, prices));

        let bills = Bills::of(&spend);
        let super::Bill { requests, original_tokens, saved_tokens, .. } = bills.bill;
        let [tools, engines, filters] = groups.map(|sums| {
            let mut lines: Vec<_> = sums.into_iter().map(Line::new).collect();
            // What needs a look comes first, and then what saves most.
            lines.sort_by_key(|line| (!line.often_retrieved, -line.net_saved_tokens));
            lines
        });
        Ok(Self {
            from,
            to,
            bills,
            total: Line::new(("total".into(), total)),
            resent: Resent { requests, original_tokens, saved_tokens },
            days: by_day.into_iter().map(Line::new).collect(),
            engines,
            tools,
            filters,
            providers: providers(&spend),
        })
    }
}

/// A model that had no price may also have one by now, from a later release's table.
fn reprice(account: &mut Account, spend: &mut Spend, prices: &Prices) {
    let Some(quote) = account.model.as_ref().map(|model| prices.quote(model)) else { return };
    if quote.basis == Basis::File || (!account.is_priced && quote.basis != Basis::Unknown) {
        (account.is_priced, spend.dollars) = (true, spend.billed.at(&quote.tariff.tier(account.is_long)));
    }
}

fn providers(spend: &[(String, Account, Spend)]) -> Vec<Provider> {
    let mut sums = BTreeMap::<_, Tokens>::new();
    for (_, account, spend) in spend.iter().filter(|(_, account, _)| !account.is_estimate) {
        account.provider.iter().for_each(|provider| *sums.entry(provider).or_default() += spend.billed.paid);
    }
    let used = sums.into_iter().filter(|(_, tokens)| tokens.context() > 0.0).map(|(name, tokens)| Provider {
        name: name.clone(),
        input_tokens: tokens.context() as u64,
        cache_read_tokens: tokens.cache_read as u64,
        cache_write_tokens: (tokens.cache_write + tokens.cache_write_hour) as u64,
        cache_hit_percent: crate::view::percent(tokens.cache_read, tokens.context()),
    });
    used.collect()
}

impl Line {
    fn new((name, results): (String, Results)) -> Self {
        let Results { count, tokens, saved, cuts, cuts_retrieved, retrievals, retrieved_tokens } = results;
        Self {
            name,
            results: count,
            original_tokens: tokens,
            saved_tokens: saved,
            retrievals,
            retrieved_tokens,
            net_saved_tokens: saved as i64 - retrieved_tokens as i64,
            cuts,
            cuts_retrieved,
            often_retrieved: cuts > 0 && cuts_retrieved >= OFTEN_COUNT && cuts_retrieved * OFTEN_ONE_IN >= cuts,
        }
    }
}
