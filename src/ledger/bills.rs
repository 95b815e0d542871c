//! Spending added up in dollars: in all, by principal and by model.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Account, Amounts, Spend};
use crate::view::{percent, to_millionths};

#[derive(Debug, Default, Serialize)]
pub struct Bills {
    pub bill: Bill,
    /// Each with the largest bill first.
    pub principals: Vec<Bill>,
    pub models: Vec<Bill>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Bill {
    pub name: String,
    pub requests: usize,
    /// Over whole requests, in which a result counts each time that it is sent.
    pub original_tokens: usize,
    pub saved_tokens: usize,
    /// Dollars, for the requests whose usage the provider gave and whose model has a price.
    #[serde(flatten)]
    pub dollars: Dollars,
    /// The share of the bill. Where no model has a price, it is at typical ratios between prices.
    pub saved_percent: Option<f64>,
    /// For the requests whose usage was not seen.
    pub estimate: Dollars,
    pub estimated_requests: usize,
    pub unpriced_requests: usize,
    pub unread_requests: usize,
    pub requests_without_breakpoints: usize,
    pub failed_retrievals: usize,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dollars {
    /// What would have been paid without us.
    #[serde(serialize_with = "to_millionths")]
    pub bill: f64,
    #[serde(serialize_with = "to_millionths")]
    pub paid: f64,
    /// Net of the next two.
    #[serde(serialize_with = "to_millionths")]
    pub saved: f64,
    #[serde(serialize_with = "to_millionths")]
    pub retrievals: f64,
    #[serde(serialize_with = "to_millionths")]
    pub keep_warm: f64,
}

impl Bills {
    /// Each row starts with its principal.
    pub fn of(rows: &[(String, Account, Spend)]) -> Self {
        let by = |name: fn(&(String, Account, Spend)) -> &str| {
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            rows.iter().for_each(|row| groups.entry(name(row)).or_default().push(row));
            let mut bills: Vec<_> = groups.into_iter().map(|(name, rows)| Bill::of(name, rows)).collect();
            bills.sort_by(|a, b| (b.dollars.bill + b.estimate.bill).total_cmp(&(a.dollars.bill + a.estimate.bill)));
            bills
        };
        Self {
            bill: Bill::of("total", rows),
            principals: by(|(principal, ..)| principal),
            models: by(|(_, account, _)| account.model_name()),
        }
    }
}

impl Bill {
    pub fn of<'a>(name: &str, rows: impl IntoIterator<Item = &'a (String, Account, Spend)>) -> Self {
        let [mut all, mut priced, mut unpriced, mut estimated] = [Spend::default(); 4];
        let mut unpriced_requests = 0;
        for (_, account, spend) in rows {
            all += *spend;
            match (account.is_priced, account.is_estimate) {
                (true, false) => priced += *spend,
                (true, true) => estimated += *spend,
                (false, false) => unpriced += *spend,
                (false, true) => {}
            }
            unpriced_requests += if account.model.is_some() && !account.is_priced { spend.requests } else { 0 };
        }
        let known = [priced.dollars, unpriced.dollars].into_iter().find(|dollars| dollars.bill() > 0.0);
        Self {
            name: name.to_owned(),
            requests: all.requests,
            original_tokens: all.tokens,
            saved_tokens: all.tokens_saved,
            dollars: priced.dollars.into(),
            saved_percent: known.map(|dollars| percent(dollars.saved(), dollars.bill())),
            estimate: estimated.dollars.into(),
            estimated_requests: estimated.requests,
            unpriced_requests,
            unread_requests: all.unread,
            requests_without_breakpoints: all.without_breakpoints,
            failed_retrievals: all.failed_retrievals,
        }
    }
}

impl From<Amounts<f64>> for Dollars {
    fn from(amounts: Amounts<f64>) -> Self {
        let Amounts { paid, retrievals, keep_warm, .. } = amounts;
        Self { bill: amounts.bill(), paid, saved: amounts.saved(), retrievals, keep_warm }
    }
}
