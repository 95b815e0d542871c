//! The report, as one HTML page.

mod example;
mod timeline;

use std::fmt::{self, Write};

use super::Report;
use super::report::Outcome;
use super::tables::files_table;
use crate::view::page::{self, Text, bars};
use crate::view::share;

const EXAMPLES: usize = 24;
const OPEN_EXAMPLES: usize = 3;

impl Report {
    pub fn page(&self) -> String {
        let Some(first) = self.pipelines.first() else { return String::new() };
        let (name, saved) = (Text(&first.name), share(first.total.bill_saved, first.total.bill));
        let headline = format!("The {name} pipeline would have saved <em>{saved}</em> of {}", self.bill_name());
        page::of("replay", &headline, &self.scope(&first.total), |page| write_sections(page, self, first))
    }
}

fn write_sections(page: &mut String, report: &Report, first: &Outcome) -> fmt::Result {
    bars::write(page, &report.spending_table(first))?;
    bars::write(page, &report.levers_table())?;
    write_advice(page, report)?;
    timeline::write(page, &report.costliest)?;
    for section in report.detail_tables(first).iter().chain([&files_table(first)]) {
        bars::write(page, section)?;
    }
    if !first.examples.is_empty() {
        page.push_str(
            "<section><h2>Before and after</h2><p class=\"note\">The largest saving for each tool and technique, \
             so these are not typical results.</p>\n",
        );
        for (at, example) in first.examples.iter().take(EXAMPLES).enumerate() {
            example::write(page, example, at < OPEN_EXAMPLES)?;
        }
        page.push_str("</section>\n");
    }
    page::list(page, "What is assumed", report.caveats())
}

fn write_advice(page: &mut String, report: &Report) -> fmt::Result {
    if report.clients.is_empty() {
        return Ok(());
    }
    page.push_str("<section><h2>What to set up</h2>");
    for advice in &report.clients {
        write!(page, "<p>{}</p><p>", Text(&advice.verdict))?;
        advice.commands.iter().try_for_each(|command| write!(page, "<code>{}</code><br>", Text(command)))?;
        page.push_str("</p>");
    }
    writeln!(page, "</section>")
}
