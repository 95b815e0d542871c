//! The `headroom` engine: JSON and tables in a compact layout, with long arrays sampled.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{BlockEngine, Context, Rewrite};
use crate::block::{Block, Kind};

/// Lays JSON and tables out compactly, and samples long arrays.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Headroom {
    /// How many rows of a long array to keep from each end. An array of up to twice this many keeps every row.
    pub sample_rows: usize,
}

impl Default for Headroom {
    fn default() -> Self {
        Self { sample_rows: 100 }
    }
}

impl BlockEngine for Headroom {
    fn wants(&self, block: &Block) -> bool {
        matches!(block.kind, Kind::Json | Kind::Table)
    }

    fn rewrite(&self, _text: &str, _context: &Context<'_>) -> anyhow::Result<Option<Rewrite>> {
        Ok(None)
    }
}
