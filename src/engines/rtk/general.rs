//! The general methods, and the order in which they run for each kind of text.

use super::sheet::{Edit, Line, Sheet, bytes};
use super::{
    Intensity, blame, bulk, chores, columns, diagnostics, diff, digits, directories, excerpts, frames, hits, layout,
    listing, repeats, templates, tree,
};
use crate::block::{Block, Kind};
use crate::engines::{Loss, Rewrite};
use crate::tokens::count;

/// The tokens of the marker that closes a text with cuts, and a margin.
const MARKER_COST: usize = 45;
/// Cuts of more bytes than this are sure to pay for the marker.
const LARGE_CUT: usize = 1500;

/// Where the methods draw their lines.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// How often a log entry's template must come to be folded.
    pub logged_repeats: usize,
    /// The same for lines that are not known to be a log's.
    pub plain_repeats: usize,
    /// The fewest frames in a row that are folded.
    pub frames: usize,
    /// Lines kept before an alarm.
    pub context: usize,
    /// The most entries that a list keeps in full.
    pub entries: usize,
    /// The shortest encoded text that is cut, in bytes.
    pub blob: usize,
    /// The most bytes of unexplained lines that stay whole.
    pub bytes: usize,
    /// Whether the command lists files, so that a line of one word is a name.
    pub lists_files: bool,
    /// How many passed checks keep their names.
    pub passes: usize,
}

impl Limits {
    pub fn new(intensity: Intensity, block: &Block) -> Self {
        let (logged_repeats, plain_repeats, frames, context, entries, blob, bytes) = match intensity {
            Intensity::Minimal => (20, 100, 5, 3, 4000, 4000, 200_000),
            Intensity::Standard => (5, 30, 2, 1, 1000, 1000, 48_000),
            Intensity::Aggressive => (3, 12, 2, 0, 300, 300, 12_000),
        };
        let mut programs = block.origin.invocations();
        let lists_files = programs.any(|invocation| invocation.program == "ls");
        let passes = chores::fewest_passes(&block.origin);
        Self { logged_repeats, plain_repeats, frames, context, entries, blob, bytes, lists_files, passes }
    }
}

/// A technique's name, whether it leaves anything out, and its edits.
type Method = (&'static str, Effect, fn(&[Line<'_>], &Limits) -> Vec<Edit>);

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Keeps,
    Cuts,
}

use Effect::{Cuts, Keeps};

/// Cuts come before the layouts that refer to other lines, so that no reference loses its target.
const LOG: &[Method] = &[
    ("blobs", Cuts, bulk::wrapped_blobs),
    ("blobs", Cuts, bulk::long_lines),
    ("library-frames", Cuts, frames::library_frames),
    ("recursion", Cuts, frames::recursion),
    ("library-notes", Cuts, frames::library_notes),
    ("listing-summary", Cuts, listing::summarise),
    ("listing-summary", Cuts, tree::prune),
    ("tree", Keeps, tree::indent),
    ("excerpts", Cuts, excerpts::context),
    ("carets", Keeps, excerpts::carets),
    ("routine-steps", Cuts, chores::fold),
    ("diagnostics", Keeps, diagnostics::regroup),
    ("search-hits", Keeps, hits::embedded),
    ("listing", Keeps, listing::recursive),
    ("listing", Keeps, listing::by_directory),
    ("log-templates", Cuts, templates::fold),
    ("repeats", Keeps, repeats::cycles),
    ("timestamps", Cuts, digits::timestamps),
    ("truncation", Cuts, bulk::truncate),
    ("padding", Keeps, layout::padding),
    ("addresses", Cuts, digits::addresses),
    ("repeats", Keeps, repeats::groups),
    ("repeats", Keeps, repeats::messages),
    ("shared-columns", Keeps, columns::factor),
    ("directories", Keeps, directories::abbreviate),
];
const SEARCH: &[Method] = &[
    ("search-hits", Keeps, hits::of_one_file),
    ("search-hits", Keeps, hits::numbered),
    ("search-hits", Keeps, hits::merge_lines),
    ("search-hits", Keeps, hits::merge_files),
    ("search-hits", Keeps, hits::unnumbered),
    ("blame", Keeps, blame::by_commit),
    ("listing", Keeps, listing::recursive),
    ("listing", Keeps, listing::by_directory),
    ("directories", Keeps, directories::abbreviate_headings),
];
const DIFF: &[Method] = &[("diff-generated", Cuts, diff::generated), ("diff-headers", Keeps, diff::headers)];

/// `text` after the methods for `kind`, if any changes it. `is_cut` says that it will have a marker in any case.
pub fn apply(text: &str, kind: Kind, limits: &Limits, may_cut: bool, is_cut: bool) -> Option<Rewrite> {
    let methods = match kind {
        Kind::Log => LOG,
        Kind::Search => SEARCH,
        Kind::Diff => DIFF,
        _ => return None,
    };
    let (mut sheet, mut cut_bytes) = run(text, methods, limits, may_cut);
    // Small cuts may not pay for the marker that they bring.
    if !is_cut && cut_bytes.is_some_and(|bytes| bytes < LARGE_CUT) {
        let (whole, _) = run(text, methods, limits, false);
        if !repays_marker(&sheet.text(), &whole.text()) {
            (sheet, cut_bytes) = (whole, None);
        }
    }
    let techniques: Vec<_> = sheet.techniques.iter().map(|&name| name.to_owned()).collect();
    let loss = if cut_bytes.is_some() { Loss::Cut } else { Loss::None };
    (!techniques.is_empty()).then(|| Rewrite { text: sheet.text(), loss, techniques, targets: Vec::new() })
}

/// Whether a text with cuts is still clearly the shorter once its marker is added.
pub fn repays_marker(cut: &str, whole: &str) -> bool {
    count(cut) + MARKER_COST < count(whole)
}

/// The edited lines, and how many bytes cuts saved if there were any.
fn run<'a>(text: &'a str, methods: &[Method], limits: &Limits, may_cut: bool) -> (Sheet<'a>, Option<usize>) {
    let mut sheet = Sheet::new(text);
    frames::mark(&mut sheet.lines);
    let mut cut_bytes = None;
    for &(technique, effect, method) in methods.iter().filter(|(_, effect, _)| may_cut || *effect == Keeps) {
        let edits = method(&sheet.lines, limits);
        let before = (effect == Cuts && !edits.is_empty()).then(|| bytes(&sheet.lines));
        sheet.apply(technique, edits);
        if let Some(before) = before {
            *cut_bytes.get_or_insert(0) += before.saturating_sub(bytes(&sheet.lines));
        }
    }
    (sheet, cut_bytes)
}
