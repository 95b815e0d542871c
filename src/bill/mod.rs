//! What providers charge. `wring replay`, `wring stats` and the closing line of `wring wrap` all count with this.
//!
//! A reply's [`Usage`] says how many tokens of each sort a request took, and [`Prices`] says what a model charges for
//! each sort. What a shorter request avoids is counted in the same sorts, as [`Tokens`].

mod gaps;
mod litellm;
mod name;
mod prices;
mod quote;
mod service;
mod table;
mod tokens;
mod usage;

pub use self::gaps::{Gap, Gaps};
pub use self::name::ModelName;
pub use self::prices::Prices;
pub use self::quote::{Basis, Price, Quote, Tariff};
pub use self::service::{Multiples, Service, Tier};
pub use self::table::{DATE as PRICES_DATE, SEARCH_DOLLARS};
pub use self::tokens::{Tokens, tokenizer_scale};
pub use self::usage::{Advisor, Usage};

/// The output tokens that a model spends on a call to `ccrRetrieve`.
pub const RETRIEVAL_OUTPUT_TOKENS: f64 = 150.0;
