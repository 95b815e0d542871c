//! `wring stats`

mod page;

use std::fmt::{self, Display};
use std::path::PathBuf;

use anstyle::Style;
use anyhow::Context;

use super::log::conversations_table;
use super::output::{emit_json, show};
use super::period::Period;
use super::trial;
use crate::bill::Basis;
use crate::ledger::{Bill, ConversationId, KEPT_DAYS, Line, ResultSums, Scope, Summary};
use crate::settings::Settings;
use crate::view::{self, BOLD, DIM, Table, YELLOW, counted, dollars, number, printable, share};

const USUAL_DAYS: u32 = 30;
/// The most tools or filters in a table, and the most conversations. `--json` has them all.
const ROWS: usize = 15;
const CONVERSATIONS: usize = 50;
const ONE_REPLICA: &str = "This is one replica's ledger: those that share its store each count their own requests. \
                           Prometheus adds them up, and so does `wring trial` from their exported trails";

#[derive(clap::Args)]
pub struct Stats {
    #[command(flatten)]
    period: Period,
    /// Only this conversation, such as a session's id
    #[arg(long, value_name = "ID")]
    conversation: Option<ConversationId>,
    /// Show only the dollars of each of these
    #[arg(long, value_name = "WHAT")]
    by: Option<By>,
    /// Also write a page: dollars by day, team and model, and the trial
    #[arg(long, value_name = "FILE", value_parser = view::page::path)]
    html: Option<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum By {
    Principal,
    Model,
    Day,
    Conversation,
}

impl Stats {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let (prices, ledger) = (settings.prices()?, settings.ledger()?);
        // A conversation is wanted whole, however long ago it began.
        let days = self.period.days(if self.conversation.is_some() { KEPT_DAYS } else { USUAL_DAYS })?;
        let (principal, conversation) = (settings.named_principal(), self.conversation.as_ref());
        let scope = Scope { days, principal, conversation, prices: &prices };
        let summary = Summary::read(ledger.as_ref(), &scope).and_then(|summary| match self.by {
            Some(By::Conversation) => summary.with_conversations(ledger.as_ref(), &scope),
            _ => Ok(summary),
        });
        let mut summary = summary.context("cannot read the ledger")?;
        summary.is_one_replica |= settings.store.is_some();
        let shown = Shown { summary: &summary, by: self.by, scope: &scope };
        if let Some(path) = &self.html {
            let trial = trial::of_ledger(ledger.as_ref(), &scope, None)?;
            let remarks = shown.remarks().chain(shown.stand_ins()).collect();
            view::page::save(path, &page::of(&summary, &trial, &shown.period(), remarks))?;
        }
        if self.json { emit_json(&summary) } else { show(shown) }
    }
}

struct Shown<'a> {
    summary: &'a Summary,
    by: Option<By>,
    scope: &'a Scope<'a>,
}

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { from, to, bills, bills_by_day, results, conversations, .. } = self.summary;
        let is_empty = bills.principals.is_empty() && results.as_ref().is_none_or(|sums| sums.days.is_empty());
        if is_empty {
            let whose = self.whose();
            writeln!(
                f,
                "Nothing was compressed{whose} from {from} to {to}. `wring replay` shows what you would save."
            )?;
        } else {
            writeln!(f, "{BOLD}Saved {}.{BOLD:#}\n{}", bills.bill.headline(), self.period())?;
        }
        self.remarks().try_for_each(|remark| writeln!(f, "{YELLOW}{remark}{YELLOW:#}"))?;
        self.stand_ins().try_for_each(|remark| writeln!(f, "{DIM}{remark}{DIM:#}"))?;
        if self.by.map_or(bills.principals.len() > 1, |by| by == By::Principal) {
            write!(f, "{}", bills_table("principal", &bills.principals))?;
        }
        if self.by.map_or(bills.bill.dollars.bill + bills.bill.estimate.bill > 0.0, |by| by == By::Model) {
            write!(f, "{}", bills_table("model", &bills.models))?;
        }
        if self.by == Some(By::Day) {
            write!(f, "{}", bills_table("day", bills_by_day))?;
        }
        if let Some(all) = conversations {
            write!(f, "{}", conversations_table(all.iter().take(CONVERSATIONS)))?;
            write_rest(f, all.len(), CONVERSATIONS)?;
        }
        if self.by.is_none() && !is_empty {
            results.iter().try_for_each(|results| write_results(f, results))?;
            self.write_providers(f)?;
        }
        Ok(())
    }
}

impl Shown<'_> {
    fn whose(&self) -> String {
        let principal = self.scope.principal.map(|name| format!(" for principal {name}"));
        principal.into_iter().chain(self.scope.conversation.map(|id| format!(" in conversation {id}"))).collect()
    }

    fn period(&self) -> String {
        format!("From {} to {}, in UTC{}.", self.summary.from, self.summary.to, self.whose())
    }

    fn remarks(&self) -> impl Iterator<Item = String> {
        let replica = self.summary.is_one_replica.then(|| ONE_REPLICA.to_owned());
        replica.into_iter().chain(self.summary.bills.bill.remarks()).map(|remark| remark + ".")
    }

    fn stand_ins(&self) -> impl Iterator<Item = String> {
        self.summary.bills.models.iter().filter_map(|model| match self.scope.prices.quote(&model.name).basis {
            Basis::Relative(relative) => {
                Some(format!("{} is priced as {relative}: see --prices.", printable(&model.name)))
            }
            _ => None,
        })
    }

    fn write_providers(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["provider", "input tokens", "read from cache", "written to cache", "hit rate"]);
        for provider in &self.summary.providers {
            let [input, read, written] =
                [provider.input_tokens, provider.cache_read_tokens, provider.cache_write_tokens];
            let rate = share(read as f64, input as f64);
            table.row([provider.name.clone(), number(input), number(read), number(written), rate]);
        }
        write!(f, "{table}")
    }
}

fn write_results(f: &mut fmt::Formatter<'_>, results: &ResultSums) -> fmt::Result {
    let ResultSums { total, days, engines, tools, filters } = results;
    writeln!(f, "\nIn tokens, with each of {} counted once:", counted(total.results, "tool result"))?;
    write!(f, "{}", table("day", days.iter().chain((days.len() > 1).then_some(total)), false))?;
    for (name, lines) in [("engine", engines), ("tool", tools), ("filter", filters)] {
        write!(f, "{}", table(name, lines.iter().take(ROWS), true))?;
        write_rest(f, lines.len(), ROWS)?;
    }
    Ok(())
}

fn write_rest(f: &mut fmt::Formatter<'_>, rows: usize, shown: usize) -> fmt::Result {
    if rows > shown { writeln!(f, "{DIM}and {} more (see --json){DIM:#}", number(rows - shown)) } else { Ok(()) }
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
