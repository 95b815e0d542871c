//! The report, as one HTML page. It has no script and loads nothing, and its policy forbids both.

mod charts;
mod example;

use std::fmt::{self, Display, Write};

use super::Report;
use super::report::{Outcome, Row, dollars};
use crate::text::file_name;
use crate::view::{self, number, share};

const TOOLS: usize = 12;
const FILES: usize = 12;
const EXAMPLES: usize = 24;
const OPEN_EXAMPLES: usize = 3;

/// Text that is not ours, on one line. Every such text reaches the page through this.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        view::printable(self.0).chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            c => f.write_char(c),
        })
    }
}

impl Report {
    pub fn page(&self) -> String {
        let mut page = String::new();
        write_page(&mut page, self).expect("a string takes every write");
        page
    }
}

fn write_page(page: &mut String, report: &Report) -> fmt::Result {
    let Some(first) = report.pipelines.first() else { return Ok(()) };
    let (name, saved) = (Text(&first.name), share(first.total.bill_saved, first.total.bill));
    write!(
        page,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tokenwring replay</title>
<style>{style}</style>
<main>
<header><p class="brand">tokenwring replay</p>
<h1>The {name} pipeline would have saved <em>{saved}</em> of the input bill</h1>
<p class="note">{scope}</p></header>
"#,
        style = include_str!("style.css"),
        scope = report.scope(),
    )?;
    figures(page, &first.total)?;
    if report.pipelines.len() > 1 {
        let named = |outcome: &Outcome| Row { name: outcome.name.clone(), ..outcome.total.clone() };
        charts::bills(page, "Pipelines compared", &report.pipelines.iter().map(named).collect::<Vec<_>>())?;
    }
    charts::bills(page, "Where the bill goes, by tool", &Row::top(&first.tools, TOOLS))?;
    charts::engines(page, first)?;
    charts::timeline(page, &first.longest)?;
    if first.files.len() > 1 {
        let short = |row: &Row| Row { name: file_name(&row.name).to_owned(), ..row.clone() };
        charts::bills(page, "By file", &Row::top(&first.files.iter().map(short).collect::<Vec<_>>(), FILES))?;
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
    page.push_str("<section><h2>What is assumed</h2><ul>");
    report.caveats().try_for_each(|caveat| write!(page, "<li>{}</li>", Text(&caveat)))?;
    writeln!(page, "</ul></section>\n</main>\n</html>")
}

fn figures(page: &mut String, total: &Row) -> fmt::Result {
    let tokens = |all: usize, saved: usize| {
        (share(saved as f64, all as f64), format!("{} → {} tokens", number(all), number(all - saved)))
    };
    let bill = format!("{} → {}", dollars(total.bill), dollars(total.bill - total.bill_saved));
    page.push_str("<div class=\"figures\">");
    for (title, (saved, change)) in [
        ("Input bill, with caching", (share(total.bill_saved, total.bill), bill)),
        ("Tool results, each counted once", tokens(total.result_tokens, total.result_tokens_saved)),
        ("All requests, with resends", tokens(total.sent_tokens, total.sent_tokens_saved)),
    ] {
        write!(page, "<div><h2>{title}</h2><p><b>{saved}</b> saved</p><p class=\"note\">{change}</p></div>")?;
    }
    writeln!(page, "</div>")
}
