//! Lines that the model can already see become a reference.
//!
//! The new results' lines are indexed, and the conversation is scanned once, in order, for places that show them
//! ([`runs`]). Each run that is worth it gives way to one line ([`reference`]) that names its call ([`namer`]).

mod confirmation;
mod lines;
mod namer;
mod reference;
mod runs;
#[cfg(test)]
mod tests;

use std::mem::take;

use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Deserialize;

pub use lines::Lines;

use self::lines::View;
use self::namer::{Namer, is_version_of};
use self::runs::{Index, Run};
use super::{Conversation, Entry, Loss, RequestEngine, Rewrite};
use crate::block::Kind;
use crate::tokens;

/// A passage from another file is harder to put back in place, so it must save this many times more.
const OTHER_FILE_FACTOR: usize = 6;

/// Replaces lines that are still visible earlier in the request with a reference to them.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Dedup {
    /// How many repeated lines stay on each side of a change.
    pub context_lines: usize,
    /// The fewest tokens that one reference must save.
    pub min_tokens: usize,
}

impl Default for Dedup {
    fn default() -> Self {
        Self { context_lines: 1, min_tokens: 8 }
    }
}

/// The entries before the one at hand, as the model will see them.
struct Earlier<'a> {
    entries: &'a [Entry],
    /// What became of each, where this pass rewrote it.
    rewritten: Vec<Option<Box<(String, Lines)>>>,
    index: Index,
    namer: Namer,
}

impl RequestEngine for Dedup {
    fn rewrite(&self, conversation: &Conversation<'_>) -> anyhow::Result<Vec<(usize, Rewrite)>> {
        let is_new = |entry: &Entry| entry.open && entry.shown.kind.is_some_and(|kind| kind != Kind::Verbatim);
        let Some(last) = conversation.entries.iter().rposition(is_new) else { return Ok(Vec::new()) };
        let entries = &conversation.entries[..=last];
        let mut earlier = Earlier { entries, rewritten: Vec::new(), index: Index::default(), namer: Namer::default() };
        let has_targets = entries[..last].iter().any(|entry| entry.stable && !view(entry).lines.seeds.is_empty());
        let may_refer = |entry: &Entry| has_targets && is_new(entry);
        entries.iter().filter(|entry| may_refer(entry)).for_each(|entry| earlier.index.look_for(view(entry)));
        let mut confirmations = HashSet::default();
        let mut rewrites = Vec::new();
        for (at, entry) in entries.iter().enumerate() {
            let mut rewrite = may_refer(entry).then(|| self.shorten(entry, &earlier, conversation.may_cut)).flatten();
            // The client's own words go only where they were read before, or where the result's hash brings them back.
            if let Some(line) = confirmation::line(&entry.shown).filter(|_| conversation.may_cut) {
                if let Some(rewrite) = &mut rewrite {
                    rewrite.text =
                        confirmation::shorten(&rewrite.text, line).unwrap_or_else(|| take(&mut rewrite.text));
                } else if !confirmations.insert(line) && is_new(entry) {
                    let text = confirmation::shorten(&entry.shown.text, line);
                    rewrite = text.map(|text| Rewrite::new(text, Loss::None, "confirmations"));
                }
            }
            if at < last {
                earlier.add(rewrite.as_ref().map(|rewrite| rewrite.text.as_str()));
            }
            rewrites.extend(rewrite.map(|rewrite| (at, rewrite)));
        }
        Ok(rewrites)
    }
}

impl Earlier<'_> {
    /// Takes in the next entry, with its new text if this pass rewrote it.
    fn add(&mut self, rewritten: Option<&str>) {
        let (at, entry) = (self.rewritten.len(), &self.entries[self.rewritten.len()]);
        let rewritten = rewritten.map(|text| Box::new((text.to_owned(), Lines::of(&entry.shown, text))));
        if entry.stable {
            self.index.scan(at, current(entry, rewritten.as_deref()));
        }
        self.namer.push(entry);
        self.rewritten.push(rewritten);
    }
}

