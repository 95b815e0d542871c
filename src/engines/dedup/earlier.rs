//! The entries before the one at hand, as the model will see them.

use bytestring::ByteString;

use super::lines::{Lines, View};
use super::namer::Namer;
use super::runs::{Index, Run};
use super::span::Target;
use crate::engines::Entry;

pub struct Earlier<'a> {
    entries: &'a [Entry],
    /// For each entry so far: its new text, where this pass rewrote it.
    rewritten: Vec<Option<Box<(ByteString, Lines)>>>,
    index: Index,
    namer: Namer,
}

impl<'a> Earlier<'a> {
    /// Starts before the first of `entries`. Only lines that `new` has can be found later.
    pub fn new(entries: &'a [Entry], new: impl Iterator<Item = &'a Entry>) -> Self {
        let mut index = Index::default();
        new.for_each(|entry| index.look_for(View::of(&entry.shown)));
        Self { entries, rewritten: Vec::new(), index, namer: Namer::default() }
    }

    /// Takes in the next entry, with its new text if this pass rewrote it.
    pub fn advance(&mut self, rewritten: Option<&ByteString>) {
        let (at, entry) = (self.rewritten.len(), &self.entries[self.rewritten.len()]);
        self.rewritten.push(rewritten.map(|text| Box::new((text.clone(), Lines::of(&entry.shown, text)))));
        // A result has no name without its call.
        if entry.stable && (entry.shown.is_call() || entry.call.is_some()) {
            self.index.scan(at, current(entry, self.rewritten[at].as_deref()));
        }
        self.namer.push(at, entry);
    }

    pub fn entry(&self, index: usize) -> &'a Entry {
        &self.entries[index]
    }

    pub fn view(&self, index: usize) -> View<'_> {
        current(&self.entries[index], self.rewritten[index].as_deref())
    }

    /// The runs of `new` that the allowed entries show.
    pub fn runs(&self, new: View<'_>, is_allowed: impl Fn(usize) -> bool) -> Vec<Run> {
        self.index.runs(new, |index| is_allowed(index).then(|| self.view(index)))
    }

    pub fn target(&self, index: usize) -> Target<'_> {
        let others = self.namer.parts_of(&self.entries[index]).iter().filter(|&&part| part != index);
        Target { text: self.view(index), others: others.map(|&part| self.view(part)).collect() }
    }

    /// What the result `from` calls the text that `run` is in.
    pub fn name(&self, run: &Run, from: &Entry) -> Option<String> {
        let text = self.view(run.target);
        let call = self.namer.name(self.entries, run.target, text.patched_file(run.from), from)?;
        Some(match text.argument(run.from) {
            Some(key) => format!("{key} of {call}"),
            None => call,
        })
    }
}

fn current<'a>(entry: &'a Entry, rewritten: Option<&'a (ByteString, Lines)>) -> View<'a> {
    rewritten.map_or_else(|| View::of(&entry.shown), |(text, lines)| lines.view(text))
}
