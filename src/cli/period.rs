//! The days that `wring stats` and `wring trial` cover.

use std::ops::RangeInclusive;

use anyhow::ensure;
use jiff::civil::Date;

use crate::ccr::store::{date_of, today};
use crate::ledger::KEPT_DAYS;

#[derive(clap::Args)]
pub struct Period {
    /// How many days to cover, up to today in UTC or to --until [default: 30 for stats, and all for trial]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(KEPT_DAYS)))]
    days: Option<u32>,
    /// From this date on, in UTC, such as 2027-01-01
    #[arg(long, value_name = "DATE", value_parser = day, conflicts_with = "days")]
    since: Option<u32>,
    /// Before this date
    #[arg(long, value_name = "DATE", value_parser = day)]
    until: Option<u32>,
}

impl Period {
    /// `usual` is the number of days to cover if the flags do not say.
    pub fn days(&self, usual: u32) -> anyhow::Result<RangeInclusive<u32>> {
        let end = self.until.unwrap_or(today() + 1);
        let first = self.since.unwrap_or(end.saturating_sub(self.days.unwrap_or(usual)));
        let [from, before] = [first, end].map(date_of);
        ensure!(first < end, "no day is from {from} on and before {before}: --until names the day after the last");
        Ok(first..=end - 1)
    }
}

fn day(text: &str) -> Result<u32, &'static str> {
    let date = Date::strptime("%Y-%m-%d", text).ok();
    let day = date.and_then(|date| u32::try_from(date.duration_since(date_of(0)).as_hours() / 24).ok());
    day.ok_or("expected a date such as 2027-01-31, since the sums are kept by the day")
}
