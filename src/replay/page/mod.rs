//! The report, as one HTML page. It has no script and loads nothing, and its policy forbids both.

mod bars;
mod example;
mod timeline;

use std::fmt::{self, Display, Write};

use super::Report;
use super::tables::files_table;
use crate::view::{self, share};

const KEY: &str = r#"<span class="key"><i class="paid"></i>still paid <i class="saved"></i>saved</span>"#;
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
<h1>The {name} pipeline would have saved <em>{saved}</em> of {bill}</h1>
<p class="note">{scope}</p></header>
"#,
        style = include_str!("style.css"),
        bill = report.bill_name(),
        scope = report.scope(&first.total),
    )?;
    bars::write(page, &report.spending_table(first))?;
    bars::write(page, &report.levers_table(first))?;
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
    page.push_str("<section><h2>What is assumed</h2><ul>");
    report.caveats().try_for_each(|caveat| write!(page, "<li>{}</li>", Text(&caveat)))?;
    writeln!(page, "</ul></section>\n</main>\n</html>")
}
