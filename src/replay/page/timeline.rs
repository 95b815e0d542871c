//! One session, request by request: the size of its context, and what it has cost so far.

use std::fmt::{self, Write};

use crate::replay::session::{Session, Step};
use crate::text::file_name;
use crate::view::page::{KEY, Text};
use crate::view::{dollars, number};

/// The plot's edges, in a picture that is 1000 wide.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 960.0;
const TOP: f64 = 22.0;
const BOTTOM: f64 = 170.0;
/// More points than this could not be told apart.
const MAX_POINTS: usize = 2_000;

pub fn write(page: &mut String, session: &Session) -> fmt::Result {
    let steps = &session.steps[..];
    if steps.len() < 2 {
        return Ok(());
    }
    let count = |has: fn(&Step) -> bool| number(steps.iter().filter(|step| has(step)).count());
    write!(
        page,
        "<section><h2>The costliest session</h2><p class=\"note\">{} {KEY} <span class=\"key\">\
         <i class=\"cold\"></i>cold starts: {} <i class=\"compacted\"></i>compactions: {}</span></p>",
        Text(file_name(&session.file)),
        count(Step::is_cold),
        count(|step| step.follows_compaction),
    )?;
    let sizes = steps.iter().map(|step| [step.logged, step.shortened].map(|billed| billed.tokens.context()));
    chart(page, "Context, in tokens", steps, &sizes.collect::<Vec<_>>(), |tokens| number(tokens as u64))?;
    let costs = steps.iter().scan([0.0; 2], |sums, step| {
        *sums = [sums[0] + step.bill(), sums[1] + step.bill() - step.saved()];
        Some(*sums)
    });
    chart(page, "Cost so far", steps, &costs.collect::<Vec<_>>(), dollars)?;
    writeln!(page, "</section>")
}

/// `values` has each request's figure without the pipeline, and with it.
fn chart(page: &mut String, title: &str, steps: &[Step], values: &[[f64; 2]], label: fn(f64) -> String) -> fmt::Result {
    let (last, largest) = (values.len() - 1, values.iter().flatten().fold(1e-6, |a: f64, &b| a.max(b)));
    let (unit, end) = (round_step(largest), values[last].map(label));
    let lines = (largest / unit).ceil();
    let x = |at: usize| LEFT + (RIGHT - LEFT) * at as f64 / last as f64;
    let y = |value: f64| BOTTOM - (BOTTOM - TOP) * value.max(0.0) / (lines * unit);

    let caption = format!("{title}: {} at the end, or {} with the pipeline", end[0], end[1]);
    write!(page, r#"<svg viewBox="0 0 1000 196" role="img" aria-label="{caption}">"#)?;
    write!(page, r#"<text class="caption" x="{LEFT}" y="12">{caption}</text>"#)?;
    for value in (0..=lines as usize).map(|line| line as f64 * unit) {
        write!(page, r#"<path class="grid" d="M{LEFT} {:.1}H{RIGHT}"/>"#, y(value))?;
        write!(
            page,
            r#"<text x="{}" y="{:.1}" text-anchor="end">{}</text>"#,
            LEFT - 8.0,
            y(value) + 4.0,
            label(value)
        )?;
    }
    for (side, class) in ["saved", "paid"].into_iter().enumerate() {
        write!(page, r#"<path class="{class}" d="M{LEFT} {BOTTOM}"#)?;
        for at in (0..last).step_by(last.div_ceil(MAX_POINTS)).chain([last]) {
            write!(page, "L{:.1} {:.1}", x(at), y(values[at][side]))?;
        }
        write!(page, r#"V{BOTTOM}Z"/>"#)?;
    }
    let marked = steps.iter().enumerate().filter(|(_, step)| step.follows_compaction || step.is_cold());
    for (at, step) in marked.take(MAX_POINTS) {
        let (x, y, request) = (x(at), y(values[at][0]), number(at + 1));
        if step.follows_compaction {
            write!(page, r#"<path class="compacted" d="M{x:.1} {TOP}V{BOTTOM}">"#)?;
            write!(page, "<title>Compacted before request {request}</title></path>")?;
        } else {
            let (minutes, cost) = (number((step.idle_seconds / 60.0).round() as u64), dollars(step.bill()));
            write!(page, r#"<circle class="cold" cx="{x:.1}" cy="{y:.1}" r="4">"#)?;
            write!(
                page,
                "<title>Request {request} missed the cache after {minutes} min, and cost {cost}</title></circle>"
            )?;
        }
    }
    let every = (round_step(last as f64) as usize).max(1);
    for request in (every..=last + 1).step_by(every) {
        write!(
            page,
            r#"<text x="{:.1}" y="186" text-anchor="middle">request {}</text>"#,
            x(request - 1),
            number(request)
        )?;
    }
    writeln!(page, "</svg>")
}

/// 1, 2 or 5 times a power of ten, of which at most five cover `span`.
fn round_step(span: f64) -> f64 {
    let power = 10_f64.powf((span / 5.0).log10().floor());
    [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| step * 5.0 >= span).unwrap_or(10.0 * power)
}
