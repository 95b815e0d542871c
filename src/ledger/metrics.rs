//! This process's totals by principal and model, in Prometheus's text format.
//!
//! They are written here, and not recorded like the metrics in `telemetry`, because dollars are fractions, and because
//! the holder of a key is shown only its own.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Account, Spend};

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

/// Each row starts with its principal.
pub fn prometheus(rows: &[(String, Account, Spend)]) -> String {
    let mut text = String::new();
    for (name, help, is_dollars, samples) in COUNTERS {
        let mut series = BTreeMap::<_, Spend>::new();
        for (principal, account, spend) in rows.iter().filter(|(_, account, _)| account.is_priced || !is_dollars) {
            // A model's name has no character that needs escaping, but a principal's may.
            let principal = principal.replace('\\', r"\\").replace('"', r#"\""#);
            let mut labels = format!(r#"principal="{principal}",model="{}""#, account.model_name());
            if is_dollars {
                labels += if account.is_estimate { r#",basis="estimate""# } else { r#",basis="usage""# };
            }
            *series.entry(labels).or_default() += *spend;
        }
        let _ = writeln!(text, "# HELP wring_{name}_total {help}\n# TYPE wring_{name}_total counter");
        for (labels, spend) in &series {
            for (more, value) in samples {
                let _ = writeln!(text, "wring_{name}_total{{{labels}{more}}} {}", value(spend));
            }
        }
    }
    text
}
