//! Text that is there to be read: fetched pages, help and manuals.

mod fold;
mod html;
mod layout;
#[cfg(test)]
mod tests;

pub(super) use fold::prepare;
use layout::{Hyphens, Layout};

use super::Intensity;
use crate::block::{Block, Kind};
use crate::engines::{Context, Loss, Rewrite};

/// A shorter text, if this is a page, a help text or a manual.
pub(super) fn shrink(text: &str, context: &Context<'_>, intensity: Intensity) -> Option<Rewrite> {
    match context.block.kind {
        Kind::Html if context.may_cut => Some(Rewrite::new(html::to_text(text, intensity)?, Loss::Cut, "html-text")),
        Kind::Prose => manual(text, context.may_cut && !is_excerpt(context.block), intensity),
        _ => None,
    }
}

fn manual(text: &str, may_cut: bool, intensity: Intensity) -> Option<Rewrite> {
    let hyphens = if may_cut { Hyphens::of(text) } else { Hyphens::Keep };
    let layout = Layout::of(&layout::without_class_bars(text), hyphens);
    if may_cut && let Some(folded) = fold::descriptions(&layout, intensity) {
        return Some(Rewrite::new(folded, Loss::Cut, "fold-descriptions"));
    }
    let loss = if hyphens == Hyphens::Drop { Loss::Cut } else { Loss::None };
    (layout.text.len() < text.trim_ascii_end().len()).then(|| Rewrite::new(layout.text, loss, "unwrap"))
}

/// Whether the agent picked these lines out itself, as in `man tar | grep -A20 sparse`, and so wants all of them.
fn is_excerpt(block: &Block) -> bool {
    let invocations = block.origin.invocations();
    invocations
        .flat_map(|first| &first.pipes)
        .any(|pipe| pipe.is_search() || matches!(&*pipe.program, "sed" | "awk" | "tail"))
}
