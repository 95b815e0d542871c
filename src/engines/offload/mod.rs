//! The `ccr` stage. Its presence lets the stages before it cut, and it replaces a block that is still enormous with a
//! preview.

use schemars::JsonSchema;
use serde::Deserialize;

use super::rtk::terminal::{self, Rendered};
use super::worth::LONG_TOKENS;
use super::{Conversation, ConversationEngine, fold};
use crate::block::{Block, Kind, Role};
use crate::document::{Document, Violation};

/// Sampled rows are already a preview, and of the size that the user chose, so they may be this many times as large.
const SAMPLE_ALLOWANCE: usize = 3;

/// The options of `ccr`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Offload {
    /// A tool's output that still has more tokens than this becomes a preview. Files, diffs, page snapshots and what may be a document never do.
    pub offload_tokens: usize,
}

impl Default for Offload {
    fn default() -> Self {
        Self { offload_tokens: 32_000 }
    }
}

impl ConversationEngine for Offload {
    fn wants(&self, block: &Block) -> bool {
        // A token is at least one byte.
        block.body.len() > self.offload_tokens
            && block.origin.role == Role::Tool
            && !matches!(block.kind, Kind::Source | Kind::Diff | Kind::Snapshot | Kind::Verbatim)
    }

    fn edit(&self, conversation: &Conversation<'_>) -> anyhow::Result<Vec<(usize, Document)>> {
        let enormous = conversation.entries.iter().enumerate().filter(|(_, entry)| {
            let is_over = |times: usize| entry.shown.tokens > self.offload_tokens.saturating_mul(times);
            // A reference needs its target.
            conversation.may_cut
                && entry.open
                && !entry.is_target
                && is_over(1)
                && (is_over(SAMPLE_ALLOWANCE) || !entry.shown.is_sampled)
        });
        let documents = enormous.filter_map(|(index, entry)| Some((index, entry.document.as_ref()?)));
        let cuttable = documents.filter(|(_, document)| document.block().may_be_truncated());
        cuttable.map(|(index, document)| Ok((index, offload(document)?))).collect()
    }
}

/// The preview is of the text as the tool printed it, so that each gap can name its lines.
fn offload(edited: &Document) -> Result<Document, Violation> {
    let mut document = Document::new(edited.block().clone());
    let mut whole = document.whole(true);
    if let Some(rendered) = Rendered::of_output(&edited.block().body) {
        let edit = terminal::restyle(&whole.lines(), &rendered.into_text(|_| true));
        whole.apply("offload", vec![edit])?;
    }
    let edits = fold::edits(&whole.lines(), LONG_TOKENS);
    whole.apply("offload", edits)?;
    Ok(document)
}
