//! The built-in list prices. To update them, compare with `model_prices_and_context_window.json` of a new LiteLLM.

use super::name::{family, is_same_model, plain_name, stems, version};
use super::{Basis, Multiples, Price, Quote, Tariff};

/// When the prices were taken, from LiteLLM 1.115.1. Those of Claude 5.6 are what Claude Code 2.1.358 bills, and
/// its multiples are taken to be those of 5.5.
pub const DATE: &str = "2026-12-31";
/// For each web search that Anthropic runs.
pub const SEARCH_DOLLARS: f64 = 0.01;

/// Each name is spelt as `plain_name` gives it. Prices are dollars for a million tokens: input, cache read, output.
const MODELS: &[(&str, Quote)] = &[
    ("claude-fable-5", claude(10.0, 1.0, 50.0).us_only()),
    ("claude-fable-5-1", claude(10.0, 0.25, 50.0).us_only()),
    ("claude-fable-5-2", claude(8.0, 0.2, 40.0).fast(2.0).us_only()),
    ("claude-haiku-4-5", claude(1.0, 0.1, 5.0)),
    ("claude-haiku-5-5", claude(0.1, 0.01, 0.5).above(100_000, 5.0, 5.0).us_only()),
    ("claude-mythos-5", claude(10.0, 1.0, 50.0).us_only()),
    ("claude-mythos-5-1", claude(10.0, 0.25, 50.0).us_only()),
    ("claude-mythos-5-2", claude(8.0, 0.2, 40.0).fast(2.0).us_only()),
    ("claude-opus-4", claude(15.0, 1.5, 75.0)),
    ("claude-opus-4-1", claude(15.0, 1.5, 75.0)),
    ("claude-opus-4-5", claude(5.0, 0.5, 25.0)),
    ("claude-opus-4-6", claude(5.0, 0.5, 25.0).us_only()),
    ("claude-opus-4-7", claude(5.0, 0.5, 25.0).us_only()),
    ("claude-opus-4-8", claude(5.0, 0.5, 25.0).us_only()),
    ("claude-opus-5", claude(5.0, 0.5, 25.0).fast(2.0).us_only()),
    ("claude-opus-5-5", claude(4.0, 0.2, 20.0).fast(2.0).us_only()),
    ("claude-opus-5-6", claude(4.0, 0.2, 20.0).fast(2.0).us_only()),
    ("claude-sonnet-4", claude(3.0, 0.3, 15.0)),
    ("claude-sonnet-4-5", claude(3.0, 0.3, 15.0)),
    ("claude-sonnet-4-6", claude(3.0, 0.3, 15.0).us_only()),
    ("claude-sonnet-5", claude(2.0, 0.2, 10.0).us_only()),
    ("claude-sonnet-5-5", claude(2.0, 0.1, 10.0).us_only()),
    ("claude-sonnet-5-6", claude(2.0, 0.1, 10.0).us_only()),
    ("gemini-2-5-flash", gemini(0.3, 0.03, 2.5)),
    ("gemini-2-5-flash-lite", gemini(0.1, 0.01, 0.4)),
    ("gemini-2-5-pro", gemini(1.25, 0.125, 10.0).above(200_000, 2.0, 1.5)),
    ("gemini-3-flash", gemini(0.5, 0.05, 3.0)),
    ("gemini-3-1-flash-lite", gemini(0.25, 0.025, 1.5)),
    ("gemini-3-1-pro", gemini(2.0, 0.2, 12.0).above(200_000, 2.0, 1.5)),
    ("gemini-3-5-flash", gemini(1.5, 0.15, 9.0)),
    ("gemini-3-5-flash-lite", gemini(0.3, 0.03, 2.5)),
    ("gemini-3-6-flash", gemini(0.75, 0.075, 3.75)),
    ("gemini-3-7-flash", gemini(0.75, 0.075, 3.75)),
    ("gemini-3-8-flash", gemini(0.75, 0.075, 3.75)),
    ("gemini-4-argon", gemini(4.0, 0.2, 20.0)),
    ("gemini-4-carbon", gemini(4.0, 0.2, 20.0)),
    ("gemini-4-hydrogen", gemini(1.5, 0.075, 7.5)),
    ("gemini-4-neon", gemini(3.0, 0.15, 15.0)),
    ("gpt-4-1", free_writes(2.0, 0.5, 8.0).fast(1.75)),
    ("gpt-4-1-mini", free_writes(0.4, 0.1, 1.6).fast(1.75)),
    ("gpt-4-1-nano", free_writes(0.1, 0.025, 0.4).fast(2.0)),
    ("gpt-4o", free_writes(2.5, 1.25, 10.0).fast(1.7)),
    ("gpt-4o-mini", free_writes(0.15, 0.075, 0.6).fast(1.667)),
    ("gpt-5", free_writes(1.25, 0.125, 10.0).fast(2.0).flex()),
    ("gpt-5-mini", free_writes(0.25, 0.025, 2.0).fast(1.8).flex()),
    ("gpt-5-nano", free_writes(0.05, 0.005, 0.4).flex()),
    ("gpt-5-1", free_writes(1.25, 0.125, 10.0).fast(2.0).flex()),
    ("gpt-5-1-codex-max", free_writes(1.25, 0.125, 10.0)),
    ("gpt-5-1-codex-mini", free_writes(0.25, 0.025, 2.0)),
    ("gpt-5-2", free_writes(1.75, 0.175, 14.0).fast(2.0).flex()),
    ("gpt-5-3", free_writes(1.75, 0.175, 14.0).fast(2.0)),
    ("gpt-5-4", free_writes(2.5, 0.25, 15.0).above(272_000, 2.0, 1.5).fast(2.0).flex()),
    ("gpt-5-4-mini", free_writes(0.75, 0.075, 4.5).fast(2.0).flex()),
    ("gpt-5-4-nano", free_writes(0.2, 0.02, 1.25).flex()),
    ("gpt-5-5", free_writes(5.0, 0.5, 30.0).above(272_000, 2.0, 1.5).fast(2.5).flex()),
    ("gpt-5-6", newer_gpt(5.0, 0.5, 30.0).flex()),
    ("gpt-5-6-luna", newer_gpt(0.2, 0.02, 1.2).flex()),
    ("gpt-5-6-sol", newer_gpt(5.0, 0.5, 30.0).flex()),
    ("gpt-5-6-terra", newer_gpt(2.0, 0.2, 12.0).flex()),
    ("gpt-6-astra", newer_gpt(10.0, 1.0, 50.0).ultrafast(6.0).flex()),
    ("gpt-6-luna", newer_gpt(0.1, 0.01, 0.5).flex()),
    ("gpt-6-sol", newer_gpt(2.0, 0.2, 10.0).flex()),
    ("gpt-6-1-sol", newer_gpt(2.0, 0.1, 10.0).ultrafast(6.0).flex()),
    ("gpt-6-1-terra", newer_gpt(1.0, 0.05, 5.0).flex()),
    ("gpt-6-2-astra", newer_gpt(8.0, 0.4, 40.0).ultrafast(3.0)),
    ("gpt-6-2-sol", newer_gpt(2.0, 0.1, 10.0).ultrafast(3.0)),
    ("gpt-6-3-astra", newer_gpt(8.0, 0.4, 40.0)),
    ("o3", free_writes(2.0, 0.5, 8.0).fast(1.75).flex()),
    ("o3-mini", free_writes(1.1, 0.55, 4.4)),
    ("o4-mini", free_writes(1.1, 0.275, 4.4).fast(1.818).flex()),
];

