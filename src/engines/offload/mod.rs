//! The `ccr` stage. Its presence lets the stages before it cut, and it replaces a block that is still enormous with a
//! preview.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Conversation, Entry, Loss, RequestEngine, Rewrite, preview, terminal};
use crate::block::{Block, Kind, Role};

/// Sampled rows are already a preview, and of the size that the user chose, so they may be this many times as large.
const SAMPLE_ALLOWANCE: usize = 3;

/// Bytes that a preview keeps from each end.
const END_BYTES: usize = 6_000;

/// The options of `ccr`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Offload {
    /// A tool's output that still has more tokens than this becomes a preview. Files, diffs and page snapshots never do.
    pub offload_tokens: usize,
}

impl Default for Offload {
    fn default() -> Self {
        Self { offload_tokens: 32_000 }
    }
}

impl RequestEngine for Offload {
    fn wants(&self, block: &Block) -> bool {
        // A token is at least one byte.
        block.body.len() > self.offload_tokens
            && block.origin.role == Role::Tool
            && !matches!(block.kind, Kind::Source | Kind::Diff | Kind::Snapshot | Kind::Verbatim)
    }

    fn rewrite(&self, conversation: &Conversation<'_>) -> anyhow::Result<Vec<(usize, Rewrite)>> {
        let enormous = conversation.entries.iter().enumerate().filter(|(_, entry)| {
            let is_over = |times: usize| entry.shown.tokens > self.offload_tokens.saturating_mul(times);
            // A reference needs its target.
            conversation.may_cut
                && entry.open
                && !entry.is_target
                && is_over(1)
                && (is_over(SAMPLE_ALLOWANCE) || !entry.shown.is_sampled)
        });
        Ok(enormous.filter_map(|(index, entry)| Some((index, offload(entry)?))).collect())
    }
}

/// The preview is of the text as the tool printed it, since a line in another engine's layout may hang on a far heading.
fn offload(entry: &Entry) -> Option<Rewrite> {
    let printed = terminal::plain(entry.printed.as_deref()?);
    let preview = preview::of(&printed, END_BYTES);
    (preview.len() < printed.len()).then(|| Rewrite::new(preview, Loss::Cut, "offload"))
}
