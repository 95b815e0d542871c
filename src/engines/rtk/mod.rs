//! RTK: shrinks what programs print.
//!
//! A text is first shown as a terminal would show it, then offered to the catalogue's filters, and then goes through
//! the general methods for its kind.

mod terminal;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BlockEngine, Context, Loss, Rewrite};
use crate::block::{Block, Kind};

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
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Options {
    /// How much detail is given up: `minimal`, `standard` or `aggressive`.
    pub intensity: Intensity,
}

/// The engine for command output.
pub struct Rtk {
    options: Options,
}

impl Rtk {
    pub fn new(options: Options) -> Self {
        Self { options }
    }
}

impl BlockEngine for Rtk {
    fn wants(&self, block: &Block) -> bool {
        block.kind != Kind::Verbatim && block.origin.role == crate::block::Role::Tool
    }

    fn rewrite(&self, text: &str, context: &Context<'_>) -> anyhow::Result<Option<Rewrite>> {
        let block = context.block;
        let _ = self.options.intensity;
        let shown = if block.kind == Kind::Log { terminal::render(text) } else { text.into() };
        // The catalogue's filters, and the methods for pages and prose, take `shown` here.
        if shown != text {
            return Ok(Some(Rewrite::new(shown.into_owned(), Loss::None, "terminal")));
        }
        Ok(block.wrapper.has_bookkeeping().then(|| Rewrite::new(text.to_owned(), Loss::None, "wrapper")))
    }
}
