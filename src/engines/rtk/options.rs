//! RTK's options, and the limits that follow from them.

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
    /// Output that no filter knows is cut only from this many tokens on. `minimal` takes four times as many, and
    /// `aggressive` a third.
    pub cut_from_tokens: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { intensity: Intensity::default(), cut_from_tokens: LONG_TOKENS }
    }
}

/// Where the cuts draw their lines.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// From this many tokens on, output is long: its routine log lines, blobs and markup may go.
    pub long: usize,
    /// The fewest library frames in a row that are folded.
    pub frames: usize,
    /// Log lines kept on each side of a failure or a rare line.
    pub context: usize,
}

impl Limits {
    pub fn new(options: &Options) -> Self {
        let tokens = options.cut_from_tokens;
        match options.intensity {
            Intensity::Minimal => Self { long: tokens.saturating_mul(4), frames: 5, context: 3 },
            Intensity::Standard => Self { long: tokens, frames: 2, context: 1 },
            Intensity::Aggressive => Self { long: tokens / 3, frames: 2, context: 0 },
        }
    }

    /// What still has this many tokens after everything else is truncated.
    pub fn too_long(&self) -> usize {
        self.long.saturating_mul(4)
    }

    /// The bytes that truncation keeps from each end.
    pub fn end_bytes(&self) -> usize {
        self.long.saturating_mul(2).clamp(200, 1 << 30)
    }
}
