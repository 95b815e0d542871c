//! The built-in list prices. To update them, compare with `model_prices_and_context_window.json` of a new LiteLLM.

use super::{Price, Tariff};

/// When the prices were taken, from LiteLLM 1.115.1.
pub const DATE: &str = "2026-12-31";

/// Each name is spelt as `plain_name` gives it. Prices are dollars for a million tokens: input, cache read, output.
pub(super) const MODELS: &[(&str, Tariff)] = &[
    ("claude-fable-5", claude(10.0, 1.0, 50.0)),
    ("claude-fable-5-1", claude(10.0, 0.25, 50.0)),
    ("claude-fable-5-2", claude(8.0, 0.2, 40.0)),
    ("claude-haiku-4-5", claude(1.0, 0.1, 5.0)),
    ("claude-haiku-5-5", above(100_000, 5.0, 5.0, claude(0.1, 0.01, 0.5))),
    ("claude-mythos-5", claude(10.0, 1.0, 50.0)),
    ("claude-mythos-5-1", claude(10.0, 0.25, 50.0)),
    ("claude-mythos-5-2", claude(8.0, 0.2, 40.0)),
    ("claude-opus-4", claude(15.0, 1.5, 75.0)),
    ("claude-opus-4-1", claude(15.0, 1.5, 75.0)),
    ("claude-opus-4-5", claude(5.0, 0.5, 25.0)),
    ("claude-opus-4-6", claude(5.0, 0.5, 25.0)),
    ("claude-opus-4-7", claude(5.0, 0.5, 25.0)),
    ("claude-opus-4-8", claude(5.0, 0.5, 25.0)),
    ("claude-opus-5", claude(5.0, 0.5, 25.0)),
    ("claude-opus-5-5", claude(4.0, 0.2, 20.0)),
    ("claude-sonnet-4", claude(3.0, 0.3, 15.0)),
    ("claude-sonnet-4-5", claude(3.0, 0.3, 15.0)),
    ("claude-sonnet-4-6", claude(3.0, 0.3, 15.0)),
    ("claude-sonnet-5", claude(2.0, 0.2, 10.0)),
    ("claude-sonnet-5-5", claude(2.0, 0.1, 10.0)),
    ("gemini-2-5-flash", free_writes(0.3, 0.03, 2.5)),
    ("gemini-2-5-flash-lite", free_writes(0.1, 0.01, 0.4)),
    ("gemini-2-5-pro", above(200_000, 2.0, 1.5, free_writes(1.25, 0.125, 10.0))),
    ("gemini-3-flash", free_writes(0.5, 0.05, 3.0)),
    ("gemini-3-1-flash-lite", free_writes(0.25, 0.025, 1.5)),
    ("gemini-3-1-pro", above(200_000, 2.0, 1.5, free_writes(2.0, 0.2, 12.0))),
    ("gemini-3-5-flash", free_writes(1.5, 0.15, 9.0)),
    ("gemini-3-5-flash-lite", free_writes(0.3, 0.03, 2.5)),
    ("gemini-3-6-flash", free_writes(0.75, 0.075, 3.75)),
    ("gemini-3-7-flash", free_writes(0.75, 0.075, 3.75)),
    ("gemini-3-8-flash", free_writes(0.75, 0.075, 3.75)),
    ("gemini-4-argon", free_writes(4.0, 0.2, 20.0)),
    ("gemini-4-carbon", free_writes(4.0, 0.2, 20.0)),
    ("gemini-4-hydrogen", free_writes(1.5, 0.075, 7.5)),
    ("gemini-4-neon", free_writes(3.0, 0.15, 15.0)),
    ("gpt-4-1", free_writes(2.0, 0.5, 8.0)),
    ("gpt-4-1-mini", free_writes(0.4, 0.1, 1.6)),
    ("gpt-4-1-nano", free_writes(0.1, 0.025, 0.4)),
    ("gpt-4o", free_writes(2.5, 1.25, 10.0)),
    ("gpt-4o-mini", free_writes(0.15, 0.075, 0.6)),
    ("gpt-5", free_writes(1.25, 0.125, 10.0)),
    ("gpt-5-mini", free_writes(0.25, 0.025, 2.0)),
    ("gpt-5-nano", free_writes(0.05, 0.005, 0.4)),
    ("gpt-5-1", free_writes(1.25, 0.125, 10.0)),
    ("gpt-5-1-codex-max", free_writes(1.25, 0.125, 10.0)),
    ("gpt-5-1-codex-mini", free_writes(0.25, 0.025, 2.0)),
    ("gpt-5-2", free_writes(1.75, 0.175, 14.0)),
    ("gpt-5-3", free_writes(1.75, 0.175, 14.0)),
    ("gpt-5-4", above(272_000, 2.0, 1.5, free_writes(2.5, 0.25, 15.0))),
    ("gpt-5-4-mini", free_writes(0.75, 0.075, 4.5)),
    ("gpt-5-4-nano", free_writes(0.2, 0.02, 1.25)),
    ("gpt-5-5", above(272_000, 2.0, 1.5, free_writes(5.0, 0.5, 30.0))),
    ("gpt-5-6", newer_gpt(5.0, 0.5, 30.0)),
    ("gpt-5-6-luna", newer_gpt(0.2, 0.02, 1.2)),
    ("gpt-5-6-sol", newer_gpt(5.0, 0.5, 30.0)),
    ("gpt-5-6-terra", newer_gpt(2.0, 0.2, 12.0)),
    ("gpt-6-astra", newer_gpt(10.0, 1.0, 50.0)),
    ("gpt-6-luna", newer_gpt(0.1, 0.01, 0.5)),
    ("gpt-6-sol", newer_gpt(2.0, 0.2, 10.0)),
    ("gpt-6-1-sol", newer_gpt(2.0, 0.1, 10.0)),
    ("gpt-6-1-terra", newer_gpt(1.0, 0.05, 5.0)),
    ("gpt-6-2-astra", newer_gpt(8.0, 0.4, 40.0)),
    ("gpt-6-2-sol", newer_gpt(2.0, 0.1, 10.0)),
    ("gpt-6-3-astra", newer_gpt(8.0, 0.4, 40.0)),
    ("o3", free_writes(2.0, 0.5, 8.0)),
    ("o3-mini", free_writes(1.1, 0.55, 4.4)),
    ("o4-mini", free_writes(1.1, 0.275, 4.4)),
];

