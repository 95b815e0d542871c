//! Chooses the references of one new result.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashSet;

use super::earlier::Earlier;
use super::lines::View;
use super::namer::{is_version_of, may_be_one_file};
use super::options::Dedup;
use super::reference::{self, Span};
use super::runs::Run;
use super::{confirmation, keep};
use crate::block::Kind;
use crate::document::Document;
use crate::engines::{Entry, worth};
use crate::tokens;

/// A reference stands for at least this many lines and tokens, or it is not worth a reader's trouble.
const FEWEST_LINES: usize = 4;
const FEWEST_TOKENS: usize = 40;
/// A passage from another file is harder to put back in place, so it must save this many times more.
const OTHER_FILE_FACTOR: usize = 6;
/// Only the longest runs of a result are tried, since each takes a search through its target.
const MOST_RUNS: usize = 128;
/// About as much code as a closing marker costs in tokens.
const MARKER_BYTES: usize = worth::MARKER_TOKENS * 3;
/// How often references are narrowed to free the headings of lines that stay, before all are given up.
const MOST_NARROWINGS: usize = 4;
/// A view of a file refers to at most this many earlier texts.
const MOST_TARGETS: usize = 3;
/// And it has at most this many references.
const MOST_REFERENCES: usize = 7;
/// If those stand for less than this percentage of its repeated text, it is sent whole, for later views to refer to.
const LEAST_COVERAGE: usize = 60;

/// Lines of the new text, and the line that takes their place.
pub struct Reference {
    pub run: Run,
    pub text: String,
}

/// The references of one result, in order.
pub struct Plan {
    pub references: Vec<Reference>,
    /// Whether the result must close with the marker of its original.
    pub needs_original: bool,
}

struct Planner<'a> {
    options: &'a Dedup,
    earlier: &'a Earlier<'a>,
    entry: &'a Entry,
    document: &'a Document,
    new: View<'a>,
    kind: Kind,
    /// The lines as the tool printed them, where only those may give way.
    printed: Option<HashSet<&'a str>>,
}

/// The references of the new result `entry`.
///
/// Lines that the target shows just as the tool printed them need no hash. Lines from another layout, such as a diff's
/// from a read, give way only where the model can retrieve, and where that saves more than the hash costs.
pub fn plan(options: &Dedup, earlier: &Earlier<'_>, entry: &Entry, may_cut: bool) -> Option<Plan> {
    let document = entry.document.as_ref()?;
    let printed = document.block().original();
    let mut planner = Planner {
        options,
        earlier,
        entry,
        document,
        new: View::of(&entry.shown),
        kind: entry.shown.kind?,
        printed: None,
    };
    let loose = Some(planner.plan()).filter(|references| !references.is_empty())?;
    planner.printed = Some(keep::printed_lines(&printed));
    if loose.iter().all(|it| planner.inexact(&it.run).is_empty()) {
        return Some(Plan { references: loose, needs_original: false });
    }
    let exact = planner.plan();
    let saved = |references: &[Reference]| {
        planner.bytes(references).saturating_sub(references.iter().map(|it| it.text.len()).sum())
    };
    if may_cut && saved(&loose) > saved(&exact) + MARKER_BYTES {
        return Some(Plan { references: loose, needs_original: true });
    }
    (!exact.is_empty()).then_some(Plan { references: exact, needs_original: false })
}

