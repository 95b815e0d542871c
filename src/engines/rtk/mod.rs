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

use std::borrow::Cow;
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
    fn shrink<'a>(&self, text: &'a str, context: &Context<'_>) -> (Draft<'a>, bool) {
        let (block, intensity) = (context.block, self.options.intensity);
        let mut draft = clean(text, context);
        let filtered = self.catalogue.apply(&draft.text, context, intensity);
        let is_cut = filtered.as_ref().is_some_and(|filtered| filtered.loss == Loss::Cut);
        draft.take(filtered);
        draft.take(prose::shrink(&draft.text, context, intensity));
        let limits = Limits::new(intensity, block);
        draft.take(general::apply(&draft.text, block.kind, &limits, context.may_cut, draft.loss == Loss::Cut));
        (draft, is_cut)
    }
}

/// A text after the steps so far. It is not copied until one of them changes it.
struct Draft<'a> {
    text: Cow<'a, str>,
    loss: Loss,
    techniques: Vec<String>,
}

impl Draft<'_> {
    fn take(&mut self, step: Option<Rewrite>) {
        let Some(Rewrite { text, loss, techniques, .. }) = step else { return };
        self.text = text.into();
        self.techniques.extend(techniques);
        if loss != Loss::None {
            self.loss = loss;
        }
    }
}

impl BlockEngine for Rtk {
    fn wants(&self, block: &Block) -> bool {
        block.kind != Kind::Verbatim && block.origin.role == Role::Tool
    }

    fn prepare(&self) {
        self.catalogue.prepare();
        signs::prepare();
        prose::prepare();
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
        let Draft { text: shorter, loss, techniques } = rewrite;
        let is_changed = !techniques.is_empty() && (block.wrapper.has_bookkeeping() || shorter != text);
        Ok(is_changed.then(|| Rewrite { text: shorter.into_owned(), loss, techniques, targets: Vec::new() }))
    }
}

/// `text` without what only a terminal needs, as far as its kind allows: a file's own escapes and line ends stay.
fn clean<'a>(text: &'a str, context: &Context<'_>) -> Draft<'a> {
    let kind = context.block.kind;
    let shown = match kind {
        Kind::Log | Kind::Prose => terminal::render(text),
        Kind::Json | Kind::Table => terminal::strip_escapes(text),
        Kind::Diff | Kind::Search if terminal::is_coloured(text) => terminal::strip_escapes(text),
        _ => text.into(),
    };
    let mut draft = Draft { text: text.into(), loss: Loss::None, techniques: Vec::new() };
    if let Cow::Owned(shown) = shown {
        let screen = (kind == Kind::Log && context.may_cut).then(|| screen::play(text)).flatten();
        if let Some(screen) = screen.filter(|screen| general::repays_marker(screen, &shown)) {
            draft.take(Some(Rewrite::new(screen, Loss::Cut, "terminal")));
            return draft;
        }
        draft.take(Some(Rewrite::new(shown, Loss::None, "terminal")));
    }
    let has_gutters = matches!(kind, Kind::Source | Kind::Diff | Kind::Search | Kind::Log)
        && !context.block.origin.command.as_ref().is_some_and(|command| command.adds_no_numbers());
    if has_gutters {
        draft.take(gutter::trim(&draft.text).map(|trimmed| Rewrite::new(trimmed, Loss::None, "gutter")));
    }
    draft
}
