//! The report, for a terminal.

use std::fmt;

use super::Report;
use crate::view::page::bars::Section;
use crate::view::{BOLD, DIM, Table, printable, share};

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(first) = self.pipelines.first().filter(|_| self.requests > 0) else {
            return writeln!(f, "{}", self.left_out().unwrap_or_default());
        };
        let (name, saved) = (printable(&first.name), share(first.total.bill_saved, first.total.bill));
        writeln!(f, "{BOLD}The {name} pipeline would have saved {saved} of {}.{BOLD:#}", self.bill_name())?;
        writeln!(f, "{}", self.scope(&first.total))?;
        write!(f, "{}", table(&self.spending_table(first)))?;

        let levers = self.levers_table();
        if !levers.lines.is_empty() {
            writeln!(f, "\n{}:{}", levers.title, table(&levers))?;
        }
        for (catch, command) in levers.lines.iter().filter_map(|line| line.advice.as_ref()) {
            writeln!(f, "{command}\n  {DIM}{catch}{DIM:#}")?;
        }
        self.detail_tables(first).iter().try_for_each(|section| write!(f, "{}", table(section)))?;
        writeln!(f, "\nAssumed:")?;
        self.caveats().try_for_each(|caveat| writeln!(f, "{DIM}- {}{DIM:#}", printable(&caveat)))?;

        self.clients.iter().try_for_each(|advice| writeln!(f, "\n{BOLD}{}{BOLD:#}", advice.verdict))?;
        if self.commands().next().is_some() {
            writeln!(f, "\nTo set that up for good, with the catches above:\n")?;
        }
        self.commands().try_for_each(|command| writeln!(f, "{}", printable(command)))
    }
}

fn table(section: &Section) -> Table {
    let mut table = Table::new(section.headings);
    section.lines.iter().for_each(|line| table.row([&line.name].into_iter().chain(&line.cells).cloned()));
    table
}
