//! RTK: shrinks what programs print.
//!
//! A text is first shown as a terminal would show it, then offered to the catalogue's filters, and then goes through
//! the general methods for its kind.

mod blame;
mod bulk;
mod chores;
mod code;
mod columns;
mod diagnostics;
mod diff;
mod digits;
mod directories;
mod excerpts;
mod filter;
mod frames;
mod general;
mod gutter;
mod hits;
mod layout;
mod listing;
mod prose;
mod repeats;
mod screen;
mod sheet;
mod signs;
mod templates;
mod terminal;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::filter::{Catalogue, Summary, Trial};
use self::general::Limits;
use super::{BlockEngine, Context, Loss, Rewrite};
use crate::block::{Block, Kind, Role};

/// Below this saving in bytes, a filtered text is compared with its lossless form.
const SMALL_CUT: usize = 1000;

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
    catalogue: Arc<Catalogue>,
}

impl Rtk {
    pub fn new(options: Options, catalogue: Arc<Catalogue>) -> Self {
        Self { options, catalogue }
    }

    /// Runs the filters and then the other methods, and says whether the filters cut anything.
    fn shrink(&self, text: &str, context: &Context<'_>) -> (Rewrite, bool) {
        let (block, intensity) = (context.block, self.options.intensity);
        let mut draft = clean(text, context);
        let mut is_cut = false;
        if let Some(filtered) = self.catalogue.apply(&draft.text, context, intensity) {
            is_cut = filtered.loss == Loss::Cut;
            draft.text = filtered.text;
            draft.techniques.extend(filtered.techniques);
            if is_cut {
                draft.loss = Loss::Cut;
            }
        }
        let draft = prose::apply(draft, context, intensity);
        (general::apply(draft, block.kind, &Limits::new(intensity, block), context.may_cut), is_cut)
    }
}

impl BlockEngine for Rtk {
    fn wants(&self, block: &Block) -> bool {
        block.kind != Kind::Verbatim && block.origin.role == Role::Tool
    }

    fn rewrite(&self, text: &str, context: &Context<'_>) -> anyhow::Result<Option<Rewrite>> {
        let block = context.block;
        if self.catalogue.is_raw(text, block) {
            return Ok(None);
        }
        let (mut rewrite, is_filtered) = self.shrink(text, context);
        // A filter's small cut brings a marker that all the cuts together may not repay.
        if is_filtered && text.len() < rewrite.text.len() + SMALL_CUT {
            let (whole, _) = self.shrink(text, &Context { may_cut: false, ..*context });
            if !general::repays_marker(&rewrite.text, &whole.text) {
                rewrite = whole;
            }
        }
        if block.wrapper.has_bookkeeping() {
            rewrite.techniques.push("wrapper".to_owned());
        }
        Ok((rewrite.text != text || block.wrapper.has_bookkeeping()).then_some(rewrite))
    }
}

/// `text` without what only a terminal needs, as far as its kind allows: a file's own escapes and line ends stay.
fn clean(text: &str, context: &Context<'_>) -> Rewrite {
    let kind = context.block.kind;
    let shown = match kind {
        Kind::Log | Kind::Prose => terminal::render(text),
        Kind::Json | Kind::Table => terminal::strip_escapes(text),
        Kind::Diff | Kind::Search if terminal::is_coloured(text) => terminal::strip_escapes(text),
        _ => text.into(),
    };
    if kind == Kind::Log && context.may_cut {
        let screen = screen::play(text).filter(|screen| general::repays_marker(screen, &shown));
        if let Some(screen) = screen {
            return Rewrite::new(screen, Loss::Cut, "terminal");
        }
    }
    let has_gutters = matches!(kind, Kind::Source | Kind::Diff | Kind::Search | Kind::Log)
        && !context.block.origin.command.as_ref().is_some_and(|command| command.adds_no_numbers());
    let trimmed = if has_gutters { gutter::trim(&shown) } else { shown.as_ref().into() };
    let steps = [("terminal", shown != text), ("gutter", trimmed.len() < shown.len())];
    let techniques = steps.iter().filter(|(_, done)| *done).map(|(name, _)| (*name).to_owned()).collect();
    Rewrite { text: trimmed.into_owned(), techniques, ..Rewrite::default() }
}
