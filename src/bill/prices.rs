//! Finding a model's price by the name that a request gives it.

use std::path::Path;

use anyhow::Context;
use foldhash::HashMap;

use super::name::{family, is_same_model, plain_name, stems, version};
use super::{Gap, Gaps, Multiples, SEARCH_DOLLARS, Service, Tokens, Usage, litellm, table};

/// Dollars for one token of each sort.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Price {
    pub input: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub cache_write_hour: f64,
    pub output: f64,
}

impl Price {
    /// Dollars.
    pub fn of(&self, tokens: Tokens) -> f64 {
        self.input * tokens.input
            + self.cache_read * tokens.cache_read
            + self.cache_write * tokens.cache_write
            + self.cache_write_hour * tokens.cache_write_hour
            + self.output * tokens.output
    }

    /// Multiplies every price of input, and that of output.
    pub const fn times(self, input: f64, output: f64) -> Self {
        Self {
            input: self.input * input,
            cache_read: self.cache_read * input,
            cache_write: self.cache_write * input,
            cache_write_hour: self.cache_write_hour * input,
            output: self.output * output,
        }
    }

    /// How often a cached context can be read to keep it alive before that costs more than letting it expire would.
    pub fn keep_warm_reads(&self, is_hour_cache: bool) -> u32 {
        let write = if is_hour_cache { self.cache_write_hour } else { self.cache_write };
        ((write - self.cache_read) / self.cache_read) as u32
    }
}

/// A model's prices.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tariff {
    pub usual: Price,
    /// The price of a request whose input has more than this many tokens.
    pub long: Option<(u64, Price)>,
}

impl Tariff {
    pub fn is_long(&self, input_tokens: f64) -> bool {
        self.long.is_some_and(|(threshold, _)| input_tokens > threshold as f64)
    }

    pub fn tier(&self, is_long: bool) -> Price {
        self.long.filter(|_| is_long).map_or(self.usual, |(_, price)| price)
    }

    /// The price of a request with this much input.
    pub fn price(&self, input_tokens: f64) -> Price {
        self.tier(self.is_long(input_tokens))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quote {
    /// For the standard service.
    pub tariff: Tariff,
    pub multiples: Multiples,
    pub basis: Basis,
}

impl Quote {
    /// The standard tariff stands in where that of `service` is not known.
    pub fn tariff_for(&self, service: Service) -> Tariff {
        let (Tariff { usual, long }, times) = (self.tariff, self.multiples.of(service).unwrap_or(1.0));
        Tariff { usual: usual.times(times, times), long: long.map(|(from, price)| (from, price.times(times, times))) }
    }

    /// `gaps` of a call, once its service has been looked up here.
    pub fn gaps(&self, service: Service, gaps: Gaps) -> Gaps {
        let mut gaps: Gaps = gaps.iter().filter(|gap| *gap != Gap::Tier).collect::<Vec<_>>().into();
        gaps.add_if(self.basis != Basis::Unknown && self.multiples.of(service).is_none(), Gap::Tier);
        gaps
    }
}

/// Where a [`Quote`] comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// The user's file.
    File,
    Table,
    /// The table lacks the model, but has this one: its nearest earlier version, or one whose name it extends.
    Relative(&'static str),
    /// Nothing is known. The tariff is a typical one, which is good for shares of a bill and not for dollars.
    Unknown,
}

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
        let listed = stems(&name).find_map(|stem| {
            let earlier = table::MODELS
                .iter()
                .filter(|(listed, _)| family(listed).eq(family(stem)) && version(listed).le(version(stem)));
            earlier.max_by(|(a, _), (b, _)| version(a).cmp(version(b))).map(|listed| (stem, listed))
        });
        let Some((stem, &(listed, quote))) = listed else { return Quote { basis: Basis::Unknown, ..table::TYPICAL } };
        let is_listed = stem.starts_with(listed) && is_same_model(&name, listed);
        if is_listed { quote } else { Quote { basis: Basis::Relative(listed), ..quote } }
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
    use crate::bill::tokenizer_scale;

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
