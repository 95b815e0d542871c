//! Spending added up in dollars: in all, by principal and by model.

use std::collections::BTreeMap;

use serde::Serialize;

use super::names::NOT_RECORDED;
use super::{Account, Amounts, Arm, Spend};
use crate::bill::Gap;
use crate::view::{percent, to_millionths};

/// A principal, and what it spent on one account.
pub type Row = (String, Account, Spend);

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
    /// Those that 0.1.0 counted. It kept their usage, but not their models.
    pub requests_without_model: usize,
    /// The requests that were charged for something with no known price.
    pub left_out: BTreeMap<Gap, usize>,
    /// In the control arm of a trial.
    pub held_out_requests: usize,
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
    pub fn of(rows: &[Row]) -> Self {
        let by = |name: fn(&Row) -> &str| {
            let mut bills = Bill::by(rows.iter().map(|row| (name(row), row)));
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
    /// A bill for each name, in their order.
    pub(super) fn by<'a>(rows: impl Iterator<Item = (&'a str, &'a Row)>) -> Vec<Self> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        rows.for_each(|(name, row)| groups.entry(name).or_default().push(row));
        groups.into_iter().map(|(name, rows)| Self::of(name, rows)).collect()
    }

    pub fn of<'a>(name: &str, rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let [mut all, mut priced, mut unpriced, mut estimated] = [Spend::default(); 4];
        let (mut unpriced_requests, mut requests_without_model, mut left_out) = (0, 0, BTreeMap::new());
        let mut held_out_requests = 0;
        for (principal, account, spend) in rows {
            all += *spend;
            match (account.is_priced, account.is_estimate) {
                (true, false) => priced += *spend,
                (true, true) => estimated += *spend,
                (false, false) => unpriced += *spend,
                (false, true) => {}
            }
            if account.model.is_some() && !account.is_priced {
                unpriced_requests += spend.requests + spend.consultations;
            }
            requests_without_model += if principal == NOT_RECORDED { spend.requests } else { 0 };
            held_out_requests += if account.arm == Some(Arm::Control) { spend.requests } else { 0 };
            account.gaps.iter().for_each(|gap| *left_out.entry(gap).or_default() += spend.requests);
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
            requests_without_model,
            left_out,
            held_out_requests,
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
