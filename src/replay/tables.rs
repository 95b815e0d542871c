//! The report's tables. The terminal and the page both show these, so their figures cannot differ.

use super::report::{Outcome, Report, Row};
use crate::text::file_name;
use crate::view::page::bars::{Line, Section};
use crate::view::{dollars, number, share};

const ROWS: usize = 12;

impl Report {
    pub(super) fn spending_table(&self, first: &Outcome) -> Section {
        let parts = [
            ("Reading the cache", self.spending.cache_reads),
            ("New text", self.spending.new_text),
            ("Old text again, after a pause", self.spending.expired),
            ("Old text again, for other reasons", self.spending.missed),
            ("Output", self.spending.output),
            ("Advisors and searches", self.spending.extras),
        ];
        let line = |(name, paid): (&str, f64)| {
            let cells = vec![dollars(paid), share(paid, first.total.bill)];
            Line { name: name.into(), cells, paid, ..Line::default() }
        };
        let lines = parts.into_iter().filter(|(_, paid)| *paid > 0.0).map(line).collect();
        Section { title: "Where the money went", headings: &["spent on", "bill", "share"], lines }
    }

    /// Only those that would have changed the bill.
    pub(super) fn levers_table(&self) -> Section {
        let lines = self.levers.iter().filter(|lever| lever.saved.abs() > 1e-9).map(|lever| {
            let [saved, total] = [lever.saved, lever.total_saved].map(|dollars| share(dollars, lever.bill));
            Line {
                name: lever.name.into(),
                cells: vec![lever.client.unwrap_or("-").into(), dollars(lever.saved), saved, total],
                paid: 0.0,
                saved: lever.saved,
                advice: Some((lever.catch.clone(), lever.command.clone())),
            }
        });
        Section {
            title: "What each lever would have added (simulated; they overlap)",
            headings: &["lever", "client", "saved", "of its bill", "with pipeline"],
            lines: lines.collect(),
        }
    }

    /// The lines to paste.
    pub(super) fn commands(&self) -> impl Iterator<Item = &String> {
        self.clients.iter().flat_map(|advice| &advice.commands)
    }

    /// The tables that follow those two.
    pub(super) fn detail_tables(&self, first: &Outcome) -> [Section; 4] {
        let pipelines = self.pipelines.iter().filter(|_| self.pipelines.len() > 1).map(|outcome| {
            let Row { bill, bill_saved: saved, result_tokens, result_tokens_saved, .. } = outcome.total;
            let cut = share(result_tokens_saved as f64, result_tokens as f64);
            Line::of_bill(&outcome.name, &[cut, number(outcome.rewrites)], bill, saved)
        });
        let models =
            self.models.iter().map(|it| Line::of_bill(&it.name, &[number(it.requests)], it.bill, it.bill_saved));
        let engines = first.engines.iter().map(|row| {
            let (saved, part) = (dollars(row.bill_saved), share(row.bill_saved, first.total.bill));
            let cells = vec![number(row.results), number(row.result_tokens_saved), saved, part];
            Line { name: row.name.clone(), cells, saved: row.bill_saved, ..Line::default() }
        });
        [
            Section {
                title: "Pipelines compared",
                headings: &["pipeline", "results cut by", "rewrites", "bill", "saved", "share"],
                lines: pipelines.collect(),
            },
            Section {
                title: "By model",
                headings: &["model", "requests", "bill", "saved", "share"],
                lines: models.collect(),
            },
            Section {
                title: "By tool",
                headings: &["tool", "result tokens", "cut by", "bill", "saved", "share"],
                lines: lines(&first.tools, |name| name),
            },
            Section {
                title: "By engine",
                headings: &["engine", "results", "tokens cut", "saved", "of the bill"],
                lines: engines.collect(),
            },
        ]
    }
}

pub fn files_table(first: &Outcome) -> Section {
    let lines = if first.files.len() > 1 { lines(&first.files, file_name) } else { Vec::new() };
    Section { title: "By file", headings: &["file", "result tokens", "cut by", "bill", "saved", "share"], lines }
}

fn lines(rows: &[Row], name: fn(&str) -> &str) -> Vec<Line> {
    let line = |row: &Row| {
        let tokens = if row.results == 0 { "-".into() } else { number(row.result_tokens) };
        let cut = share(row.result_tokens_saved as f64, row.result_tokens as f64);
        Line::of_bill(name(&row.name), &[tokens, cut], row.bill, row.bill_saved)
    };
    Row::top(rows, ROWS).iter().map(line).collect()
}
