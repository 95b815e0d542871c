//! `wring stats`

use std::fmt::{self, Display};

use anstyle::Style;
use anyhow::Context;

use super::{Settings, emit_json, show};
use crate::bill::{Basis, Prices};
use crate::ccr::store::today;
use crate::ledger::{Bill, KEPT_DAYS, Line, Summary};
use crate::view::{BOLD, DIM, Table, YELLOW, counted, dollars, number, printable, share};

/// The most tools or filters in a table. `--json` has them all.
const ROWS: usize = 15;

#[derive(clap::Args)]
pub struct Stats {
    /// How many days to cover, up to today in UTC
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = 1..=i64::from(KEPT_DAYS))]
    days: i64,
    /// Show only the dollars of each principal, or of each model
    #[arg(long, value_name = "WHAT")]
    by: Option<By>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum By {
    Principal,
    Model,
}

impl Stats {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let (prices, principal) = (settings.prices()?, settings.named_principal());
        let days = (today() + 1).saturating_sub(self.days.try_into()?)..=today();
        let summary =
            Summary::read(settings.ledger()?.as_ref(), days, principal, &prices).context("cannot read the ledger")?;
        if self.json {
            emit_json(&summary)
        } else {
            show(Shown { summary: &summary, by: self.by, principal, prices: &prices })
        }
    }
}

struct Shown<'a> {
    summary: &'a Summary,
    by: Option<By>,
    principal: Option<&'a str>,
    prices: &'a Prices,
}

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { from, to, bills, days, .. } = self.summary;
        let whose = self.principal.map(|name| format!(" for principal {name}")).unwrap_or_default();
        if days.is_empty() && bills.principals.is_empty() {
            return writeln!(
                f,
                "Nothing was compressed{whose} from {from} to {to}. `wring replay` shows what you would save."
            );
        }
        writeln!(f, "{BOLD}Saved {}.{BOLD:#}\nFrom {from} to {to}, in UTC{whose}.", bills.bill.headline())?;
        bills.bill.remarks().iter().try_for_each(|remark| writeln!(f, "{YELLOW}{remark}.{YELLOW:#}"))?;
        for model in &bills.models {
            if let Basis::Relative(relative) = self.prices.quote(&model.name).basis {
                writeln!(f, "{DIM}{} is priced as {relative}: see --prices.{DIM:#}", printable(&model.name))?;
            }
        }
        if self.by.map_or(bills.principals.len() > 1, |by| by == By::Principal) {
            write!(f, "{}", bills_table("principal", &bills.principals))?;
        }
        if self.by.map_or(bills.bill.dollars.bill + bills.bill.estimate.bill > 0.0, |by| by == By::Model) {
            write!(f, "{}", bills_table("model", &bills.models))?;
        }
        if self.by.is_none() { self.tokens(f) } else { Ok(()) }
    }
}

impl Shown<'_> {
    fn tokens(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { total, days, engines, tools, filters, providers, .. } = self.summary;
        writeln!(f, "\nIn tokens, with each of {} counted once:", counted(total.results, "tool result"))?;
        write!(f, "{}", table("day", days.iter().chain((days.len() > 1).then_some(total)), false))?;
        for (name, lines) in [("engine", engines), ("tool", tools), ("filter", filters)] {
            write!(f, "{}", table(name, lines.iter().take(ROWS), true))?;
            if lines.len() > ROWS {
                writeln!(f, "{DIM}and {} more (see --json){DIM:#}", lines.len() - ROWS)?;
            }
        }

        let mut table = Table::new(&["provider", "input tokens", "read from cache", "written to cache", "hit rate"]);
        for provider in providers {
            let [input, read, written] =
                [provider.input_tokens, provider.cache_read_tokens, provider.cache_write_tokens];
            let rate = share(read as f64, input as f64);
            table.row([provider.name.clone(), number(input), number(read), number(written), rate]);
        }
        write!(f, "{table}")
    }
}

/// `bill` is what would have been paid without us. The last column is there only if some request had no usage.
fn bills_table(name: &str, bills: &[Bill]) -> Table {
    let headings = [name, "requests", "tokens saved", "bill", "paid", "saved", "share", "also saved (estimate)"];
    let has_estimates = bills.iter().any(|bill| bill.estimated_requests > 0);
    let mut table = Table::new(&headings[..headings.len() - usize::from(!has_estimates)]);
    for bill in bills {
        let known = |amount: f64, is_known: bool| if is_known { dollars(amount) } else { "-".into() };
        let amounts =
            [bill.dollars.bill, bill.dollars.paid, bill.dollars.saved].map(|it| known(it, bill.dollars.paid > 0.0));
        let percent = bill.saved_percent.map_or("-".into(), |percent| format!("{percent:.1}%"));
        let first = [bill.name.clone(), number(bill.requests), number(bill.saved_tokens)];
        table.row(
            first.into_iter().chain(amounts).chain([percent, known(bill.estimate.saved, bill.estimated_requests > 0)]),
        );
    }
    table
}

fn table<'a>(name: &str, lines: impl Iterator<Item = &'a Line>, warns: bool) -> Table {
    let mut table = Table::new(&[name, "results", "tokens", "saved", "retrieved", "net", "", "cuts retrieved", "<"]);
    for line in lines {
        let (style, warning) = match warns && line.often_retrieved {
            true => (YELLOW, "← often retrieved"),
            false => (Style::new(), ""),
        };
        let counts = [line.results, line.original_tokens, line.saved_tokens, line.retrieved_tokens].map(number);
        let cuts = format!("{} of {}", number(line.cuts_retrieved), number(line.cuts));
        let rest = [number(line.net_saved_tokens), net_share(line), cuts, warning.into()];
        table.styled_row(style, [line.name.clone()].into_iter().chain(counts).chain(rest));
    }
    table
}

fn net_share(line: &Line) -> String {
    share(line.net_saved_tokens as f64, line.original_tokens as f64)
}
