//! How far Caveman goes.

use schemars::JsonSchema;
use serde::Deserialize;

/// Each level does all that the one before it does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Drops filler, and says wordy phrases in fewer words.
    #[default]
    Lite,
    /// Drops articles too, and shortens hashes, UUIDs, long identifiers and versions, with a legend.
    Full,
    /// Writes like a telegram.
    Ultra,
}
