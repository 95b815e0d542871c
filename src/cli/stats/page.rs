//! `wring stats --html`

use std::fmt::{self, Write};

use crate::ledger::{Bill, Summary};
use crate::trial::Trial;
use crate::view::page::bars::{self, Line, Section};
use crate::view::page::{self, Text};
use crate::view::{counted, dollars, number};

/// The most teams or models in a table.
const ROWS: usize = 40;
const ASSUMED: &str = "The bill is what would have been paid without tokenwring, if the agents had acted the same. \
                       Only a trial (--holdout) measures whether they did.";

/// `scope` says what is covered, and `remarks` what is left out.
pub fn of(summary: &Summary, trial: &Trial, scope: &str, remarks: Vec<String>) -> String {
    let bill = &summary.bills.bill;
    let headline = match bill.saved_percent {
        Some(percent) if bill.dollars.bill > 0.0 && percent >= 0.0 => {
            format!("Saved <em>{percent:.1}%</em> of a bill of {}", dollars(bill.dollars.bill))
        }
        _ => format!("Saved {}", Text(&bill.headline())),
    };
    let note = format!("{} {}, net of retrievals.", Text(scope), counted(bill.requests, "request"));
    page::of("stats", &headline, &note, |page| {
        if trial.has_begun() {
            trial.write_section(page, &format!("The trial. {}", trial.sentence()))?;
        }
        write_bills(page, "By day", &summary.bills_by_day, usize::MAX)?;
        write_bills(page, "By team (principal)", &summary.bills.principals, ROWS)?;
        write_bills(page, "By model", &summary.bills.models, ROWS)?;
        page::list(page, "What is assumed", [ASSUMED.to_owned()].into_iter().chain(remarks))
    })
}

fn write_bills(page: &mut String, title: &'static str, bills: &[Bill], most: usize) -> fmt::Result {
    let priced = bills.iter().filter(|bill| bill.dollars.paid > 0.0);
    let line = |bill: &Bill| Line::of_bill(&bill.name, &[number(bill.requests)], bill.dollars.bill, bill.dollars.saved);
    let lines = priced.clone().take(most).map(line).collect();
    bars::write(page, &Section { title, headings: &["", "requests", "bill", "saved", "share"], lines })?;
    match priced.count().saturating_sub(most) {
        0 => Ok(()),
        more => writeln!(page, "<p class=\"note\">And {} more, which --json has.</p>", number(more)),
    }
}
