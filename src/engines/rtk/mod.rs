//! RTK: shrinks what programs print.
//!
//! A text loses what only a terminal needs. Then the catalogue's `filter`s remove the noise that they know, and `cuts`
//! take library frames and, from long output only, routine log lines. What is left gets `layouts` that can be undone.
//! Help and fetched pages are `prose`, and have methods of their own.

mod cuts;
mod exact;
mod filter;
mod layouts;
mod options;
mod prose;
mod sheet;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::Arc;

pub use self::filter::{Catalogue, Summary, Trial};
use self::options::Limits;
pub use self::options::{Intensity, Options};
use self::sheet::Sheet;
use super::terminal::{Rendered, screen};
use super::worth::{MARKER_TOKENS, has_tokens, saves};
use super::{BlockEngine, Context, Loss, Rewrite, preview};
use crate::block::{Block, Kind, Role};

/// The methods hold about 100 bytes for each line, so a text of more lines than this is only truncated.
const MOST_LINES: usize = 200_000;

/// The engine for command output.
pub struct Rtk {
    intensity: Intensity,
    limits: Limits,
    catalogue: Arc<Catalogue>,
}

/// A text after the steps so far. It is not copied until one of them changes it.
#[derive(Clone)]
struct Draft<'a> {
    text: Cow<'a, str>,
    is_cut: bool,
    techniques: Vec<String>,
}

impl Draft<'_> {
    fn take(&mut self, step: Option<Rewrite>) {
        let Some(Rewrite { text, loss, techniques, .. }) = step else { return };
        self.text = text.into();
        self.techniques.extend(techniques);
        self.is_cut |= loss != Loss::None;
    }

    /// Whether `text`, which has cuts, is shorter even with the marker that the first cut brings.
    fn is_worth_cutting_to(&self, text: &str) -> bool {
        self.is_cut || saves(&self.text, text, MARKER_TOKENS)
    }
}

impl BlockEngine for Rtk {
    fn wants(&self, block: &Block) -> bool {
        block.kind != Kind::Verbatim && block.origin.role == Role::Tool
    }

    fn prepare(&self) {
        self.catalogue.prepare();
        cuts::prepare();
        prose::prepare();
    }

    fn rewrite(&self, text: &str, context: &Context<'_>) -> anyhow::Result<Option<Rewrite>> {
        let block = context.block;
        if self.catalogue.is_raw(text, block) {
            return Ok(None);
        }
        let mut draft = self.without_terminal(text, context);
        // The methods read lines that end in a line feed. Where all end in CRLF, so do those that they write.
        let is_crlf = matches!(block.kind, Kind::Log | Kind::Search | Kind::Prose) && has_only_crlf(&draft.text);
        if is_crlf {
            draft.text = draft.text.replace("\r\n", "\n").into();
        }
        self.shrink(&mut draft, context);
        if is_crlf {
            draft.text = draft.text.replace('\n', "\r\n").into();
        }
        if block.wrapper.has_bookkeeping() {
            draft.techniques.push("wrapper".to_owned());
        }
        let Draft { text: shorter, is_cut, techniques } = draft;
        let is_changed = !techniques.is_empty() && (block.wrapper.has_bookkeeping() || shorter != text);
        let loss = if is_cut { Loss::Cut } else { Loss::None };
        Ok(is_changed.then(|| Rewrite { text: shorter.into_owned(), loss, techniques, ..Rewrite::default() }))
    }
}

impl Rtk {
    pub fn new(options: Options, catalogue: Arc<Catalogue>) -> Self {
        Self { intensity: options.intensity, limits: Limits::new(&options), catalogue }
    }

    /// `text` without what only a terminal needs, as far as its kind allows: a file's own escapes stay.
    fn without_terminal<'a>(&self, text: &'a str, context: &Context<'_>) -> Draft<'a> {
        let block = context.block;
        let mut draft = Draft { text: text.into(), is_cut: false, techniques: Vec::new() };
        let rendered = match block.kind {
            Kind::Log | Kind::Prose => Rendered::of_output(text),
            Kind::Json | Kind::Table => Rendered::of_data(text),
            // Unless a patch or a list of hits is itself in colour, an escape sequence in it is a file's own.
            Kind::Diff | Kind::Search if text.starts_with('\x1b') || text.contains("\n\x1b") => Rendered::of_data(text),
            _ => None,
        };
        let Some(rendered) = rendered else { return draft };
        let plays = rendered.moves_cursor && block.kind == Kind::Log && context.may_cut;
        // A tool that a filter knows is known to say in words what its colours do.
        let is_unknown =
            |text: &str| matches!(block.kind, Kind::Log | Kind::Table) && !self.catalogue.knows(text, block);
        draft.take(Some(Rewrite::new(rendered.into_text(is_unknown), Loss::None, "terminal")));
        if let Some(screen) =
            plays.then(|| screen::play(text)).flatten().filter(|screen| draft.is_worth_cutting_to(screen))
        {
            (draft.text, draft.is_cut) = (screen.into(), true);
        }
        draft
    }

