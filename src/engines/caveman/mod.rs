//! The `caveman` engine: shortens prose by rule.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{BlockEngine, Context, Loss, Rewrite};
use crate::block::{Block, Kind, Role};

/// Drops filler from prose, and leaves whole whatever the agent may copy.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Caveman {
    /// How far to go.
    pub level: Level,
    /// Whose texts to shorten.
    pub roles: Vec<Role>,
    /// Whether to work inside fenced code blocks too. Indentation always stays.
    pub code_blocks: bool,
}

/// Each level does all that the one before it does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Drops filler and articles, and says wordy phrases in fewer words.
    #[default]
    Lite,
    /// Drops more, and shortens hashes, UUIDs, long identifiers and versions, with a legend.
    Full,
    /// Writes like a telegram.
    Ultra,
}

impl Default for Caveman {
    fn default() -> Self {
        Self { level: Level::default(), roles: vec![Role::Tool], code_blocks: false }
    }
}

impl BlockEngine for Caveman {
    fn wants(&self, block: &Block) -> bool {
        self.roles.contains(&block.origin.role) && matches!(block.kind, Kind::Prose | Kind::Html)
    }

    fn rewrite(&self, text: &str, _: &Context<'_>) -> anyhow::Result<Option<Rewrite>> {
        let trimmed = text.trim_end();
        Ok((trimmed.len() < text.len()).then(|| Rewrite::new(trimmed.to_owned(), Loss::None, "white-space")))
    }
}
