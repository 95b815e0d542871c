//! The rules that every set of edits must keep.

use std::ops::Range;

use foldhash::HashSet;

use super::classify::hit_text;
use super::edit::{Change, Edit, NewLine};
use super::headings;
use super::lines::Role;
use super::text::Document;
use crate::text::{runs, split_number};

/// A gap of fewer bytes costs less than its note.
const SHORTEST_GAP: usize = 60;

/// Why a set of edits was refused. None of it is applied, and the stage counts as failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("its edits overlap, are out of order or are out of range")]
    Range,
    #[error("it changed a line of a file, of a patch or of a search's hits")]
    ExactLine,
    #[error("it removed the heading of a line that stays")]
    Heading,
    #[error("it cut text that could not be retrieved")]
    CannotRetrieve,
    #[error("it cut text and left no note")]
    NoNote,
    #[error("it counted lines that are not the same as repeats")]
    NotRepeated,
}

/// `edits`, with each gap narrowed to the lines that may go. They count lines from the document's first.
pub(super) fn check(document: &Document, edits: Vec<Edit>, may_cut: bool) -> Result<Vec<Edit>, Violation> {
    let has_summary = edits.iter().any(|edit| matches!(edit.change, Change::Summary(_)));
    for edit in &edits {
        ensure(may_cut || !edit.is_cut(), Violation::CannotRetrieve)?;
        ensure(has_summary || !matches!(&edit.change, Change::Cut(new) if new.is_empty()), Violation::NoNote)?;
        check_lines(document, edit)?;
    }
    let has_gaps = edits.iter().any(|edit| matches!(edit.change, Change::Gap));
    let edits = if has_gaps { narrow_gaps(document, edits) } else { edits };
    let mut removed = edits.iter().filter(|edit| removes_lines(edit)).map(Edit::lines).peekable();
    if removed.peek().is_some() {
        ensure(needed_headings(document, &mask(document, removed), false).is_empty(), Violation::Heading)?;
    }
    Ok(edits)
}

fn ensure(holds: bool, otherwise: Violation) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn removes_lines(edit: &Edit) -> bool {
    match &edit.change {
        Change::Omit(_) | Change::Reference { .. } => true,
        Change::Cut(new) | Change::Layout(new) => new.is_empty(),
        _ => false,
    }
}

fn check_lines(document: &Document, edit: &Edit) -> Result<(), Violation> {
    let old = || edit.lines().map(|at| document.line(at));
    let has_exact_lines = || document.slots[edit.lines()].iter().any(|slot| slot.role.is_exact());
    let is_kept = match &edit.change {
        Change::Reference { .. } | Change::Gap | Change::Summary(_) => true,
        Change::Omit(_) | Change::Cut(_) | Change::Sample(..) => !has_exact_lines(),
        Change::Layout(new) => !has_exact_lines() && keeps_hits(document, edit.lines(), new),
        Change::Confirmation(_) => edit.lines.start == 0,
        Change::TrimGutter => old().all(|line| split_number(line.text).is_some()),
        // A file's own escapes stay. Those in a patch or in hits are the colour that the tool added.
        Change::Restyle(text) => {
            ensure(text.split('\n').nth(edit.lines.len().saturating_sub(1)).is_some(), Violation::Range)?;
            old().zip(text.split('\n')).all(|(old, new)| match old.role {
                Role::Exact => old.text == new,
                Role::Hunk | Role::Hit => old.text == new || old.text.contains('\x1b'),
                _ => true,
            })
        }
        &Change::Repeat { period } => {
            let is_whole = period > 0 && edit.lines.len() > period && edit.lines.len().is_multiple_of(period);
            ensure(is_whole && old().zip(old().skip(period)).all(|(a, b)| a.text == b.text), Violation::NotRepeated)?;
            old().all(|line| line.is_plain())
        }
    };
    ensure(is_kept, Violation::ExactLine)
}

/// Whether the text of each hit ends one of the new lines, in order. Hits with the same text may share a line.
fn keeps_hits(document: &Document, lines: Range<usize>, new: &[NewLine]) -> bool {
    let hits = lines.map(|at| document.line(at)).filter(|line| line.role == Role::Hit);
    let mut new = new.iter().flat_map(|new| new.text.split('\n')).peekable();
    let mut found = HashSet::default();
    hits.filter_map(|line| hit_text(line.text)).filter(|text| found.insert(*text)).all(|text| {
        while new.next_if(|line| !line.ends_with(text)).is_some() {}
        new.peek().is_some()
    })
}

fn mask(document: &Document, ranges: impl Iterator<Item = Range<usize>>) -> Vec<bool> {
    let mut mask = vec![false; document.len()];
    ranges.for_each(|range| mask[range].fill(true));
    mask
}

fn narrow_gaps(document: &Document, edits: Vec<Edit>) -> Vec<Edit> {
    let is_gap = |edit: &Edit| matches!(edit.change, Change::Gap);
    let mut goes = mask(document, edits.iter().filter(|edit| is_gap(edit)).map(Edit::lines));
    // A marker in a note must stay in sight, and a note's own count would be lost in the gap's.
    goes.iter_mut()
        .zip(document.slots.iter())
        .for_each(|(goes, slot)| *goes &= !slot.role.is_exact() && !slot.role.is_note());
    needed_headings(document, &goes, true).into_iter().for_each(|at| goes[at] = false);
    let bytes =
        |lines: &Range<usize>| document.slots[lines.clone()].iter().map(|slot| slot.bytes().len() + 1).sum::<usize>();
    let mut narrowed = Vec::new();
    for edit in edits {
        if !is_gap(&edit) {
            narrowed.push(edit);
            continue;
        }
        let Range { start, end } = edit.lines;
        let pieces: Vec<_> =
            runs(end - start, |at| goes[start + at]).map(|run| start + run.start..start + run.end).collect();
        let is_whole = pieces.len() == 1 && pieces[0] == edit.lines;
        narrowed.extend(pieces.into_iter().filter(|lines| is_whole || bytes(lines) >= SHORTEST_GAP).map(Edit::gap));
    }
    narrowed
}

/// The lines that are to go, and that a line which stays is under, from the last to the first. With `by_looks`, a plain
/// line's indentation and banners say what it is under. Otherwise only known structures count.
pub(super) fn needed_headings(document: &Document, goes: &[bool], by_looks: bool) -> Vec<usize> {
    let (mut needed, mut wanted) = (Vec::new(), 0);
    for at in (0..goes.len()).rev() {
        // Nothing in a gap matters once the line after it is under no heading.
        if goes[at] && wanted == 0 {
            continue;
        }
        let slot = &document.slots[at];
        let is_blank = |at: usize| document.line(at).text.trim_ascii().is_empty();
        let depth = match slot.depth {
            Some(depth) => usize::from(depth),
            None if slot.role.is_note() || is_blank(at) => continue,
            None if by_looks && slot.role == Role::Plain => {
                headings::depth(document.line(at).text, at == 0 || is_blank(at - 1))
            }
            None if goes[at] => continue,
            None => 0,
        };
        if goes[at] && depth < wanted {
            needed.push(at);
        }
        if !goes[at] || depth < wanted {
            wanted = depth;
        }
    }
    needed
}
