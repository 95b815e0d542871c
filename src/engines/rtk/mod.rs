//! RTK: shrinks what programs print.
//!
//! Any output loses what only a `terminal` needs, and has its exact repeats counted. The rest needs
//! [`Evidence`] of what the text is: the catalogue's `filter`s remove the noise of the tools that they know, `layouts`
//! say the same in fewer tokens, and a fetched page becomes text (`html`). What is still very long is folded.

mod filter;
mod html;
mod layouts;
mod lock_files;
mod options;
pub(super) mod terminal;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::filter::{Catalogue, Summary, Trial};
pub use self::options::{Intensity, Options};
use self::terminal::{Rendered, screen};
use super::worth::{MARKER_TOKENS, has_tokens};
use super::{Context, PartEngine, fold};
use crate::block::{Block, Evidence, Kind, Purpose, Role};
use crate::document::{self, Edit, Line, NewLine, Part, Violation};

/// The engine for command output.
pub struct Rtk {
    options: Options,
    catalogue: Arc<Catalogue>,
}

impl PartEngine for Rtk {
    fn wants(&self, block: &Block) -> bool {
        block.kind != Kind::Verbatim && block.origin.role == Role::Tool
    }

    fn prepare(&self) {
        self.catalogue.prepare();
    }

    fn edit(&self, part: &mut Part<'_>, context: &Context<'_>) -> Result<(), Violation> {
        let block = context.block;
        if self.catalogue.is_raw(block) {
            return Ok(());
        }
        self.remove_escapes(part, context)?;
        layouts::trim_gutter(part, block)?;
        let is_known = block.evidence != Evidence::None;
        match block.kind {
            Kind::Log => self.shrink_output(part, context)?,
            Kind::Diff => self.shrink_patch(part, context)?,
            Kind::Search if is_known => layouts::of_search(part, block)?,
            Kind::Html if is_known && context.may_cut => self.shrink_page(part)?,
            // Headroom samples the tables that are known to be data.
            Kind::Table if !is_known => _ = self.fold(part, context)?,
            _ => {}
        }
        // Any change sends the wrapper without its bookkeeping, and that is worth it by itself.
        if part.document().block().wrapper.has_bookkeeping() {
            part.credit("wrapper");
        }
        Ok(())
    }
}

impl Rtk {
    pub fn new(options: Options, catalogue: Arc<Catalogue>) -> Self {
        Self { options, catalogue }
    }

    /// Removes what only a terminal needs, as far as the kind allows: a file's own escapes stay.
    fn remove_escapes(&self, part: &mut Part<'_>, context: &Context<'_>) -> Result<(), Violation> {
        let (block, text) = (context.block, part.text());
        let rendered = match block.kind {
            Kind::Log | Kind::Prose => Rendered::of_output(&text),
            Kind::Json | Kind::Table => Rendered::of_data(&text),
            Kind::Diff | Kind::Search if is_in_colour(&text, block) => Rendered::of_data(&text),
            _ => None,
        };
        let Some(rendered) = rendered else { return Ok(()) };
        if rendered.moves_cursor
            && block.kind == Kind::Log
            && context.may_cut
            && part.lines().iter().all(Line::is_plain)
        {
            let edits = Vec::from_iter(screen::play(&text).map(|screen| Edit::cut(0..part.len(), screen)));
            // Most of it must be earlier frames, since a screen that began before this output may be drawn wrongly.
            if part.saves(&edits, MARKER_TOKENS.max(text.len() / 8)) {
                return part.apply("screen", edits);
            }
        }
        // A tool that a filter knows is known to say in words what its colours do.
        let is_unknown =
            |text: &str| matches!(block.kind, Kind::Log | Kind::Table) && !self.catalogue.knows(text, block);
        let plain = rendered.into_text(is_unknown);
        let edits = (plain != text).then(|| terminal::restyle(&part.lines(), &plain));
        part.apply("terminal", Vec::from_iter(edits))
    }

    fn shrink_patch(&self, part: &mut Part<'_>, context: &Context<'_>) -> Result<(), Violation> {
        self.catalogue.apply(part, context, self.options.intensity)?;
        if context.block.evidence == Evidence::None {
            return Ok(());
        }
        if context.may_cut {
            let mut edits = lock_files::fold(&part.lines());
            edits.retain(|edit| part.saves(std::slice::from_ref(edit), self.options.long().max(1)));
            part.apply("diff-generated", edits)?;
        }
        layouts::of_patch(part)
    }

    fn shrink_page(&self, part: &mut Part<'_>) -> Result<(), Violation> {
        let text = part.text();
        let page =
            has_tokens(&text, self.options.long()).then(|| html::to_text(&text, self.options.intensity)).flatten();
        let edit = page.map(|page| Edit::cut(0..part.len(), vec![NewLine::new(page, document::Role::Plain)]));
        part.apply("html-text", Vec::from_iter(edit))
    }

    fn shrink_output(&self, part: &mut Part<'_>, context: &Context<'_>) -> Result<(), Violation> {
        self.catalogue.apply(part, context, self.options.intensity)?;
        // A count cannot be inside a gap, so many small ones would break a fold into as many pieces.
        let repeats = layouts::repeats(part);
        let is_flood = repeats.iter().map(|edit| edit.lines().len()).sum::<usize>() * 2 > part.len();
        part.apply("repeats", if is_flood { repeats.clone() } else { Vec::new() })?;
        let is_folded = self.fold(part, context)?;
        if !is_flood {
            let repeats = if is_folded { layouts::repeats(part) } else { repeats };
            part.apply("repeats", repeats)?;
        }
        layouts::of_output(part, context.block)
    }

    /// Leaves out the routine middle of a long log, and of any other output that is very long. Says whether it did.
    fn fold(&self, part: &mut Part<'_>, context: &Context<'_>) -> Result<bool, Violation> {
        let (block, long) = (context.block, self.options.long());
        // A token is at least one byte.
        if !context.may_cut || block.body.len() < long || block.has_step(Purpose::Picked) {
            return Ok(false);
        }
        let (technique, times) = match block.purpose {
            _ if block.is_log() => ("log-fold", 1),
            // Its layout will take about two thirds off a listing.
            Purpose::Listing if block.evidence == Evidence::Call => ("truncation", 12),
            _ => ("truncation", 4),
        };
        if !has_tokens(&part.text(), long.saturating_mul(times)) || !block.may_be_truncated() {
            return Ok(false);
        }
        let edits = fold::edits(&part.lines(), long);
        // A retrieval costs too much to risk for less.
        let pays = part.saves(&edits, long / 2);
        part.apply(technique, if pays { edits } else { Vec::new() }).map(|()| pays)
    }
}

/// Whether a patch or a list of hits was printed in colour. If not, an escape sequence in it is a file's own.
fn is_in_colour(text: &str, block: &Block) -> bool {
    let asks = |word: &String| {
        let declines = ["never", "no-", "auto"].iter().any(|value| word.contains(value));
        word.contains("color") && !declines && word.starts_with(['-', 'c'])
    };
    let mut words =
        block.origin.producer().invocations().flat_map(|first| first.pipeline()).flat_map(|step| &step.arguments);
    // On a terminal, git, grep and ripgrep choose colour by themselves.
    let own_styles = ["\x1b[1mdiff --git ", "\x1b[36m@@ -", "\x1b[m\x1b[K", "\x1b[0m\x1b[35m", "\x1b[0m\x1b[32m"];
    text.contains('\x1b') && (words.any(asks) || own_styles.iter().any(|style| text.contains(style)))
}
