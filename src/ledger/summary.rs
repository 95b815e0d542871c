//! Some days of the ledger, added up. Its JSON is that of `wring stats --json`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::counts::{Group, Results};
use super::{Bill, Bills, Database, Row, Scope, Tallies, Tally};
use crate::bill::Tokens;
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
    /// Other replicas may have served more, which their own ledgers count.
    pub is_one_replica: bool,
    #[serde(flatten)]
    pub bills: Bills,
    pub bills_by_day: Vec<Bill>,
    pub resent: Resent,
    /// `None` for one conversation, since these are not summed by conversation.
    #[serde(flatten)]
    pub results: Option<ResultSums>,
    pub providers: Vec<Provider>,
    /// Only when asked for. The costliest comes first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversations: Option<Vec<Tally>>,
}

#[derive(Debug, Default, Serialize)]
pub struct ResultSums {
    pub total: Line,
    pub days: Vec<Line>,
    pub engines: Vec<Line>,
    pub tools: Vec<Line>,
    pub filters: Vec<Line>,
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
    pub fn read(database: Option<&Database>, scope: &Scope<'_>) -> anyhow::Result<Self> {
        let [from, to] = [scope.days.start(), scope.days.end()].map(|&day| date_of(day).to_string());
        let spending = database.map(|database| spending(database, scope)).transpose()?.unwrap_or_default();
        let (dates, rows): (Vec<_>, Vec<_>) =
            spending.into_iter().map(|(day, row)| (date_of(day).to_string(), row)).unzip();
        let bills = Bills::of(&rows);
        let Bill { requests, original_tokens, saved_tokens, .. } = bills.bill;
        Ok(Self {
            from,
            to,
            is_one_replica: rows.iter().any(|(_, account, _)| account.is_replica),
            bills,
            bills_by_day: Bill::by(dates.iter().map(String::as_str).zip(&rows)),
            resent: Resent { requests, original_tokens, saved_tokens },
            results: scope.conversation.is_none().then(|| ResultSums::read(database, scope)).transpose()?,
            providers: providers(&rows),
            conversations: None,
        })
    }

    pub fn with_conversations(self, database: Option<&Database>, scope: &Scope<'_>) -> anyhow::Result<Self> {
        let mut conversations = Tallies::read(database, scope, |_| true)?.into_vec();
        conversations.sort_by(|a, b| b.paid.total_cmp(&a.paid));
        Ok(Self { conversations: Some(conversations), ..self })
    }
}

/// Each row with its day.
fn spending(database: &Database, scope: &Scope<'_>) -> anyhow::Result<Vec<(u32, Row)>> {
    let mut rows = Vec::new();
    if scope.conversation.is_some() {
        database.each_activity(scope, |it| rows.push((it.day, (it.principal, it.account, it.sums.spend))))?;
    } else {
        let totals = database.spend(&scope.days, scope.principal)?;
        rows.extend(totals.into_iter().map(|row| (row.day, (row.principal, row.name, row.counts))));
    }
    rows.iter_mut().for_each(|(_, (_, account, spend))| spend.reprice(account, scope.prices));
    Ok(rows)
}

impl ResultSums {
    fn read(database: Option<&Database>, scope: &Scope<'_>) -> anyhow::Result<Self> {
        let (mut groups, mut by_day) = (<[BTreeMap<String, Results>; 3]>::default(), BTreeMap::<_, Results>::new());
        let mut total = Results::default();
        for (group, sums) in Group::ALL.into_iter().zip(&mut groups) {
            let rows = database.map(|database| database.totals::<Results>(group.name(), &scope.days, scope.principal));
            for row in rows.transpose()?.unwrap_or_default() {
                *sums.entry(row.name).or_default() += row.counts;
                // Each result has one tool, but may have several engines.
                if group == Group::Tool {
                    *by_day.entry(date_of(row.day).to_string()).or_default() += row.counts;
                    total += row.counts;
                }
            }
        }
        let [tools, engines, filters] = groups.map(|sums| {
            let mut lines: Vec<_> = sums.into_iter().map(Line::new).collect();
            // What needs a look comes first, and then what saves most.
            lines.sort_by_key(|line| (!line.often_retrieved, -line.net_saved_tokens));
            lines
        });
        let days = by_day.into_iter().map(Line::new).collect();
        Ok(Self { total: Line::new(("total".into(), total)), days, engines, tools, filters })
    }
}

fn providers(spend: &[Row]) -> Vec<Provider> {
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