impl Dedup {
    fn shorten(&self, entry: &Entry, earlier: &Earlier<'_>, may_cut: bool) -> Option<Rewrite> {
        let new = view(entry);
        let old = |target: usize| current(&earlier.entries[target], earlier.rewritten[target].as_deref());
        let runs = earlier.index.runs(new, old);
        let kind = entry.shown.kind.filter(|_| !runs.is_empty())?;
        let essentials = reference::essentials(new, kind);
        let printed = entry.printed.as_deref().filter(|_| !may_cut).map(reference::printed_lines);

        let mut rewrite = Rewrite::new(String::new(), Loss::None, "references");
        // The agent knows what stands beside a change that it has just made.
        let is_own_edit = confirmation::line(&entry.shown).is_some();
        let mut copied = 0;
        let mut previous_target = None;
        for at in 0..runs.len() {
            let target = runs[at].target;
            let is_version = is_version_of(&earlier.entries[target], entry);
            let (before, after) =
                if is_own_edit { (0, 0) } else { self.context(&runs, at, new, old(target), is_version) };
            let Some(run) = reference::without_context(&runs[at], new, old(target), before, after) else { continue };
            let inexact = printed.as_ref().map(|printed| reference::inexact(&run, new, old(target), printed));
            let staying = [reference::needed_below(&run, new, kind), essentials.clone(), inexact.unwrap_or_default()];
            for run in reference::around(&run, staying.concat()) {
                let name = (previous_target != Some(target))
                    .then(|| earlier.namer.name(target, &earlier.entries[target], entry));
                let note = reference::write(&run, new, old(target), name.as_deref());
                if !pays(new.slice(run.lines.clone()), &note, self.least_saving(entry, &earlier.entries[target])) {
                    continue;
                }
                rewrite.text.extend([new.slice(copied..run.lines.start), &note]);
                rewrite.text.extend(new.slice(run.lines.clone()).ends_with('\n').then_some('\n'));
                rewrite.targets.push(target);
                (copied, previous_target) = (run.lines.end, Some(target));
            }
        }
        previous_target?;
        rewrite.text.push_str(new.slice(copied..new.len()));
        rewrite.targets.sort_unstable();
        rewrite.targets.dedup();
        Some(rewrite)
    }

    /// How many lines stay at the start and the end of a run: some beside a change from the target, and none
    /// where a text merely has a passage in common with it.
    fn context(&self, runs: &[Run], at: usize, new: View<'_>, old: View<'_>, is_version: bool) -> (usize, usize) {
        let (here, there) = (&runs[at].lines, runs[at].lines_there());
        let (previous, next) = (at.checked_sub(1).map(|before| &runs[before]), runs.get(at + 1));
        let beside = |differs: bool, neighbour: Option<&Run>| {
            let is_revision = is_version || neighbour.is_some_and(|run| run.target == runs[at].target);
            if differs && is_revision { self.context_lines.min(here.len()) } else { 0 }
        };
        let seen_until = previous.map_or(0, |run| run.lines.end);
        let seen_from = next.map_or(new.len(), |run| run.lines.start);
        let before = beside(seen_until < here.start && there.start > 0, previous);
        let after = beside(here.end < seen_from && old.get(there.end).is_some(), next);
        // A blank line or a lone brace, at the far end of the context, places nothing.
        let says_something =
            |line: usize| new.content(line).bytes().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        (
            (1..=before).rfind(|count| says_something(here.start + count - 1)).unwrap_or(0),
            (1..=after).rfind(|count| says_something(here.end - count)).unwrap_or(0),
        )
    }

    fn least_saving(&self, entry: &Entry, target: &Entry) -> usize {
        let paths = entry.shown.origin.path.as_ref().zip(target.shown.origin.path.as_ref());
        let is_other_file = paths.is_some_and(|(here, there)| !here.ends_with(there) && !there.ends_with(here));
        self.min_tokens.saturating_mul(if is_other_file { OTHER_FILE_FACTOR } else { 1 })
    }
}

fn pays(omitted: &str, note: &str, least_saving: usize) -> bool {
    let needed = tokens::count(note).saturating_add(least_saving);
    // A long run is not counted to its end.
    let enough = omitted.floor_char_boundary(needed.saturating_mul(16));
    tokens::count(&omitted[..enough]) >= needed
}

fn view(entry: &Entry) -> View<'_> {
    let shown = &*entry.shown;
    shown.lines.get_or_init(|| Lines::of(shown, &shown.text)).view(&shown.text)
}

fn current<'a>(entry: &'a Entry, rewritten: Option<&'a (String, Lines)>) -> View<'a> {
    rewritten.map_or_else(|| view(entry), |(text, lines)| lines.view(text))
}
