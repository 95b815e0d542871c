//! Shorter layouts of the same lines. They leave no marker, so each can be undone from the text alone: `tests/decode.rs`
//! does that, and `tests/reversible.rs` checks it.

mod blame;
pub mod gutter;
mod hits;
mod listing;
pub mod patch;
mod records;
mod repeats;
mod shared_ends;
mod snapshot;
mod tree;

use self::hits::Hits;
use self::shared_ends::Reach;
use super::sheet::{Edit, Line, Role, Sheet};
use crate::block::Origin;
use crate::rows::close_tables;

pub fn of_output(sheet: &mut Sheet<'_>, origin: &Origin) {
    if is_whole(origin) && origin.invocations().map(|step| ["du", "wc"].contains(&step.program.as_str())).eq([true]) {
        sheet.apply("listing", listing::sized);
    }
    sheet.apply("tree", tree::indent);
    sheet.apply("diagnostics", |lines| hits::by_file(lines, Hits::AmongOutput));
    sheet.apply("padding", tables);
    sheet.apply("repeats", repeats::count);
    sheet.apply("records", records::of_lines);
    sheet.apply("records", records::of_paragraphs);
    if origin.command.as_ref().is_some_and(|command| command.only_lists_names()) {
        sheet.apply("listing", listing::names);
    }
    sheet.apply("listing", listing::by_directory);
    sheet.apply("shared-ends", |lines| shared_ends::state_once(lines, Reach::WholeLine));
}

pub fn of_search(sheet: &mut Sheet<'_>, origin: &Origin) {
    let kind = if origin.numbers_hits() { Hits::Numbered } else { Hits::MaybeNumbered };
    if origin.command.is_none() {
        sheet.apply("search-hits", hits::spelt_alike);
    }
    sheet.apply("search-hits", |lines| hits::by_file(lines, kind));
    sheet.apply("search-hits", |lines| hits::of_one_file(lines, kind));
    sheet.apply("search-hits", hits::unnumbered);
    if is_whole(origin) {
        sheet.apply("search-hits", hits::under_one_directory);
    }
    sheet.apply("blame", blame::by_commit);
    // Anything else may be a line of a file, unless the search only names files.
    if origin.command.is_none() {
        sheet.apply("listing", listing::by_directory);
    }
    sheet.apply("shared-ends", |lines| shared_ends::state_once(lines, Reach::Directory));
}

pub fn of_snapshot(sheet: &mut Sheet<'_>) {
    sheet.apply("snapshot", snapshot::playwright);
    sheet.apply("snapshot", snapshot::devtools);
}

pub fn of_patch(sheet: &mut Sheet<'_>) {
    sheet.apply("diff-headers", patch::headers);
}

/// Whether nothing follows the text, so that a heading may speak of all that is below it.
fn is_whole(origin: &Origin) -> bool {
    !origin.command.as_ref().is_some_and(|command| command.is_part)
}

fn tables(lines: &[Line<'_>]) -> Vec<Edit> {
    let texts: Vec<&str> = lines.iter().map(|line| &*line.text).collect();
    let mut edits = Vec::new();
    for table in close_tables(&texts, |at| !lines[at].is_plain()) {
        let role = if table.has_header { Role::Row } else { Role::Plain };
        edits.extend(table.lines.into_iter().map(|(at, text)| match text {
            Some(text) => Edit::change(at, text, role),
            None => Edit::remove(at..at + 1),
        }));
    }
    edits
}
