//! What a replay found. Its JSON is that of `wring replay --json`.

use std::ops::AddAssign;

use bytestring::ByteString;
use serde::{Serialize, Serializer};

use crate::view::{counted, number};

/// How requests are priced.
#[derive(Debug, Clone, Copy, Serialize, clap::Args)]
#[serde(rename_all = "camelCase")]
#[command(next_help_heading = "Prices")]
pub struct Prices {
    /// Dollars for a million input tokens
    #[arg(long = "price", value_name = "USD", default_value_t = 3.0, value_parser = price)]
    pub per_million_tokens: f64,
    /// What a token read from the cache costs, as a multiple of that
    #[arg(long, value_name = "TIMES", default_value_t = 0.1, value_parser = price)]
    pub cache_read: f64,
    /// What a token written to the cache costs, as a multiple of that
    #[arg(long, value_name = "TIMES", default_value_t = 1.25, value_parser = price)]
    pub cache_write: f64,
    /// The least that the system prompt and tool definitions take, since logs leave them out
    #[arg(long = "preamble", value_name = "TOKENS", default_value_t = 10_000)]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(..=10_000_000))]
    pub preamble_tokens: usize,
}

fn price(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|price| (0.0..=1e6).contains(price)).ok_or("expected a number from 0 to 1000000")
}

impl Prices {
    /// The dollars for one token that is in this many requests, of which the first writes it if it is new.
    pub(super) fn of(&self, requests: usize, is_new: bool) -> f64 {
        let writes = usize::from(is_new);
        ((requests - writes) as f64 * self.cache_read + writes as f64 * self.cache_write) * self.per_million_tokens
            / 1e6
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub files: usize,
    pub requests: usize,
    /// Lines that were not JSON, such as the last of a log that is being written.
    pub damaged_lines: usize,
    pub prices: Prices,
    pub assumptions: Vec<String>,
    /// The first is the one that is shown in detail.
    pub pipelines: Vec<Outcome>,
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
    #[serde(skip)]
    pub longest: Timeline,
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
    /// Dollars for input, without the pipeline.
    #[serde(serialize_with = "to_millionths")]
    pub bill: f64,
    #[serde(serialize_with = "to_millionths")]
    pub bill_saved: f64,
}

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

/// The size of each request of one thread.
#[derive(Debug, Default)]
pub struct Timeline {
    pub file: String,
    pub points: Vec<Point>,
}

#[derive(Debug)]
pub struct Point {
    pub request: usize,
    pub before: usize,
    pub after: usize,
}

impl Report {
    pub(super) fn new(prices: Prices) -> Self {
        let Prices { per_million_tokens, cache_read, cache_write, preamble_tokens } = prices;
        let assumptions = vec![
            format!(
                "Input costs ${per_million_tokens} a million tokens, times {cache_read} for the prefix that stayed the \
                 same and {cache_write} for the rest. The cache never expires."
            ),
            format!(
                "The system prompt and tool definitions, which logs leave out, take at least {} tokens.",
                number(preamble_tokens)
            ),
            "The agent acts as it did and retrieves nothing. Real retrievals cost some of the saving.".into(),
            "Tokens are o200k_base. Output, thinking and images are not counted.".into(),
        ];
        Self { files: 0, requests: 0, damaged_lines: 0, prices, assumptions, pipelines: Vec::new() }
    }

    /// The assumptions, and then the pipelines' notes.
    pub(super) fn caveats(&self) -> impl Iterator<Item = String> {
        let notes = self.pipelines.iter().flat_map(|outcome| {
            outcome.notes.iter().map(|note| format!("With {}, in some requests: {note}.", outcome.name))
        });
        self.assumptions.iter().cloned().chain(notes)
    }

    /// What was read, in a sentence.
    pub(super) fn scope(&self) -> String {
        let read = format!("{} from {}.", counted(self.requests, "request"), counted(self.files, "file"));
        match self.damaged_lines {
            0 => read,
            lines => format!("{read} Skipped {}.", counted(lines, "damaged line")),
        }
    }
}

impl Row {
    pub(super) fn result(&mut self, tokens: usize, saved: usize) {
        self.results += 1;
        self.result_tokens += tokens;
        self.result_tokens_saved += saved;
    }

    /// A text is sent some `times`, for `price` a token in all.
    pub(super) fn send(&mut self, tokens: usize, saved: usize, times: usize, price: f64) {
        self.sent_tokens += tokens * times;
        self.sent_tokens_saved += saved * times;
        self.bill += tokens as f64 * price;
        self.bill_saved += saved as f64 * price;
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
    }
}

/// In cents, or finer where cents would show nothing.
pub(super) fn dollars(amount: f64) -> String {
    let digits = if amount != 0.0 && amount.abs() < 0.01 { 4 } else { 2 };
    format!("{}${:.digits$}", if amount < 0.0 { "-" } else { "" }, amount.abs())
}

fn to_millionths<S: Serializer>(amount: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64((amount * 1e6).round() / 1e6)
}
