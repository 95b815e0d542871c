//! The prices of a replay: each model's own, unless the user says otherwise.

use crate::bill::{Price, Prices, Service, Tariff};

#[derive(Debug, Clone, Default)]
pub struct Pricing {
    pub prices: Prices,
    /// Dollars for a million input tokens, for every model. Its other prices keep their ratio to that.
    pub per_million_tokens: Option<f64>,
    /// Multiples of the input price, for every model.
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    /// For requests with no usage: the least that the system prompt and the tool definitions take.
    pub preamble_tokens: usize,
}

impl Pricing {
    pub(super) fn tariff(&self, model: &str, service: Service) -> Tariff {
        let quote = self.prices.quote(model);
        let Tariff { usual, long } = quote.tariff_for(service);
        let ratio = self.per_million_tokens.map_or(1.0, |dollars| dollars / 1e6 / quote.tariff.usual.input);
        let ratio = if ratio.is_finite() { ratio } else { 1.0 };
        let adjusted = |price: Price| {
            let price = price.times(ratio, ratio);
            Price {
                cache_read: self.cache_read.map_or(price.cache_read, |times| times * price.input),
                cache_write: self.cache_write.map_or(price.cache_write, |times| times * price.input),
                ..price
            }
        };
        Tariff { usual: adjusted(usual), long: long.map(|(threshold, price)| (threshold, adjusted(price))) }
    }

    /// The price of a request that comes with no usage, and of a model that nothing is known of.
    pub(super) fn typical(&self) -> Price {
        self.tariff("", Service::default()).usual
    }
}
