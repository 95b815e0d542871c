//! Shorter layouts of the same lines. They leave no marker, so each can be undone from the text alone: `tests/decode.rs`
//! does that, and `tests/reversible.rs` checks it.

mod blame;
mod directory;
mod gutter;
mod hits;
mod listing;
pub mod patch;
mod repeats;
mod tree;

pub use self::gutter::trim as trim_gutter;
use self::hits::Hits;
pub use self::repeats::count as repeats;
use crate::block::{Block, Evidence, Purpose};
use crate::document::{Edit, Line, NewLine, Part, Role, Violation};
use crate::rows;

/// The tokens that a list or a table must save to lose its familiar look.
const LEAST_SAVING: usize = 8;

/// The layout of a listing, a tree or a table, if the block is known to be one.
pub fn of_output(part: &mut Part<'_>, block: &Block) -> Result<(), Violation> {
    match (block.evidence, block.purpose) {
        (Evidence::Call, Purpose::Listing | Purpose::Status) => of_listing(part, block),
        (Evidence::Call, Purpose::Tree) => apply(part, "tree", tree::indent),
        (Evidence::Call, Purpose::Columns) => apply_if_it_pays(part, "padding", without_padding),
        (Evidence::Form, _) => {
            apply(part, "tree", tree::indent)?;
            of_listing(part, block)
        }
        _ => Ok(()),
    }
}

fn of_listing(part: &mut Part<'_>, block: &Block) -> Result<(), Violation> {
    let mut steps = block.origin.producer().invocations().peekable();
    if steps.peek().is_some() && steps.all(|step| step.program == "ls") {
        apply(part, "listing", listing::names)?;
    }
    apply_if_it_pays(part, "listing", listing::by_directory)?;
    state_directory(part, "listing", true)
}

pub fn of_search(part: &mut Part<'_>, block: &Block) -> Result<(), Violation> {
    let origin = block.origin.producer();
    let hits = if origin.numbers_hits() { Hits::Numbered } else { Hits::MaybeNumbered };
    let is_tool = origin.command.is_none();
    if is_tool {
        apply(part, "search-hits", hits::spelt_alike)?;
    }
    // The rows of a search in one file have no heading, and would be read as under the last file of another search.
    let searches = origin.invocations().filter(|step| Purpose::of_pipeline(step) == Purpose::Search).count();
    if searches > 1 && hits::has_a_row_after_a_path(&part.lines()) {
        return Ok(());
    }
    let is_row_next = hits::is_row_next(part.lines_after());
    apply(part, "search-hits", |lines| hits::by_file(lines, hits, is_row_next))?;
    apply(part, "search-hits", |lines| hits::of_one_file(lines, hits))?;
    apply(part, "search-hits", |lines| hits::unnumbered(lines, is_row_next))?;
    if origin.invocations().any(|step| step.has_argument(&["blame", "annotate"])) {
        apply(part, "blame", blame::by_commit)?;
    }
    // Any other line may be a file's own, unless a tool only names files.
    if is_tool {
        apply_if_it_pays(part, "listing", listing::by_directory)?;
    }
    state_directory(part, "search-hits", false)
}

pub fn of_patch(part: &mut Part<'_>) -> Result<(), Violation> {
    apply(part, "diff-headers", patch::headers)
}

/// A title speaks of all that is below it, so it needs a part that nothing follows.
fn state_directory(part: &mut Part<'_>, technique: &str, is_listing: bool) -> Result<(), Violation> {
    if part.lines_after().next().is_some() {
        Ok(())
    } else {
        apply(part, technique, |lines| directory::state_once(lines, is_listing))
    }
}

fn apply(part: &mut Part<'_>, technique: &str, layout: impl FnOnce(&[Line<'_>]) -> Vec<Edit>) -> Result<(), Violation> {
    let edits = layout(&part.lines());
    part.apply(technique, edits)
}

fn apply_if_it_pays(
    part: &mut Part<'_>,
    technique: &str,
    layout: fn(&[Line<'_>]) -> Vec<Edit>,
) -> Result<(), Violation> {
    let edits = layout(&part.lines());
    if part.saves(&edits, LEAST_SAVING) { part.apply(technique, edits) } else { Ok(()) }
}

fn without_padding(lines: &[Line<'_>]) -> Vec<Edit> {
    let texts: Vec<_> = lines.iter().map(|line| line.text).collect();
    let rows = lines.iter().all(Line::is_plain).then(|| rows::unpadded(&texts)).flatten().unwrap_or_default();
    let edit = |(at, row): (usize, Option<String>)| {
        let (role, level) = if at == 0 { (Role::Heading, 1) } else { (Role::Row, 2) };
        Edit::layout(at..at + 1, Vec::from_iter(row.map(|row| NewLine::new(row, role).at_level(level))))
    };
    rows.into_iter().enumerate().map(edit).collect()
}
