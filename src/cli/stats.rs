//! `wring stats`

use std::fmt::{self, Display};

use anstyle::Style;
use anyhow::Context;

use super::{Settings, emit_json, show};
use crate::ledger::{self, KEPT_DAYS, Line, Summary};
use crate::view::{BOLD, DIM, Table, YELLOW, counted, number, share};

/// The most tools or filters in a table. `--json` has them all.
const ROWS: usize = 15;

#[derive(clap::Args)]
pub struct Stats {
    /// How many days to cover, up to today in UTC
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = 1..=i64::from(KEPT_DAYS))]
    days: i64,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

impl Stats {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let state_dir = settings.state_dir()?;
        let summary = Summary::read(&state_dir, self.days.try_into()?)
            .with_context(|| format!("cannot read {}", ledger::directory(&state_dir).display()))?;
        if self.json { emit_json(&summary) } else { show(Shown(&summary)) }
    }
}

struct Shown<'a>(&'a Summary);

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { from, to, total, resent, days, engines, tools, filters, providers } = self.0;
        if days.is_empty() {
            return writeln!(
                f,
                "Nothing was compressed from {from} to {to}. `wring replay` shows what you would save."
            );
        }
        writeln!(
            f,
            "{BOLD}Saved {} tokens net of retrievals: {} of {}, each counted once.{BOLD:#}",
            number(total.net_saved_tokens),
            net_share(total),
            counted(total.results, "tool result"),
        )?;
        writeln!(f, "From {from} to {to}, in UTC.")?;
        write!(f, "{}", table("day", days.iter().chain((days.len() > 1).then_some(total)), false))?;
        for (name, lines) in [("engine", engines), ("tool", tools), ("filter", filters)] {
            write!(f, "{}", table(name, lines.iter().take(ROWS), true))?;
            if lines.len() > ROWS {
                writeln!(f, "{DIM}and {} more (see --json){DIM:#}", lines.len() - ROWS)?;
            }
        }

        let mut table = Table::new(&["provider", "input tokens", "read from cache", "written to cache", "hit rate"]);
        for provider in providers {
            let usage = provider.usage;
            let [input, read, written] = [usage.input_tokens, usage.cache_read_tokens, usage.cache_write_tokens];
            let rate = share(read as f64, input as f64);
            table.row([provider.name.clone(), number(input), number(read), number(written), rate]);
        }
        writeln!(
            f,
            "{table}\nCounted on every resend, {} went with {} fewer tokens ({}), before retrievals.\n\
             {DIM}That overstates the money saved: providers bill most resent tokens as cheap cache reads.{DIM:#}",
            counted(resent.requests, "request"),
            number(resent.saved_tokens),
            share(resent.saved_tokens as f64, resent.original_tokens as f64),
        )
    }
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
