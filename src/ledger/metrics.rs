//! This process's totals by principal, model and arm, in Prometheus's text format.
//!
//! They are written here, and not recorded like the metrics in `telemetry`, because dollars are fractions, and because
//! the holder of a key is shown only its own.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Row, Spend};

type Sample = (&'static str, fn(&Spend) -> f64);

/// Each counter's name and meaning, whether it is in dollars, and its samples with their further labels.
const COUNTERS: [(&str, &str, bool, &[Sample]); 5] = [
    ("model_requests", "Requests, by principal and model.", false, &[("", |it| it.requests as f64)]),
    (
        "model_tokens_saved",
        "Tokens taken from requests, history included.",
        false,
        &[("", |it| it.tokens_saved as f64)],
    ),
    ("paid_dollars", "What the requests cost.", true, &[("", |it| it.dollars.paid)]),
    ("avoided_dollars", "What was taken off the bill, before the overhead.", true, &[("", |it| it.dollars.avoided)]),
    (
        "overhead_dollars",
        "What was added to the bill, by cause.",
        true,
        &[
            (r#",cause="retrievals""#, |it| it.dollars.retrievals),
            (r#",cause="keep_warm""#, |it| it.dollars.keep_warm),
            (r#",cause="cache_writes""#, |it| it.dollars.cache_writes),
        ],
    ),
];

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Retrievals {
    count: usize,
    tokens: usize,
}

impl Retrievals {
    pub fn add(&mut self, tokens: usize) {
        self.count += 1;
        self.tokens += tokens;
    }
}

pub(super) fn spending(rows: &[Row]) -> String {
    let mut text = String::new();
    for (name, help, is_dollars, samples) in COUNTERS {
        let mut series = BTreeMap::<_, Spend>::new();
        for (principal, account, spend) in rows.iter().filter(|(_, account, _)| account.is_priced || !is_dollars) {
            let mut labels = format!(r#"{},model="{}""#, label_of(principal), account.model_name());
            if is_dollars {
                labels += if account.is_estimate { r#",basis="estimate""# } else { r#",basis="usage""# };
            }
            labels.extend(account.arm.map(|arm| format!(r#",arm="{}""#, arm.name())));
            *series.entry(labels).or_default() += *spend;
        }
        text += &heading(name, help);
        for (labels, spend) in &series {
            for (more, value) in samples {
                let _ = writeln!(text, "wring_{name}_total{{{labels}{more}}} {}", value(spend));
            }
        }
    }
    text
}

pub(super) fn retrievals(principals: &BTreeMap<String, Retrievals>) -> String {
    let counter = |name: &str, help: &str, value: fn(&Retrievals) -> usize| {
        let sample =
            |(principal, own): (&String, _)| format!("wring_{name}_total{{{}}} {}\n", label_of(principal), value(own));
        heading(name, help) + &principals.iter().map(sample).collect::<String>()
    };
    counter("principal_retrievals", "Retrievals that found their original, by principal.", |own| own.count)
        + &counter("principal_tokens_retrieved", "Tokens that retrievals gave back, by principal.", |own| own.tokens)
}

fn heading(name: &str, help: &str) -> String {
    format!("# HELP wring_{name}_total {help}\n# TYPE wring_{name}_total counter\n")
}

/// A model's name has no character that needs escaping, but a principal's may.
fn label_of(principal: &str) -> String {
    format!(r#"principal="{}""#, principal.replace('\\', r"\\").replace('"', r#"\""#))
}
