//! What a replay found. Its JSON is that of `wring replay --json`.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use bytestring::ByteString;
use serde::Serialize;

use super::advice::Advice;
use super::levers::Lever;
use super::pricing::Pricing;
use super::session::{Session, Step};
use crate::bill::{Basis, PRICES_DATE};
use crate::view::{counted, dollars, millionths, number, share, to_millionths};

const NO_USAGE: &str = "(no usage: estimated)";

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub files: usize,
    /// Logs of sessions that ran through tokenwring, which are left out.
    pub files_already_shortened: usize,
    pub requests: usize,
    /// Those of the requests that came with no usage.
    pub estimated_requests: usize,
    /// Lines that were not JSON, such as the last of a log that is being written.
    pub damaged_lines: usize,
    pub prices: EstimatePrices,
    pub assumptions: Vec<String>,
    pub spending: Spending,
    /// These three are with the first pipeline.
    pub models: Vec<Model>,
    pub clients: Vec<Advice>,
    /// Each client's, best first.
    pub levers: Vec<Lever>,
    /// The first is the one that is shown in detail.
    pub pipelines: Vec<Outcome>,
    #[serde(skip)]
    pub(super) costliest: Session,
    /// How many requests each remark on a missing price is about.
    #[serde(skip)]
    gaps: BTreeMap<&'static str, usize>,
}

/// How a request with no usage is priced.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EstimatePrices {
    #[serde(serialize_with = "to_millionths")]
    pub per_million_tokens: f64,
    #[serde(serialize_with = "to_millionths")]
    pub cache_read: f64,
    #[serde(serialize_with = "to_millionths")]
    pub cache_write: f64,
    pub preamble_tokens: usize,
}

/// Where the money went, in dollars that add up to the bill.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Spending {
    #[serde(serialize_with = "to_millionths")]
    pub cache_reads: f64,
    #[serde(serialize_with = "to_millionths")]
    pub new_text: f64,
    /// Old text that was not read from the cache: after a pause longer than its lifetime, and for any other reason.
    #[serde(serialize_with = "to_millionths")]
    pub expired: f64,
    #[serde(serialize_with = "to_millionths")]
    pub missed: f64,
    #[serde(serialize_with = "to_millionths")]
    pub output: f64,
    /// Advisors and web searches.
    #[serde(serialize_with = "to_millionths")]
    pub extras: f64,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub name: String,
    pub requests: usize,
    #[serde(serialize_with = "to_millionths")]
    pub bill: f64,
    #[serde(serialize_with = "to_millionths")]
    pub bill_saved: f64,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub name: String,
    pub total: Row,
    /// Requests that changed what an earlier one had sent.
    pub rewrites: usize,
    /// Why an engine did less than it was asked to, in some request.
    pub notes: Vec<String>,
    /// Each of these three adds up to the total's savings.
    pub tools: Vec<Row>,
    pub engines: Vec<Row>,
    pub files: Vec<Row>,
    #[serde(skip)]
    pub examples: Vec<Example>,
}

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub name: String,
    /// Tool results, each counted once, as it was first sent.
    pub results: usize,
    pub result_tokens: usize,
    pub result_tokens_saved: usize,
    /// Over all requests, in which a text counts each time that it is sent.
    pub sent_tokens: usize,
    pub sent_tokens_saved: usize,
    /// Dollars without the pipeline, and what it saves net of retrievals.
    #[serde(serialize_with = "to_millionths")]
    pub bill: f64,
    #[serde(serialize_with = "to_millionths")]
    pub bill_saved: f64,
    /// The part of those two that comes from the providers' own usage, and is no estimate.
    #[serde(serialize_with = "to_millionths")]
    pub true_bill: f64,
    #[serde(serialize_with = "to_millionths")]
    pub true_bill_saved: f64,
}

/// Rows by name.
#[derive(Default)]
pub(super) struct Rows(BTreeMap<String, Row>);

/// A result before and after.
#[derive(Debug)]
pub struct Example {
    pub file: String,
    pub call: String,
    pub techniques: Vec<String>,
    pub tokens: usize,
    pub saved: usize,
    pub before: ByteString,
    pub after: ByteString,
}

