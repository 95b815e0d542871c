//! What one model charges.

use super::{Gap, Gaps, Multiples, Service, Tokens};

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
