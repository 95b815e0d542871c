//! The `caveman` engine: shortens prose by rule.
//!
//! `spans` finds the text that is only there to be read, `rules` drops words from it, and `legend` gives long names
//! short aliases. Each proposes edits to the text as it came, and they are made in one pass.

mod legend;
mod rules;
mod spans;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use rules::Rules;
use schemars::JsonSchema;
use serde::Deserialize;
use spans::Spans;

use super::worth::has_tokens;
use super::{BlockEngine, Context, Loss, Rewrite};
use crate::block::{Block, Kind, Role};

const NOTE: &str = "[… filler words dropped from this whole text]";

/// Fewer words saved than this would not pay for the note, or for the note and a marker.
const WORDS_FOR_NOTE: usize = 8;
const WORDS_FOR_MARKER: usize = 40;

/// Drops filler from prose, and leaves whole whatever the agent may copy.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Caveman {
    /// How far to go.
    pub level: Level,
    /// Whose texts to shorten.
    pub roles: Vec<Role>,
    /// Whether to shorten comments and long names inside code blocks too. Indentation always stays.
    pub code_blocks: bool,
    /// At `lite`, a tool's output with fewer tokens than this keeps its words.
    pub cut_from_tokens: usize,
}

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

impl Default for Caveman {
    fn default() -> Self {
        Self { level: Level::default(), roles: vec![Role::Tool], code_blocks: false, cut_from_tokens: 0 }
    }
}

impl BlockEngine for Caveman {
    fn wants(&self, block: &Block) -> bool {
        let is_own =
            matches!(block.kind, Kind::Prose | Kind::Html) || block.kind == Kind::Log && self.level > Level::Lite;
        is_own && self.roles.contains(&block.origin.role)
    }

    fn prepare(&self) {
        Rules::of(self.level);
    }

    fn rewrite(&self, text: &str, context: &Context<'_>) -> anyhow::Result<Option<Rewrite>> {
        let block = context.block;
        // A page that nothing has turned into text is still markup.
        if !self.wants(block) || block.kind == Kind::Html && *text == *block.body {
            return Ok(None);
        }
        let is_cuttable =
            || context.may_cut && (block.origin.role != Role::Tool || has_tokens(text, self.cut_from_tokens));
        if self.level == Level::Lite && !is_cuttable() {
            return Ok(None);
        }
        let is_log = block.kind == Kind::Log;
        let spans = if is_log { Spans::default() } else { Spans::of(text, self.code_blocks) };
        let (mut edits, mut techniques) = (Vec::new(), Vec::new());

        let named =
            if is_log { std::iter::once(0..text.len()).collect() } else { [&spans.prose[..], &spans.code].concat() };
        let legend = if self.level > Level::Lite { legend::abbreviate(text, &named, is_log, &mut edits) } else { None };
        techniques.extend(legend.is_some().then_some("legend"));

        let mut cuts = Vec::new();
        let wordy = spans.prose.iter().chain(&spans.comments).filter(|_| context.may_cut);
        let saved: usize = wordy.map(|span| Rules::of(self.level).apply(text, span.clone(), &mut cuts)).sum();
        // A cut that does not pay for its marker would be refused, and take the legend with it.
        let is_cut = saved >= if legend.is_some() { WORDS_FOR_MARKER } else { WORDS_FOR_NOTE };
        if is_cut {
            edits.append(&mut cuts);
            techniques.push("filler");
        }
        if edits.is_empty() {
            return Ok(None);
        }

        let mut out = legend.unwrap_or_default();
        apply(text, edits, &mut out);
        if is_cut {
            out.extend([if out.ends_with('\n') { "" } else { "\n" }, NOTE]);
        }
        let (loss, techniques) =
            (if is_cut { Loss::Cut } else { Loss::None }, techniques.into_iter().map(Into::into).collect());
        Ok(Some(Rewrite { text: out, loss, techniques, targets: Vec::new() }))
    }
}

/// What stands in the place of a part of the text.
struct Edit {
    range: Range<usize>,
    text: Cow<'static, str>,
    /// Whether the first letter written here, be it the edit's own or the next one, becomes a capital.
    capitalise: bool,
}

/// Appends `text` with the edits made. Of two that overlap, the first wins.
fn apply(text: &str, mut edits: Vec<Edit>, out: &mut String) {
    edits.sort_by_key(|edit| edit.range.start);
    out.reserve(text.len());
    let (mut copied, mut capitals) = (0, Vec::new());
    for edit in edits {
        if edit.range.start < copied {
            continue;
        }
        out.push_str(&text[copied..edit.range.start]);
        // The word that was to get a capital may be the one that this edit drops.
        capitals.pop_if(|at| *at == out.len());
        capitals.extend(edit.capitalise.then_some(out.len()));
        out.push_str(&edit.text);
        copied = edit.range.end;
    }
    out.push_str(&text[copied..]);
    for at in capitals {
        if let Some(letter) = out.get_mut(at..=at) {
            letter.make_ascii_uppercase();
        }
    }
}
