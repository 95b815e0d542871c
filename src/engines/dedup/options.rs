//! The options of `dedup`.

use schemars::JsonSchema;
use serde::Deserialize;

/// Replaces lines that are still visible earlier in the request with a reference to them.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Dedup {
    /// How many repeated lines stay on each side of a change.
    pub context_lines: usize,
    /// The fewest tokens that one reference must save.
    pub min_tokens: usize,
}

impl Default for Dedup {
    fn default() -> Self {
        Self { context_lines: 1, min_tokens: 8 }
    }
}
