//! Finding a model's price by the name that a request gives it.

use std::path::Path;

use anyhow::Context;
use foldhash::HashMap;

use super::name::{is_same_model, plain_name, stems};
use super::{Quote, SEARCH_DOLLARS, Usage, litellm, table};

/// The built-in table, under the user's own prices if there are any.
#[derive(Debug, Clone, Default)]
pub struct Prices {
    own: HashMap<String, Quote>,
}

impl Prices {
    /// Reads a file in the format of LiteLLM's `model_prices_and_context_window.json`.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let read = || litellm::parse(&std::fs::read_to_string(path)?);
        let listed = read().with_context(|| format!("cannot read prices from {}", path.display()))?;
        let mut own: HashMap<_, _> = listed.iter().cloned().collect();
        // Requests say `gemini-2.5-pro` where LiteLLM says `gemini/gemini-2.5-pro`. Resellers list the same model under
        // longer names, so the shortest name goes first.
        let mut by_length: Vec<_> = listed.iter().collect();
        by_length.sort_by_key(|(name, _)| name.len());
        for (name, quote) in by_length {
            own.entry(plain_name(name)).or_insert(*quote);
        }
        Ok(Self { own })
    }

    pub fn quote(&self, model: &str) -> Quote {
        let name = plain_name(model);
        let mut own = [model].into_iter().chain(stems(&name).filter(|stem| is_same_model(&name, stem)));
        if let Some(&quote) = own.find_map(|name| self.own.get(name)) {
            return quote;
        }
        table::quote(model)
    }

    /// The dollars for a whole call, with its advisor and its searches.
    pub fn cost(&self, model: &str, usage: &Usage) -> f64 {
        let price = self.quote(model).tariff_for(usage.service).price(usage.prompt() as f64);
        price.of((*usage).into()) + self.extras(usage)
    }

    /// The dollars for what a call used besides its own model's tokens.
    pub fn extras(&self, usage: &Usage) -> f64 {
        let advice = usage.advice().map_or(0.0, |(model, advice)| self.cost(model, &advice));
        advice + SEARCH_DOLLARS * usage.searches as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bill::{Basis, tokenizer_scale};

    #[test]
    fn a_model_is_found_however_a_gateway_spells_it() {
        let (prices, opus) = (Prices::default(), Prices::default().quote("claude-opus-4-5"));
        for name in
            ["us.anthropic.claude-opus-4-5-20251101-v1:0", "anthropic/claude-opus-4.5", "claude-opus-4-5@20251101"]
        {
            assert_eq!((prices.quote(name), tokenizer_scale(name)), (opus, 1.2), "{name}");
        }
        assert_eq!(prices.quote("claude-opus-4-0"), prices.quote("claude-opus-4"));
        assert_eq!(prices.quote("gpt-5.4-2026-03-05"), prices.quote("gpt-5.4"));
        assert_eq!(["claude-opus-4-7", "claude-fable-5", "llama3"].map(tokenizer_scale), [1.6, 1.6, 1.0]);
    }

    #[test]
    fn a_model_that_is_not_listed_is_never_passed_off_as_listed() {
        let basis = |model| Prices::default().quote(model).basis;
        assert_eq!(basis("gpt-5-pro"), Basis::Relative("gpt-5"));
        assert_eq!([basis("llama3"), basis("")], [Basis::Unknown; 2]);
    }

    #[test]
    fn an_unknown_version_takes_its_nearest_earlier_ones_price() {
        for (model, earlier) in [
            ("claude-opus-5-7", "claude-opus-5-6"),
            ("us.anthropic.claude-sonnet-6-20270601-v1:0", "claude-sonnet-5-6"),
            ("claude-opus-4-10", "claude-opus-4-8"),
            ("gpt-6.3-sol", "gpt-6-2-sol"),
            ("gpt-5.5-mini-2027-01-05", "gpt-5-4-mini"),
            ("gemini-3.9-flash-preview", "gemini-3-8-flash"),
        ] {
            assert_eq!(Prices::default().quote(model).basis, Basis::Relative(earlier), "{model}");
        }
        assert_eq!(Prices::default().quote("claude-3-haiku").basis, Basis::Unknown);
    }

    #[test]
    fn a_long_request_pays_the_higher_price() {
        let tariff = Prices::default().quote("gpt-5.5").tariff;
        assert_eq!([272_000.0, 272_001.0].map(|tokens| (tariff.price(tokens).input * 1e6).round()), [5.0, 10.0]);
    }
}
