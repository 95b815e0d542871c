//! Finding a model's price by the name that a request gives it.

use std::path::Path;

use anyhow::Context;
use foldhash::HashMap;

use super::{Tokens, litellm, table};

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
    pub tariff: Tariff,
    pub basis: Basis,
}

/// Where a [`Quote`] comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// The user's file.
    File,
    Table,
    /// The table lacks the model, but has this one, whose name it extends.
    Relative(&'static str),
    /// Nothing is known. The tariff is a typical one, which is good for shares of a bill and not for dollars.
    Unknown,
}

/// The built-in table, under the user's own prices if there are any.
#[derive(Debug, Clone, Default)]
pub struct Prices {
    own: HashMap<String, Tariff>,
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
        for (name, tariff) in by_length {
            own.entry(plain_name(name)).or_insert(*tariff);
        }
        Ok(Self { own })
    }

    pub fn quote(&self, model: &str) -> Quote {
        let name = plain_name(model);
        let mut own = [model].into_iter().chain(stems(&name).filter(|stem| is_same_model(&name, stem)));
        if let Some(&tariff) = own.find_map(|name| self.own.get(name)) {
            return Quote { tariff, basis: Basis::File };
        }
        match stems(&name).find_map(|stem| table::MODELS.iter().find(|(listed, _)| *listed == stem)) {
            Some(&(listed, tariff)) if is_same_model(&name, listed) => Quote { tariff, basis: Basis::Table },
            Some(&(listed, tariff)) => Quote { tariff, basis: Basis::Relative(listed) },
            None => Quote { tariff: table::TYPICAL, basis: Basis::Unknown },
        }
    }
}

/// One spelling for a model: `us.anthropic.claude-opus-4-5` and `anthropic/claude-opus-4.5` are `claude-opus-4-5`.
pub(super) fn plain_name(model: &str) -> String {
    let name = model.rsplit('/').next().unwrap_or(model).to_lowercase();
    name.rsplit("anthropic.").next().unwrap_or(&name).replace(['.', '@', ':'], "-").replace("[1m]", "")
}

/// `a-b-c`, `a-b` and `a`.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.rsplit_once('-')?.0))
}

/// Whether `name` adds only a date, or a word that leaves the price alone, to its `stem`.
fn is_same_model(name: &str, stem: &str) -> bool {
    let is_date = |word: &str| word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    let added = name[stem.len()..].split('-').skip(1).take_while(|word| !is_date(word));
    added.into_iter().all(|word| matches!(word, "latest" | "preview" | "chat" | "codex" | "v1" | "0"))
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
        assert_eq!(prices.quote("gpt-5.4-2026-03-05"), prices.quote("gpt-5.4"));
        assert_eq!(["claude-opus-4-7", "claude-fable-5", "llama3"].map(tokenizer_scale), [1.6, 1.6, 1.0]);
    }

    #[test]
    fn a_model_that_is_not_listed_is_never_passed_off_as_listed() {
        let basis = |model| Prices::default().quote(model).basis;
        assert_eq!(basis("claude-opus-5-6"), Basis::Relative("claude-opus-5"));
        assert_eq!(basis("gpt-5-pro"), Basis::Relative("gpt-5"));
        assert_eq!([basis("llama3"), basis("")], [Basis::Unknown; 2]);
    }

    #[test]
    fn a_long_request_pays_the_higher_price() {
        let tariff = Prices::default().quote("gpt-5.5").tariff;
        assert_eq!([272_000.0, 272_001.0].map(|tokens| (tariff.price(tokens).input * 1e6).round()), [5.0, 10.0]);
    }
}