impl Report {
    pub(super) fn add(&mut self, session: Session) {
        for step in &session.steps {
            self.estimated_requests += usize::from(step.model.is_none());
            self.spending.add(step);
            step.gaps.iter().for_each(|gap| *self.gaps.entry(gap.remark()).or_default() += 1);
            let name = step.model.as_deref().unwrap_or(NO_USAGE);
            let at = self.models.binary_search_by(|model| model.name.as_str().cmp(name)).unwrap_or_else(|at| {
                self.models.insert(at, Model { name: name.to_owned(), ..Model::default() });
                at
            });
            let model = &mut self.models[at];
            model.requests += 1;
            model.bill += step.bill();
            model.bill_saved += step.saved();
        }
        if session.bill() > self.costliest.bill() {
            self.costliest = session;
        }
    }

    pub(super) fn finish(mut self, pricing: &Pricing, pipelines: Vec<Outcome>) -> Self {
        let (price, usual) = (pricing.typical(), Pricing::default().typical());
        self.prices = EstimatePrices {
            per_million_tokens: price.input * 1e6,
            cache_read: pricing.cache_read.unwrap_or(usual.cache_read / usual.input),
            cache_write: pricing.cache_write.unwrap_or(usual.cache_write / usual.input),
            preamble_tokens: pricing.preamble_tokens,
        };
        self.models.sort_by(|a, b| b.bill.total_cmp(&a.bill));
        self.assumptions = self.assumed(pricing);
        Self { pipelines, ..self }
    }

    fn assumed(&self, pricing: &Pricing) -> Vec<String> {
        let [input, read, write] =
            [self.prices.per_million_tokens, self.prices.cache_read, self.prices.cache_write].map(millionths);
        let mut assumed = vec![
            "No model was run: the agent acts as it did. Where it went on to use something that was cut, a retrieval is \
             charged, and real agents may need more."
                .to_owned(),
        ];
        if self.estimated_requests < self.requests {
            let models = || self.models.iter().map(|model| &model.name).filter(|name| *name != NO_USAGE);
            let is_own = models().any(|model| pricing.prices.quote(model).basis == Basis::File)
                || pricing.per_million_tokens.or(pricing.cache_read).or(pricing.cache_write).is_some();
            let own = if is_own { "the prices that you gave, and otherwise " } else { "" };
            assumed.push(format!("Dollars are at {own}list prices of {PRICES_DATE}. A subscription bills otherwise."));
            assumed.extend(models().filter_map(|model| {
                let stand_in = match pricing.prices.quote(model).basis {
                    Basis::Relative(relative) => format!("that of {relative}"),
                    Basis::Unknown => format!("${input} for a million input tokens"),
                    Basis::File | Basis::Table => return None,
                };
                Some(format!("No price is listed for {model}, so it takes {stand_in}: see --prices."))
            }));
            assumed.extend(self.gaps.iter().map(|(remark, count)| format!("{} {remark}.", counted(*count, "request"))));
            assumed.push(
                "Compactions stay where they were. A shorter context would compact later, which gives back some saving."
                    .into(),
            );
        }
        if self.estimated_requests > 0 {
            assumed.push(format!(
                "Requests with no usage are an estimate of input alone: ${input} a million tokens, times {read} for the \
                 prefix that stayed the same and {write} for the rest, with a cache that never expires and a preamble \
                 of at least {} tokens. That overstates the share of a real bill.",
                number(self.prices.preamble_tokens)
            ));
        }
        assumed
    }

    /// The assumptions, and then the pipelines' notes.
    pub(super) fn caveats(&self) -> impl Iterator<Item = String> {
        let notes = self.pipelines.iter().flat_map(|outcome| {
            outcome.notes.iter().map(|note| format!("With {}, in some requests: {note}.", outcome.name))
        });
        self.assumptions.iter().cloned().chain(notes)
    }

