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
use crate::engines::worth::has_tokens;
use crate::engines::{Loss, Rewrite, notation};

/// A shorter text, which is a cut. Words and markup go only from a text of `long` tokens or more.
pub(super) fn shrink(text: &str, block: &Block, intensity: Intensity, long: usize) -> Option<Rewrite> {
    if block.kind == Kind::Html {
        let page = has_tokens(text, long).then(|| html::to_text(text, intensity))??;
        return Some(Rewrite::new(page, Loss::Cut, "html-text"));
    }
    let layout = Layout::of(&layout::without_class_bars(text), Hyphens::of(text));
    let is_foldable = !is_excerpt(block) && has_tokens(&layout.text, long);
    if let Some(folded) = is_foldable.then(|| fold::descriptions(&layout, long)).flatten() {
        return Some(Rewrite::new(folded, Loss::Cut, "fold-descriptions"));
    }
    let note = notation::whole_output_note("line wrapping and padding");
    Some(Rewrite::new(format!("{}\n{note}", layout.text), Loss::Cut, "unwrap"))
}

/// Whether the agent picked these lines out itself, as in `man tar | grep -A20 sparse`, and so wants all of them.
fn is_excerpt(block: &Block) -> bool {
    let invocations = block.origin.invocations();
    invocations
        .flat_map(|first| &first.pipes)
        .any(|pipe| pipe.is_search() || matches!(&*pipe.program, "sed" | "awk" | "tail"))
}