    fn shrink(&self, draft: &mut Draft<'_>, context: &Context<'_>) {
        let block = context.block;
        if matches!(block.kind, Kind::Source | Kind::Diff | Kind::Search | Kind::Log) {
            let trimmed = layouts::gutter::trim(&draft.text, &block.origin);
            draft.take(trimmed.map(|trimmed| Rewrite::new(trimmed, Loss::None, "gutter")));
        }
        let is_cuttable = block.kind == Kind::Log && context.may_cut;
        if draft.text.len() > MOST_LINES && memchr::memchr_iter(b'\n', draft.text.as_bytes()).count() > MOST_LINES {
            draft.take(is_cuttable.then(|| self.truncated(&draft.text)).flatten());
            if memchr::memchr_iter(b'\n', draft.text.as_bytes()).count() > MOST_LINES {
                return;
            }
        }
        match block.kind {
            Kind::Log => self.shrink_output(draft, context),
            Kind::Diff => self.shrink_patch(draft, context),
            Kind::Search => {
                let mut sheet = Sheet::new(&draft.text);
                layouts::of_search(&mut sheet, &block.origin);
                draft.take(rewrite_of(&sheet, Loss::None));
            }
            Kind::Snapshot => {
                let mut sheet = Sheet::new(&draft.text);
                layouts::of_snapshot(&mut sheet);
                draft.take(rewrite_of(&sheet, Loss::None));
            }
            Kind::Prose | Kind::Html if context.may_cut => {
                let shorter = prose::shrink(&draft.text, block, self.intensity, self.limits.long);
                draft.take(shorter.filter(|shorter| draft.is_worth_cutting_to(&shorter.text)));
            }
            _ => {}
        }
    }

    /// Runs the filters. Their cuts are taken only if together they pay for the marker.
    fn filter(&self, draft: &mut Draft<'_>, context: &Context<'_>) {
        let apply = |may_cut| self.catalogue.apply(&draft.text, &Context { may_cut, ..*context }, self.intensity);
        let filtered = match apply(context.may_cut) {
            Some(cut) if cut.loss == Loss::Cut && !draft.is_worth_cutting_to(&cut.text) => apply(false),
            filtered => filtered,
        };
        draft.take(filtered);
    }

    fn shrink_patch(&self, draft: &mut Draft<'_>, context: &Context<'_>) {
        self.filter(draft, context);
        let mut sheet = Sheet::new(&draft.text);
        if context.may_cut {
            cuts::of_patch(&mut sheet, &self.limits);
        }
        let loss = if sheet.techniques.is_empty() { Loss::None } else { Loss::Cut };
        layouts::of_patch(&mut sheet);
        draft.take(rewrite_of(&sheet, loss));
    }

    fn shrink_output(&self, draft: &mut Draft<'_>, context: &Context<'_>) {
        let origin = &context.block.origin;
        let report = context.may_cut.then(|| cuts::reports::fold(&draft.text)).flatten();
        draft.take(report.filter(|report| draft.is_worth_cutting_to(&report.text)));
        self.filter(draft, context);
        let mut sheet = marked(&draft.text);
        if context.may_cut {
            if !origin.command.as_ref().is_some_and(|command| command.picks_lines() || command.asks_for_all_frames()) {
                cuts::known_noise(&mut sheet, &self.limits);
            }
            let rest = if sheet.techniques.is_empty() { Cow::Borrowed(&*draft.text) } else { sheet.text().into() };
            if has_tokens(&rest, self.limits.long) {
                cuts::of_long_output(&mut sheet, &self.limits);
            }
            if !sheet.techniques.is_empty() && !draft.is_worth_cutting_to(&sheet.text()) {
                sheet = marked(&draft.text);
            }
        }
        let cut = rewrite_of(&sheet, Loss::Cut);
        layouts::of_output(&mut sheet, origin);
        let shorter = rewrite_of(&sheet, if cut.is_some() { Loss::Cut } else { Loss::None });
        let is_too_long = |text: &str| context.may_cut && has_tokens(text, self.limits.too_long());
        if !is_too_long(shorter.as_ref().map_or(&draft.text, |shorter| &shorter.text)) {
            return draft.take(shorter);
        }
        // Truncation reads the tool's own layout, so that no line that stays loses a heading that a layout gave it.
        let mut short = draft.clone();
        short.take(cut);
        short.take(self.truncated(&short.text));
        let mut sheet = marked(&short.text);
        layouts::of_output(&mut sheet, origin);
        short.take(rewrite_of(&sheet, Loss::None));
        if saves(shorter.as_ref().map_or(&draft.text, |shorter| &shorter.text), &short.text, self.limits.long) {
            *draft = short;
        } else {
            draft.take(shorter);
        }
    }

    fn truncated(&self, text: &str) -> Option<Rewrite> {
        let preview = preview::of(text, self.limits.end_bytes());
        (preview.len() < text.len()).then(|| Rewrite::new(preview, Loss::Cut, "truncation"))
    }
}

/// The lines of a program's output, each with its role.
fn marked(text: &str) -> Sheet<'_> {
    let mut sheet = Sheet::new(text);
    exact::mark(&mut sheet.lines);
    cuts::mark_frames(&mut sheet.lines);
    sheet
}

fn rewrite_of(sheet: &Sheet<'_>, loss: Loss) -> Option<Rewrite> {
    let techniques: Vec<_> = sheet.techniques.iter().map(|&name| name.to_owned()).collect();
    (!techniques.is_empty()).then(|| Rewrite { text: sheet.text(), loss, techniques, ..Rewrite::default() })
}

fn has_only_crlf(text: &str) -> bool {
    let mut ends = memchr::memchr_iter(b'\n', text.as_bytes()).peekable();
    ends.peek().is_some() && ends.all(|end| text[..end].ends_with('\r'))
}