    /// The words that follow the saving's share in the headline.
    pub(super) fn bill_name(&self) -> &'static str {
        match self.estimated_requests {
            0 => "the bill",
            all if all == self.requests => "the estimated input bill",
            _ => "a partly estimated bill",
        }
    }

    /// What to say of the logs that were left out, if any were.
    pub(super) fn left_out(&self) -> Option<String> {
        let logs = counted(self.files_already_shortened, "log");
        (self.files_already_shortened > 0).then(|| {
            format!("Left out {logs} of sessions that already ran through tokenwring: `wring stats` has what was saved there.")
        })
    }

    /// The dollars behind the headline, and what was read.
    pub(super) fn scope(&self, total: &Row) -> String {
        let (saved, bill) = (dollars(total.bill_saved), dollars(total.bill));
        let (requests, files) = (counted(self.requests, "request"), counted(self.files, "file"));
        let basis = match self.estimated_requests {
            0 => "priced from the providers' own counts".into(),
            all if all == self.requests => "which record no usage".into(),
            some => format!("of which {} record no usage", share(some as f64, self.requests as f64)),
        };
        let read = format!("{saved} of {bill}, net of retrievals, over {requests} from {files}, {basis}.");
        let skipped =
            (self.damaged_lines > 0).then(|| format!("Skipped {}.", counted(self.damaged_lines, "damaged line")));
        [Some(read), skipped, self.left_out()].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

impl Spending {
    fn add(&mut self, step: &Step) {
        let (price, tokens) = (step.price(), step.logged.tokens);
        let (uncached, old) = (price.of(tokens.one_uncached()), step.logged.rewritten());
        self.cache_reads += price.cache_read * tokens.cache_read;
        self.new_text += uncached * (tokens.uncached() - old);
        *(if step.follows_expiry() { &mut self.expired } else { &mut self.missed }) += uncached * old;
        self.output += price.output * tokens.output;
        self.extras += step.extras;
    }
}

impl Row {
    /// A text is sent some `times`, for `price` a token in all.
    pub(super) fn send(&mut self, tokens: usize, saved: usize, times: usize, price: f64, is_new_result: bool) {
        if is_new_result {
            self.results += 1;
            self.result_tokens += tokens;
            self.result_tokens_saved += saved;
        }
        self.sent_tokens += tokens * times;
        self.sent_tokens_saved += saved * times;
        self.bill += tokens as f64 * price;
        self.bill_saved += saved as f64 * price;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sent_tokens + self.results == 0 && self.bill.abs() + self.bill_saved.abs() < 1e-9
    }

    /// The first `most` rows, and one for all the rest.
    pub(super) fn top(rows: &[Self], most: usize) -> Vec<Self> {
        if rows.len() <= most + 1 {
            return rows.to_vec();
        }
        let mut rest = Self { name: format!("({} more)", number(rows.len() - most)), ..Self::default() };
        rows[most..].iter().for_each(|row| rest += row);
        [&rows[..most], &[rest]].concat()
    }
}

impl AddAssign<&Self> for Row {
    fn add_assign(&mut self, other: &Self) {
        self.results += other.results;
        self.result_tokens += other.result_tokens;
        self.result_tokens_saved += other.result_tokens_saved;
        self.sent_tokens += other.sent_tokens;
        self.sent_tokens_saved += other.sent_tokens_saved;
        self.bill += other.bill;
        self.bill_saved += other.bill_saved;
        self.true_bill += other.true_bill;
        self.true_bill_saved += other.true_bill_saved;
    }
}

impl Rows {
    pub fn named(&mut self, name: &str) -> &mut Row {
        if !self.0.contains_key(name) {
            self.0.insert(name.to_owned(), Row { name: name.to_owned(), ..Row::default() });
        }
        self.0.get_mut(name).expect("it was just added")
    }

    /// Adds a row of one thread.
    pub fn add(&mut self, name: &str, row: &Row, is_estimate: bool) {
        let sum = self.named(name);
        *sum += row;
        if !is_estimate {
            sum.true_bill += row.bill;
            sum.true_bill_saved += row.bill_saved;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Row> {
        self.0.values()
    }

    /// Largest first.
    pub fn ranked(self, by: fn(&Row) -> f64) -> Vec<Row> {
        let mut rows: Vec<_> = self.0.into_values().collect();
        rows.sort_by(|a, b| by(b).total_cmp(&by(a)));
        rows
    }
}