/// Stands in for a model that has no price, so that a share of its bill can still be worked out.
const TYPICAL: Quote = claude(3.0, 0.3, 15.0);

pub(super) fn quote(model: &str) -> Quote {
    let name = plain_name(model);
    let listed = stems(&name).find_map(|stem| {
        let earlier =
            MODELS.iter().filter(|(listed, _)| family(listed).eq(family(stem)) && version(listed).le(version(stem)));
        earlier.max_by(|(a, _), (b, _)| version(a).cmp(version(b))).map(|listed| (stem, listed))
    });
    let Some((stem, &(listed, quote))) = listed else { return Quote { basis: Basis::Unknown, ..TYPICAL } };
    let is_listed = stem.starts_with(listed) && is_same_model(&name, listed);
    if is_listed { quote } else { Quote { basis: Basis::Relative(listed), ..quote } }
}

const fn claude(input: f64, cache_read: f64, output: f64) -> Quote {
    priced(input, cache_read, [1.25, 2.0], output)
}

const fn newer_gpt(input: f64, cache_read: f64, output: f64) -> Quote {
    priced(input, cache_read, [1.25, 2.5], output).above(272_000, 2.0, 1.5).fast(2.0)
}

const fn gemini(input: f64, cache_read: f64, output: f64) -> Quote {
    free_writes(input, cache_read, output).fast(1.8).flex()
}

const fn free_writes(input: f64, cache_read: f64, output: f64) -> Quote {
    priced(input, cache_read, [1.0, 1.0], output)
}

/// `writes` are multiples of the input price, for the shorter lifetime and for the longer.
const fn priced(input: f64, cache_read: f64, writes: [f64; 2], output: f64) -> Quote {
    let usual =
        Price { input, cache_read, cache_write: input * writes[0], cache_write_hour: input * writes[1], output };
    let multiples = Multiples { fast: None, ultrafast: None, flex: None, batch: Some(0.5), us_only: None };
    Quote { tariff: Tariff { usual: usual.times(1e-6, 1e-6), long: None }, multiples, basis: Basis::Table }
}

impl Quote {
    /// A request with more than `tokens` of input pays these multiples for all its input and its output.
    const fn above(mut self, tokens: u64, input: f64, output: f64) -> Self {
        self.tariff.long = Some((tokens, self.tariff.usual.times(input, output)));
        self
    }

    const fn fast(mut self, times: f64) -> Self {
        self.multiples.fast = Some(times);
        self
    }

    const fn ultrafast(mut self, times: f64) -> Self {
        self.multiples.ultrafast = Some(times);
        self
    }

    const fn flex(mut self) -> Self {
        self.multiples.flex = Some(0.5);
        self
    }

    const fn us_only(mut self) -> Self {
        self.multiples.us_only = Some(1.1);
        self
    }
}
