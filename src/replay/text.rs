//! The report, for a terminal.

use std::fmt;

use super::Report;
use super::report::{Row, dollars};
use crate::view::{BOLD, DIM, Table, number, printable, share};

const TOOLS: usize = 12;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(first) = self.pipelines.first() else { return Ok(()) };
        let total = &first.total;
        let (name, saved) = (printable(&first.name), share(total.bill_saved, total.bill));
        writeln!(f, "{BOLD}The {name} pipeline would have saved {saved} of the input bill.{BOLD:#}")?;
        writeln!(f, "{}", self.scope())?;

        let mut table = Table::new(&["", "without", "with", "saved"]);
        for (name, tokens, saved) in [
            ("tokens of tool results, each once", total.result_tokens, total.result_tokens_saved),
            ("tokens of all requests, with resends", total.sent_tokens, total.sent_tokens_saved),
        ] {
            table.row([name.into(), number(tokens), number(tokens - saved), share(saved as f64, tokens as f64)]);
        }
        let [without, with] = [total.bill, total.bill - total.bill_saved].map(dollars);
        table.row(["input bill, with caching".into(), without, with, saved]);
        write!(f, "{table}")?;

        let mut table = Table::new(&["tool", "results", "tokens", "saved", "bill", "bill saved"]);
        for row in Row::top(&first.tools, TOOLS) {
            let [results, tokens] =
                [row.results, row.result_tokens].map(|n| if n == 0 { "-".into() } else { number(n) });
            let saved = share(row.result_tokens_saved as f64, row.result_tokens as f64);
            table.row([row.name, results, tokens, saved, dollars(row.bill), dollars(row.bill_saved)]);
        }
        write!(f, "{table}")?;

        let mut table = Table::new(&["engine", "results", "tokens saved", "bill saved", "of the bill"]);
        for row in &first.engines {
            let (saved, part) = (dollars(row.bill_saved), share(row.bill_saved, total.bill));
            table.row([row.name.clone(), number(row.results), number(row.result_tokens_saved), saved, part]);
        }
        write!(f, "{table}")?;

        let mut table = Table::new(&["pipeline", "results saved", "requests saved", "bill", "bill saved", "rewrites"]);
        for outcome in self.pipelines.iter().filter(|_| self.pipelines.len() > 1) {
            let total = &outcome.total;
            table.row([
                outcome.name.clone(),
                share(total.result_tokens_saved as f64, total.result_tokens as f64),
                share(total.sent_tokens_saved as f64, total.sent_tokens as f64),
                dollars(total.bill - total.bill_saved),
                share(total.bill_saved, total.bill),
                number(outcome.rewrites),
            ]);
        }
        writeln!(f, "{table}\nAssumed:")?;
        self.caveats().try_for_each(|caveat| writeln!(f, "{DIM}- {}{DIM:#}", printable(&caveat)))
    }
}
