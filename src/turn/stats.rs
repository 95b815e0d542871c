//! What compressing saved, in o200k_base tokens.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::graph::Plan;
use crate::record::Record;

/// One request's saving, over all its texts and calls: the history's recorded savings count, and so does what no
/// engine may touch.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    #[serde(flatten)]
    pub total: Figures,
    /// Each engine starts from what the one before it left, so the savings add up to the total.
    pub engine_breakdown: Vec<EngineStats>,
    /// Why an engine did less than it was asked to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct EngineStats {
    pub engine: String,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    pub original_tokens: usize,
    pub compressed_tokens: usize,
    pub savings_percent: f64,
    pub techniques_used: Vec<String>,
    pub duration_ms: f64,
}

impl Figures {
    fn new(original_tokens: usize, saved: usize, techniques: &[&str]) -> Self {
        Self {
            original_tokens,
            compressed_tokens: original_tokens - saved,
            savings_percent: crate::view::percent(saved as f64, original_tokens as f64),
            techniques_used: techniques.iter().map(|&technique| technique.to_owned()).collect(),
            duration_ms: 0.0,
        }
    }

    pub(super) fn took(&mut self, time: Duration) {
        self.duration_ms = time.as_micros() as f64 / 1000.0;
    }
}

#[derive(Default)]
struct Tally<'a> {
    engine: &'a str,
    saved: usize,
    techniques: Vec<&'a str>,
    time: Duration,
}

impl Stats {
    /// `durations` is the time that each stage of `plan` worked. A record may name an engine that the plan lacks.
    pub(super) fn of<'a>(records: impl IntoIterator<Item = &'a Record>, plan: &Plan, durations: &[Duration]) -> Self {
        let mut tallies = Vec::new();
        for (at, stage) in plan.stages.iter().enumerate() {
            tally(&mut tallies, stage.engine.name).time += durations.get(at).copied().unwrap_or_default();
        }
        let mut tokens = 0;
        let mut techniques = Vec::new();
        for record in records {
            tokens += record.tokens;
            for saving in &record.savings {
                let tally = tally(&mut tallies, &saving.engine);
                tally.saved += saving.tokens;
                add_new(&mut tally.techniques, saving.techniques.iter().map(String::as_str));
            }
        }
        let mut left = tokens;
        let mut engine_breakdown = Vec::new();
        for tally in tallies {
            let mut figures = Figures::new(left, tally.saved, &tally.techniques);
            figures.took(tally.time);
            left -= tally.saved;
            engine_breakdown.push(EngineStats { engine: tally.engine.to_owned(), figures });
            add_new(&mut techniques, tally.techniques);
        }
        Self { total: Figures::new(tokens, tokens - left, &techniques), engine_breakdown, notes: Vec::new() }
    }
}

fn tally<'t, 'a>(tallies: &'t mut Vec<Tally<'a>>, engine: &'a str) -> &'t mut Tally<'a> {
    let at = tallies.iter().position(|tally| tally.engine == engine).unwrap_or_else(|| {
        tallies.push(Tally { engine, ..Tally::default() });
        tallies.len() - 1
    });
    &mut tallies[at]
}

fn add_new<'a>(list: &mut Vec<&'a str>, names: impl IntoIterator<Item = &'a str>) {
    for name in names {
        if !list.contains(&name) {
            list.push(name);
        }
    }
}
