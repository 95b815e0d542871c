//! Old results become one-line stubs, in rare batches.
//!
//! On each turn [`relevance`] says which results the agent is done with, and [`batches`] says whether removing them pays
//! for the cache write, which is free where the cache has expired. [`profile`] is what is known of each entry, and the
//! words of its stub. The [record](crate::record) keeps the stubs of earlier turns.

mod batches;
mod profile;
mod relevance;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use self::profile::Profile;

use self::batches::Batch;
use super::{Ageing, HistoryEngine, Past};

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

impl HistoryEngine for Age {
    fn age(&self, past: &Past) -> Ageing {
        let mut notes = Vec::new();
        let mut batch = Batch::new(self, past);
        if past.is_signed {
            notes.push("age: thinking signatures bind this history, so it is not rewritten".to_owned());
        } else {
            batch.fill();
        }
        if let Some(budget) = self.budget.filter(|&budget| batch.tokens > budget) {
            notes.push(format!("age: about {} tokens must stay, which is over the budget of {budget}", batch.tokens));
        }
        let stub = |index: usize| Some((index, Profile::of(past.sent[index].shown.as_ref()?).words.clone()));
        Ageing { stubs: batch.results().filter_map(stub).collect(), notes }
    }
}
