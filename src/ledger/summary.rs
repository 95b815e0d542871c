//! Some days of the ledger added up, with each retrieval charged to what made the cut.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::counts::{Cause, OTHER, Results, Retrievals};
use super::{Usage, files};
use crate::ccr::store::{date_of, today};

/// How many days before a retrieval its cut is looked for.
const LOOK_BACK_DAYS: u32 = 30;
/// Cuts are often retrieved when at least this many were, and they are at least one in `OFTEN_ONE_IN`.
const OFTEN_COUNT: usize = 3;
const OFTEN_ONE_IN: usize = 5;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The first and the last date, in UTC.
    pub from: String,
    pub to: String,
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

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Provider {
    pub name: String,
    #[serde(flatten)]
    pub usage: Usage,
    pub cache_hit_percent: f64,
}

#[derive(Default)]
struct Lines(BTreeMap<String, Line>);

impl Summary {
    /// Today and the days before it, `days` in all.
    pub fn read(state_dir: &Path, days: u32) -> io::Result<Self> {
        Self::of(&files::directory(state_dir), (today() + 1).saturating_sub(days), today())
    }

    pub(super) fn of(directory: &Path, first: u32, last: u32) -> io::Result<Self> {
        let [mut days, mut engines, mut tools, mut filters] = <[Lines; 4]>::default();
        let (mut total, mut resent) = (Line { name: "total".into(), ..Line::default() }, Resent::default());
        let mut providers = BTreeMap::<String, Usage>::new();
        let (mut causes, mut asked_for) = (HashMap::default(), HashSet::default());
        let unknown = Cause(OTHER.into(), OTHER.into(), Vec::new());
        for day in first.saturating_sub(LOOK_BACK_DAYS)..=last {
            let Some(counts) = files::read(directory, day)? else { continue };
            causes.extend(counts.cuts);
            if day < first {
                continue;
            }
            resent.requests += counts.requests;
            resent.original_tokens += counts.request_tokens;
            resent.saved_tokens += counts.request_tokens_saved;
            counts.providers.into_iter().for_each(|(name, usage)| *providers.entry(name).or_default() += usage);

            let day = days.named(&date_of(day).to_string());
            for results in counts.tools.values() {
                [&mut *day, &mut total].into_iter().for_each(|line| line.add(results));
            }
            for (lines, counts) in
                [(&mut tools, counts.tools), (&mut engines, counts.engines), (&mut filters, counts.filters)]
            {
                counts.iter().for_each(|(name, results)| lines.named(name).add(results));
            }
            for (tag, retrievals) in counts.retrievals {
                let Cause(tool, engine, by) = causes.get(&tag).unwrap_or(&unknown);
                let is_first = asked_for.insert(tag);
                let charge = |line: &mut Line| line.charge(retrievals, is_first);
                [&mut *day, &mut total, tools.named(tool), engines.named(engine)].into_iter().for_each(charge);
                by.iter().for_each(|filter| charge(filters.named(filter)));
            }
        }
        let [engines, tools, filters] = [engines, tools, filters].map(Lines::ranked);
        let [from, to] = [first, last].map(|day| date_of(day).to_string());
        let providers = providers.into_iter().map(|(name, usage)| {
            let cache_hit_percent = crate::turn::percent(usage.cache_read_tokens as _, usage.input_tokens as _);
            Provider { name, usage, cache_hit_percent }
        });
        let (days, providers) = (days.0.into_values().collect(), providers.collect());
        Ok(Self { from, to, total, resent, days, engines, tools, filters, providers })
    }
}

impl Lines {
    fn named(&mut self, name: &str) -> &mut Line {
        self.0.entry(name.to_owned()).or_insert_with(|| Line { name: name.to_owned(), ..Line::default() })
    }

    /// What needs a look comes first, and then what saves most.
    fn ranked(self) -> Vec<Line> {
        let mut lines: Vec<_> = self.0.into_values().collect();
        lines.sort_by_key(|line| (!line.often_retrieved, -line.net_saved_tokens));
        lines
    }
}

impl Line {
    fn add(&mut self, results: &Results) {
        self.results += results.count;
        self.original_tokens += results.tokens;
        self.saved_tokens += results.saved;
        self.cuts += results.cuts;
        self.derive();
    }

    fn charge(&mut self, retrievals: Retrievals, is_first: bool) {
        self.retrievals += retrievals.count;
        self.retrieved_tokens += retrievals.tokens;
        self.cuts_retrieved += usize::from(is_first);
        self.derive();
    }

    fn derive(&mut self) {
        self.net_saved_tokens = self.saved_tokens as i64 - self.retrieved_tokens as i64;
        self.often_retrieved =
            self.cuts > 0 && self.cuts_retrieved >= OFTEN_COUNT && self.cuts_retrieved * OFTEN_ONE_IN >= self.cuts;
    }
}
