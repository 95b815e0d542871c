//! The stage's options.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

/// Replaces old results with stubs, where that pays for the cache write that it costs.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Age {
    /// For how many turns a result stays, unless a newer one supersedes it.
    pub keep_turns: usize,
    /// For how many turns data stays, and a shell's view of a file after a call last named the file. Views and
    /// diffs go only after a pause of ten minutes or more in which the cache may have expired.
    pub file_turns: usize,
    /// After how many turns without a call that names its file a view may go even with no pause.
    pub working_file_turns: Option<usize>,
    /// The price of a cached token, as a multiple of the base input price.
    #[serde(deserialize_with = "price")]
    pub cache_read: f64,
    /// The price of a token that is not yet cached, as a multiple of the base input price.
    #[serde(deserialize_with = "price")]
    pub cache_write: f64,
    /// The most tokens that a request's messages should have. Over it, results age out whatever it costs.
    pub budget: Option<usize>,
}

impl Default for Age {
    fn default() -> Self {
        Self {
            keep_turns: 4,
            file_turns: 10,
            working_file_turns: None,
            cache_read: 0.1,
            cache_write: 1.25,
            budget: None,
        }
    }
}

fn price<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let price = f64::deserialize(deserializer)?;
    if price >= 0.0 { Ok(price) } else { Err(de::Error::custom("a price cannot be negative")) }
}
