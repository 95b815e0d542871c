//! The `caveman` engine: shortens prose by rule.
//!
//! `spans` finds the text that is only there to be read, `rules` drops words from it, and `legend` gives long names
//! short aliases. Each proposes replacements in the text as it came, and they are made in one pass.

mod legend;
mod level;
mod outline;
mod replacement;
mod rules;
mod spans;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use level::Level;
use replacement::line_edits;
use rules::Rules;
use schemars::JsonSchema;
use serde::Deserialize;
use spans::Spans;

use super::worth::has_tokens;
use super::{Context, PartEngine};
use crate::block::{Block, Evidence, Kind, Role};
use crate::document::{self, Edit, Line, NewLine, Note, Part, Violation};

const NOTE: &str = "filler words dropped from this whole text";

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

impl Default for Caveman {
    fn default() -> Self {
        Self { level: Level::default(), roles: vec![Role::Tool], code_blocks: false, cut_from_tokens: 0 }
    }
}

impl PartEngine for Caveman {
    fn wants(&self, block: &Block) -> bool {
        // A higher level is the user's own choice, and needs no other evidence.
        let is_own = match self.level {
            Level::Lite => matches!(block.kind, Kind::Prose | Kind::Html) && block.evidence != Evidence::None,
            _ => matches!(block.kind, Kind::Prose | Kind::Html | Kind::Log),
        };
        is_own && self.roles.contains(&block.origin.role)
    }

    fn prepare(&self) {
        Rules::of(self.level);
    }

    fn edit(&self, part: &mut Part<'_>, context: &Context<'_>) -> Result<(), Violation> {
        let (block, text) = (context.block, part.text());
        let is_cuttable =
            || context.may_cut && (block.origin.role != Role::Tool || has_tokens(&text, self.cut_from_tokens));
        // A page that nothing has turned into text is still markup.
        if block.kind == Kind::Html && !part.document().is_cut() || self.level == Level::Lite && !is_cuttable() {
            return Ok(());
        }
        let (lines, is_log) = (part.lines(), block.kind == Kind::Log);
        let spans = if is_log { Spans::default() } else { Spans::of(&text, self.code_blocks) };
        let open = editable(&lines);
        let within =
            |spans: &[Range<usize>]| -> Vec<_> { spans.iter().flat_map(|span| overlaps(span, &open)).collect() };

        let named = if is_log { open.clone() } else { within(&[&spans.prose[..], &spans.code].concat()) };
        let mut changes = Vec::new();
        let legend =
            (self.level > Level::Lite).then(|| legend::abbreviate(&text, &named, is_log, &mut changes)).flatten();

        let mut cuts = Vec::new();
        let wordy = within(&[&spans.prose[..], &spans.comments].concat()).into_iter().filter(|_| context.may_cut);
        let saved: usize = wordy.map(|span| Rules::of(self.level).apply(&text, span, &mut cuts)).sum();
        // A cut that does not pay for its marker would be refused, and take the legend with it.
        let is_cut = saved >= if legend.is_some() { WORDS_FOR_MARKER } else { WORDS_FOR_NOTE };
        if is_cut {
            changes.append(&mut cuts);
        }
        let technique = if legend.is_some() { "legend" } else { "filler" };
        let title =
            legend.map(|legend| Edit::layout(0..0, vec![NewLine::new(legend, document::Role::Note(Note::Title))]));
        let note = is_cut.then(|| Edit::omit(lines.len()..lines.len(), NOTE));
        let edits: Vec<_> = title.into_iter().chain(line_edits(&text, changes, is_cut)).chain(note).collect();
        part.apply(technique, edits)?;
        if is_cut {
            part.credit("filler");
        }
        Ok(())
    }
}

/// The bytes of the plain lines, in stretches. Notes, hunks and other engines' layouts keep their words.
fn editable(lines: &[Line<'_>]) -> Vec<Range<usize>> {
    let mut end = 0;
    let stretches = lines.chunk_by(|a, b| a.is_plain() == b.is_plain()).filter_map(|same| {
        let start = end;
        end += same.iter().map(|line| line.text.len() + 1).sum::<usize>();
        same[0].is_plain().then(|| start..end - 1)
    });
    stretches.collect()
}

/// The parts of `span` that are inside `stretches`, which are in order.
fn overlaps(span: &Range<usize>, stretches: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
    let later = stretches[stretches.partition_point(|stretch| stretch.end <= span.start)..].iter();
    later
        .take_while(|stretch| stretch.start < span.end)
        .map(|stretch| stretch.start.max(span.start)..stretch.end.min(span.end))
}
