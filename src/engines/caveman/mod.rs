//! The `caveman` engine: shortens prose by rule.
//!
//! `spans` finds the text that is only there to be read, `rules` drops words from it, and `legend` gives long names
//! short aliases. Each proposes edits to the text as it came, and they are made in one pass.

mod legend;
mod outline;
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

/// One edit for each group of lines that `changes` touch.
fn line_edits(text: &str, mut changes: Vec<Replacement>, is_cut: bool) -> Vec<Edit> {
    changes.sort_by_key(|change| change.range.start);
    let ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).collect();
    let line_of = |byte: usize| ends.partition_point(|&end| end < byte);
    let (mut edits, mut rest) = (Vec::new(), &changes[..]);
    while let Some(first) = rest.first() {
        let (start, mut last) = (line_of(first.range.start), line_of(first.range.end));
        let is_on_these_lines = |change: &&Replacement| {
            let is_on_them = change.range.start <= ends[last];
            last = if is_on_them { last.max(line_of(change.range.end)) } else { last };
            is_on_them
        };
        let (own, later) = rest.split_at(rest.iter().take_while(is_on_these_lines).count());
        let bytes = start.checked_sub(1).map_or(0, |above| ends[above] + 1)..ends[last];
        let new = vec![NewLine::new(replace(text, bytes, own) + "\n", document::Role::Plain)];
        edits.push(if is_cut { Edit::cut(start..last + 1, new) } else { Edit::layout(start..last + 1, new) });
        rest = later;
    }
    edits
}

/// What stands in the place of a part of the text.
struct Replacement {
    range: Range<usize>,
    text: Cow<'static, str>,
    /// Whether the first letter written here, be it the edit's own or the next one, becomes a capital.
    capitalise: bool,
}

/// These `bytes` of `text`, with the replacements made. They are in order, and of two that overlap the first wins.
fn replace(text: &str, bytes: Range<usize>, edits: &[Replacement]) -> String {
    let (mut out, mut copied, mut capitals) = (String::with_capacity(bytes.len() + 1), bytes.start, Vec::new());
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
    out.push_str(&text[copied..bytes.end]);
    for at in capitals {
        if let Some(letter) = out.get_mut(at..=at) {
            letter.make_ascii_uppercase();
        }
    }
    out
}
