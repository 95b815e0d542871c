//! Old results become one-line stubs, in rare batches.
//!
//! Every request replays the conversation from its first turn, so the decision depends on the history alone. At each
//! turn [`relevance`] says which results the agent is done with, and [`batches`] says whether removing them pays for
//! the cache write. [`profile`] is what is known of each entry, and the words of its stub.

mod batches;
mod profile;
mod relevance;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use self::profile::Profile;

use self::batches::Timeline;
use super::{HistoryEngine, Past, Retirement};

/// Replaces old results with stubs, where that pays for the cache write that it costs.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Age {
    /// For how many turns a result stays, unless a newer one supersedes it.
    pub keep_turns: usize,
    /// For how many turns data stays, and a view of a file after a call last named the file.
    pub file_turns: usize,
    /// The same for a file that the agent has edited or keeps returning to. Without it, such a view stays.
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
            file_turns: 12,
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
    fn retire(&self, past: &Past) -> Retirement {
        let mut timeline = Timeline::new(self, &past.sent);
        for entries in past.sent.chunk_by(|a, b| a.turn == b.turn) {
            let turn = entries[0].turn;
            timeline.advance(entries.len());
            // Batches from before the first signature stand, since it binds the history with their stubs in it.
            if past.first_signed_turn.is_none_or(|signed| turn < signed) {
                timeline.review(turn);
            }
        }
        let mut notes = Vec::new();
        if past.first_signed_turn.is_some() {
            notes.push("age: thinking signatures bind this history, so it is not rewritten".to_owned());
        }
        if let Some(budget) = self.budget.filter(|&budget| timeline.total() > budget) {
            notes.push(format!(
                "age: about {} tokens must stay, which is over the budget of {budget}",
                timeline.total()
            ));
        }
        Retirement { stubs: timeline.stubs(), notes }
    }
}
