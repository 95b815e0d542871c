//! Bars, which are rows of a table so that they read without colour, and a line chart.

use std::fmt::{self, Write};

use super::Text;
use crate::replay::report::{Outcome, Point, Row, Timeline, dollars};
use crate::text::file_name;
use crate::view::{number, share};

const KEY: &str = r#"<span class="key"><i class="paid"></i>still paid <i class="saved"></i>saved</span>"#;

/// Each row's bill, with the part that is saved.
pub fn bills(page: &mut String, title: &str, rows: &[Row]) -> fmt::Result {
    let widest = rows.iter().map(|row| row.bill.max(row.bill - row.bill_saved)).fold(0.0, f64::max);
    open_table(page, title, KEY, &["Result tokens", "Tokens saved", "Bill", "Bill saved"])?;
    for row in rows {
        let paid = bar("paid", row.bill - row.bill_saved, widest);
        let cells = [
            if row.results == 0 { "-".into() } else { number(row.result_tokens) },
            share(row.result_tokens_saved as f64, row.result_tokens as f64),
            dollars(row.bill),
            share(row.bill_saved, row.bill),
        ];
        write_row(page, &row.name, &(paid + &bar("saved", row.bill_saved, widest)), &cells)?;
    }
    writeln!(page, "</table></section>")
}

pub fn engines(page: &mut String, outcome: &Outcome) -> fmt::Result {
    if outcome.engines.is_empty() {
        return Ok(());
    }
    let widest = outcome.engines.iter().map(|row| row.bill_saved.abs()).fold(0.0, f64::max);
    open_table(page, "What each engine saves", "", &["Results", "Tokens saved", "Bill saved", "Of the bill"])?;
    for row in &outcome.engines {
        let bar = bar(if row.bill_saved < 0.0 { "lost" } else { "saved" }, row.bill_saved.abs(), widest);
        let (saved, part) = (dollars(row.bill_saved), share(row.bill_saved, outcome.total.bill));
        write_row(page, &row.name, &bar, &[number(row.results), number(row.result_tokens_saved), saved, part])?;
    }
    writeln!(page, "</table></section>")
}

fn open_table(page: &mut String, title: &str, key: &str, headings: &[&str]) -> fmt::Result {
    write!(page, "<section><h2>{title}</h2><table class=\"bars\"><tr><td></td><td>{key}</td>")?;
    headings.iter().try_for_each(|heading| write!(page, "<th scope=\"col\">{heading}</th>"))?;
    writeln!(page, "</tr>")
}

fn write_row(page: &mut String, name: &str, bars: &str, cells: &[String]) -> fmt::Result {
    write!(page, "<tr><th scope=\"row\" title=\"{0}\">{0}</th><td><div class=\"bar\">{bars}</div></td>", Text(name))?;
    cells.iter().try_for_each(|cell| write!(page, "<td>{cell}</td>"))?;
    writeln!(page, "</tr>")
}

fn bar(class: &str, value: f64, widest: f64) -> String {
    if value > 0.0 {
        format!(r#"<i class="{class}" style="width:{:.2}%"></i>"#, 100.0 * value / widest)
    } else {
        "".into()
    }
}

/// The size of each request, without the pipeline and with it.
pub fn timeline(page: &mut String, timeline: &Timeline) -> fmt::Result {
    let (left, right, top, bottom) = (64.0, 960.0, 10.0, 230.0);
    let [first, .., last] = timeline.points.as_slice() else { return Ok(()) };
    let largest = timeline.points.iter().map(|point| point.before).max().unwrap_or(0).max(1);
    let (step, requests) = (round_step(largest), last.request - first.request);
    let ceiling = largest.next_multiple_of(step);
    let x = |request: usize| left + (right - left) * (request - first.request) as f64 / requests as f64;
    let y = |tokens: usize| bottom - (bottom - top) * tokens as f64 / ceiling as f64;

    write!(
        page,
        "<section><h2>Tokens in each request</h2><p class=\"note\">The longest conversation, {}. {KEY}</p>\
         <svg viewBox=\"0 0 1000 256\" role=\"img\" aria-label=\"The last request has {} tokens in place of {}\">",
        Text(file_name(&timeline.file)),
        number(last.after),
        number(last.before),
    )?;
    for tokens in (0..=ceiling).step_by(step) {
        let (y, label) = (y(tokens), number(tokens));
        write!(page, r#"<path class="grid" d="M{left} {y:.1}H{right}"/>"#)?;
        write!(page, r#"<text x="{}" y="{:.1}" text-anchor="end">{label}</text>"#, left - 8.0, y + 4.0)?;
    }
    for class in ["saved", "paid"] {
        let tokens = |point: &Point| if class == "saved" { point.before } else { point.after };
        write!(page, r#"<path class="{class}" d="M{left} {bottom}"#)?;
        timeline
            .points
            .iter()
            .try_for_each(|point| write!(page, "L{:.1} {:.1}", x(point.request), y(tokens(point))))?;
        write!(page, r#"V{bottom}Z"/>"#)?;
    }
    let step = round_step(requests);
    for request in (first.request.next_multiple_of(step)..=last.request).step_by(step) {
        write!(page, r#"<text x="{:.1}" y="250" text-anchor="middle">request {}</text>"#, x(request), number(request))?;
    }
    writeln!(page, "</svg></section>")
}

/// 1, 2 or 5 times a power of ten, of which at most six cover `span`.
fn round_step(span: usize) -> usize {
    let steps = (0..12).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    steps.into_iter().find(|step| step * 6 >= span).unwrap_or(span)
}