impl Planner<'_> {
    fn plan(&self) -> Vec<Reference> {
        let all = self.references(|_| true);
        if self.kind != Kind::Source {
            return self.clear_of_headings(all);
        }
        // Each step of a compound command may show another file.
        let views = self.entry.shown.origin.invocations().filter(|step| step.program != "cd").count().max(1);
        let repeated = self.bytes(&all);
        let mut targets: Vec<_> = all.iter().map(|it| it.run.target).collect();
        targets.sort_unstable();
        targets.dedup();
        let mut few = all;
        if targets.len() > MOST_TARGETS * views {
            targets.sort_by_cached_key(|&target| Reverse(self.bytes(few.iter().filter(|it| it.run.target == target))));
            targets.truncate(MOST_TARGETS * views);
            few = self.references(|target| targets.contains(&target));
        }
        keep_longest(&mut few, MOST_REFERENCES * views, self.new, |it| it.run.lines.clone());
        let few = self.clear_of_headings(few);
        if self.bytes(&few) * 100 < repeated * LEAST_COVERAGE { Vec::new() } else { few }
    }

    /// The lines of `run` that may not give way for want of a hash.
    fn inexact(&self, run: &Run) -> Vec<usize> {
        let inexact = |printed| keep::inexact(run, self.new, self.earlier.view(run.target), printed);
        self.printed.as_ref().map(inexact).unwrap_or_default()
    }

    fn bytes<'r>(&self, references: impl IntoIterator<Item = &'r Reference>) -> usize {
        references.into_iter().map(|it| self.new.slice(it.run.lines.clone()).len()).sum()
    }

    /// Every reference that pays, to the targets that are allowed.
    fn references(&self, is_allowed: impl Fn(usize) -> bool) -> Vec<Reference> {
        let mut runs = self.earlier.runs(self.new, is_allowed);
        if runs.is_empty() {
            return Vec::new();
        }
        keep_longest(&mut runs, MOST_RUNS, self.new, |run| run.lines.clone());
        let mut staying = keep::essentials(self.new, self.kind);
        staying.extend(keep::cuts(self.document));
        let runs: Vec<_> =
            runs.iter().enumerate().filter_map(|(at, run)| self.without_context(run, at, &runs)).collect();
        staying.extend(runs.iter().flat_map(|run| self.inexact(run)));
        staying.sort_unstable();
        let mut parts: Vec<_> = runs.iter().flat_map(|run| keep::around(run, &staying)).collect();
        keep_longest(&mut parts, MOST_RUNS, self.new, |run| run.lines.clone());
        let headings = keep::headings(self.document, self.new, parts.iter());
        parts = parts.iter().flat_map(|run| keep::around(run, &headings)).collect();
        keep_longest(&mut parts, MOST_RUNS, self.new, |run| run.lines.clone());
        parts.iter().filter_map(|run| self.reference(run)).collect()
    }

    /// Narrows references until none takes the heading of a line that stays. More lines stay than were first thought to,
    /// where a run got no reference or a shorter one.
    fn clear_of_headings(&self, mut references: Vec<Reference>) -> Vec<Reference> {
        for _ in 0..MOST_NARROWINGS {
            let headings = keep::headings(self.document, self.new, references.iter().map(|it| &it.run));
            if headings.is_empty() {
                return references;
            }
            let narrow = |reference: Reference| match &keep::around(&reference.run, &headings)[..] {
                [whole] if whole.lines == reference.run.lines => vec![reference],
                parts => parts.iter().filter_map(|run| self.reference(run)).collect(),
            };
            references = references.into_iter().flat_map(narrow).collect();
        }
        Vec::new()
    }

    fn reference(&self, run: &Run) -> Option<Reference> {
        let target = (run.lines.len() >= FEWEST_LINES).then(|| self.earlier.target(run.target))?;
        let (run, span) = match target.numbers(run) {
            Some(numbers) => (run.clone(), Span::Numbered(numbers)),
            None => target.between(run)?,
        };
        let name = self.earlier.name(&run, self.entry)?;
        let text = reference::write(&self.new.omitted(run.lines.clone()), &span, &name);
        let needed = tokens::count(&text).saturating_add(self.least_saving(run.target)).max(FEWEST_TOKENS);
        let pays = run.lines.len() >= FEWEST_LINES && worth::has_tokens(self.new.slice(run.lines.clone()), needed);
        pays.then_some(Reference { run, text })
    }

    /// The run at `at` without the lines that stay beside a change from its target. None stay where a text merely has a
    /// passage in common with the target, nor in an edit's confirmation: the agent knows what it has just changed.
    fn without_context(&self, run: &Run, at: usize, runs: &[Run]) -> Option<Run> {
        let (new, here, there) = (self.new, &run.lines, run.lines_there());
        let (target, old) = (&self.earlier.entry(run.target).shown, self.earlier.view(run.target));
        // A reference that quotes its first and last line shows one line of context itself.
        let wanted = self.options.context_lines.saturating_sub(usize::from(old.numbers(there.clone()).is_none()));
        let wanted = if confirmation::confirms_edit(&self.entry.shown) { 0 } else { wanted.min(here.len()) };
        let is_version = !target.is_call() && is_version_of(&target.origin, &self.entry.shown.origin);
        let (previous, next) = (at.checked_sub(1).map(|before| &runs[before]), runs.get(at + 1));
        let beside = |differs: bool, neighbour: Option<&Run>| {
            let is_revision = is_version || neighbour.is_some_and(|it| it.target == run.target);
            if differs && is_revision { wanted } else { 0 }
        };
        let before = beside(previous.map_or(0, |it| it.lines.end) < here.start && there.start > 0, previous);
        let after =
            beside(here.end < next.map_or(new.len(), |it| it.lines.start) && old.get(there.end).is_some(), next);
        // A blank line or a lone brace, at the far end of the context, tells the reader nothing.
        let says_something =
            |line: usize| new.content(line).bytes().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        let before = (1..=before).rfind(|count| says_something(here.start + count - 1)).unwrap_or(0);
        let after = (1..=after).rfind(|count| says_something(here.end - count)).unwrap_or(0);
        let lines = here.start + before..here.end - after;
        (!lines.is_empty()).then(|| run.part(lines))
    }

    fn least_saving(&self, target: usize) -> usize {
        let paths = self.entry.shown.origin.path.as_ref().zip(self.earlier.entry(target).shown.origin.path.as_ref());
        let is_other_file = paths.is_some_and(|(here, there)| !may_be_one_file(here, there));
        self.options.min_tokens.saturating_mul(if is_other_file { OTHER_FILE_FACTOR } else { 1 })
    }
}

/// Keeps the `most` items whose lines of `text` are longest, in the order of the text.
fn keep_longest<T>(items: &mut Vec<T>, most: usize, text: View<'_>, lines: impl Fn(&T) -> Range<usize>) {
    items.sort_by_key(|item| Reverse(text.slice(lines(item)).len()));
    items.truncate(most);
    items.sort_by_key(|item| lines(item).start);
}
