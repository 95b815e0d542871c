//! The `headroom` engine: JSON and tables in a compact layout, with long arrays sampled.
//!
//! [`layout`] writes JSON without loss, and [`table`] does the same for CSV and SQL tables. Where the model can get
//! the original back, both ask [`sample`] which rows of a long array to keep.

mod keys;
mod layout;
mod sample;
mod spelling;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use self::sample::Sampler;
use super::{BlockEngine, Context, Loss, Rewrite};
use crate::block::{Block, Kind};
use crate::ccr::Original;
use crate::json::Document;
use crate::rows;

/// JSON among a program's other output is left alone under this many bytes.
const EMBEDDED_BYTES: usize = 1_000;
/// How far into such output the JSON may start.
const EMBEDDED_LINES: usize = 100;
/// Beside another command's output, JSON that one of these printed may be a file that the agent will edit.
const FILE_PRINTERS: &[&str] = &["cat", "head", "tail", "sed", "bat", "git"];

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
        let mut invocations = block.origin.command.iter().flat_map(|command| &command.invocations);
        match block.kind {
            Kind::Json | Kind::Table => true,
            Kind::Log => {
                block.body.len() >= EMBEDDED_BYTES
                    && json_starts(&block.body).next().is_some()
                    && !invocations.any(|invocation| FILE_PRINTERS.contains(&invocation.program.as_str()))
            }
            _ => false,
        }
    }

    fn rewrite(&self, text: &str, context: &Context<'_>) -> anyhow::Result<Option<Rewrite>> {
        let sampler = context.may_cut.then_some(Sampler { ends: self.sample_rows, principal: context.principal });
        let draft = match context.block.kind {
            Kind::Table => table::write(text, sampler),
            Kind::Json => rows::documents(text).map(|documents| layout::write(text, &documents, sampler)),
            _ => None,
        };
        let draft = draft.or_else(|| {
            let (span, document) = embedded(text)?;
            let mut draft = layout::write(document.text(), &[document], sampler);
            draft.text = [&text[..span.start], &draft.text, &text[span.end..]].concat();
            Some(draft)
        });
        // A familiar format is worth more than a few bytes.
        let is_worthwhile =
            |rewrite: &Rewrite| rewrite.loss != Loss::None || rewrite.text.len() * 20 <= text.len() * 19;
        Ok(draft.map(|draft| draft.finish(context)).filter(is_worthwhile))
    }
}

/// A new text, and what it leaves out.
#[derive(Default)]
struct Draft {
    text: String,
    technique: &'static str,
    /// The arrays that were sampled.
    sampled: Vec<Original>,
    has_cut_strings: bool,
}

impl Draft {
    fn finish(mut self, context: &Context<'_>) -> Rewrite {
        let used =
            [(true, self.technique), (!self.sampled.is_empty(), "ionizer"), (self.has_cut_strings, "long-strings")];
        let techniques = used.iter().filter(|(used, _)| *used).map(|(_, name)| (*name).to_owned()).collect();
        let loss = match (self.sampled.is_empty(), self.has_cut_strings) {
            (true, false) => Loss::None,
            (true, true) => Loss::Cut,
            (false, false) => Loss::Parts(self.sampled),
            (false, true) => {
                let body = Original::new(context.principal, context.block.original());
                self.text = format!("{}\n{}", self.text, body.marker());
                self.sampled.push(body);
                Loss::Parts(self.sampled)
            }
        };
        Rewrite { text: self.text, loss, techniques, targets: Vec::new() }
    }
}

/// The JSON value that makes up most of a text, after headers or a banner.
fn embedded(text: &str) -> Option<(Range<usize>, Document<'_>)> {
    json_starts(text).take(3).find_map(|start| {
        let document = Document::parse_prefix(&text[start..]).ok()?;
        let length = document.text().len();
        (length >= EMBEDDED_BYTES.max(text.len() / 2)).then_some((start..start + length, document))
    })
}

/// Where the first lines of a text open a JSON object or array, and not a tag such as `[INFO]`.
fn json_starts(text: &str) -> impl Iterator<Item = usize> {
    let starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
    starts.take(EMBEDDED_LINES).filter(|&start| {
        text[start..].strip_prefix(['{', '[']).is_some_and(|rest| rest.trim_ascii_start().starts_with(['"', '{', '[']))
    })
}