/// Stands in for a model that has no price, so that a share of its bill can still be worked out.
pub(super) const TYPICAL: Tariff = claude(3.0, 0.3, 15.0);

const fn claude(input: f64, cache_read: f64, output: f64) -> Tariff {
    tariff(input, cache_read, [1.25, 2.0], output)
}

const fn newer_gpt(input: f64, cache_read: f64, output: f64) -> Tariff {
    above(272_000, 2.0, 1.5, tariff(input, cache_read, [1.25, 1.25], output))
}

const fn free_writes(input: f64, cache_read: f64, output: f64) -> Tariff {
    tariff(input, cache_read, [1.0, 1.0], output)
}

/// `writes` are multiples of the input price, for the shortest lifetime and for an hour.
const fn tariff(input: f64, cache_read: f64, writes: [f64; 2], output: f64) -> Tariff {
    let usual =
        Price { input, cache_read, cache_write: input * writes[0], cache_write_hour: input * writes[1], output };
    Tariff { usual: usual.times(1e-6, 1e-6), long: None }
}

/// A request with more than `tokens` of input pays these multiples for all its input and its output.
const fn above(tokens: u64, input: f64, output: f64, tariff: Tariff) -> Tariff {
    Tariff { long: Some((tokens, tariff.usual.times(input, output))), ..tariff }
}
