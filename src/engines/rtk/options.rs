//! RTK's options.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engines::worth::LONG_TOKENS;

/// How much detail RTK gives up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Intensity {
    /// Folds only long stretches of routine output.
    Minimal,
    /// Folds routine output and keeps everything rare.
    #[default]
    Standard,
    /// Folds sooner and keeps less context.
    Aggressive,
}

/// Options of the `rtk` engine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Options {
    /// How much detail is given up: `minimal`, `standard` or `aggressive`.
    pub intensity: Intensity,
    /// A log or a fetched page is cut from this many tokens on, and unknown output from four times as many. `minimal`
    /// multiplies both by four, and `aggressive` divides them by three.
    pub cut_from_tokens: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { intensity: Intensity::default(), cut_from_tokens: LONG_TOKENS }
    }
}

impl Options {
    /// From this many tokens on, output is long: a log may be folded, and a page may lose its markup.
    pub(super) fn long(&self) -> usize {
        match self.intensity {
            Intensity::Minimal => self.cut_from_tokens.saturating_mul(4),
            Intensity::Standard => self.cut_from_tokens,
            Intensity::Aggressive => self.cut_from_tokens / 3,
        }
    }
}
