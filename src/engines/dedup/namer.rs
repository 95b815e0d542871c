//! Names an earlier call in words that fit no other: "the previous Read of this file", "your 2nd Edit of src/a.py".

use foldhash::HashMap;

use crate::block::{Label, Origin, short_path, split_cd};
use crate::engines::Entry;

/// A reader is not asked to count further than this.
const MOST_COUNTED: usize = 3;
/// No more calls of a family than this are looked through, which bounds the work.
const MOST_CALLS: usize = 400;
const PREVIOUS: &str = "previous";
/// "2nd last" would leave in doubt whether the call at hand counts.
const BEFORE_PREVIOUS: &str = "before the previous one";

/// The calls so far that the model sees, and the parts of their results.
#[derive(Default)]
pub struct Namer {
    /// The entries of calls, in order, by [`Label::family`].
    families: HashMap<u64, Vec<usize>>,
    /// The entries of each call's result that hold any text.
    parts: HashMap<usize, Vec<usize>>,
}

/// Whether a reader would take a call for one with a given name.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Yes,
    /// Some readers would: `src/a.py` may be `/app/src/a.py`, and `make` may be `cd lib && make`.
    Maybe,
    No,
}

/// What a name picks calls by.
enum Subject<'a> {
    /// "this command"
    OwnCommand(&'a str),
    /// "this file"
    OwnFile(&'a str),
    /// A file, by its name and its folder's.
    File(&'a str),
    /// The quoted start of the command, or of the main argument, of this call.
    Quoted(&'a Origin),
}

impl Namer {
    /// Takes in the entry at `index`. A call that the provider has dropped is not counted.
    pub fn push(&mut self, index: usize, entry: &Entry) {
        match entry.call {
            Some(call) if !entry.shown.text.is_empty() => self.parts.entry(call).or_default().push(index),
            None if entry.shown.is_call() && entry.stable => {
                self.families.entry(entry.shown.origin.label().family).or_default().push(index);
            }
            _ => {}
        }
    }

    /// The entries that the name of `entry` stands for as well: all the parts of its result.
    pub fn parts_of(&self, entry: &Entry) -> &[usize] {
        entry.call.and_then(|call| self.parts.get(&call)).map_or(&[], Vec::as_slice)
    }

    /// What the result `from` calls the entry at `target`. For a patch, `patched` is the file whose lines are meant.
    /// `None` where every name would leave a doubt.
    pub fn name(&self, entries: &[Entry], target: usize, patched: Option<&str>, from: &Entry) -> Option<String> {
        let (origin, own) = (&*entries[target].shown.origin, &*from.shown.origin);
        let is_call = entries[target].shown.is_call();
        let call = if is_call { target } else { entries[target].call? };
        if from.call == Some(call) {
            return is_call.then(|| "this call".to_owned());
        }
        let subject = Subject::of(origin, patched, own);
        let which = |fit: &dyn Fn(&Origin) -> Fit| self.which(entries, call, from.call, fit);
        let by_subject = which(&|other| subject.fit(other));
        // "The previous Read of this file with offset 640" is easier to find than "the 14th Read of this file".
        let start = origin.label().start.as_ref().filter(|_| !matches!(by_subject, Some(PREVIOUS | "1st")));
        let (which, detail) = match start {
            None => (by_subject?, String::new()),
            Some(start) => {
                let has_start = |other: &Origin| other.label().start.as_ref() == Some(start);
                (which(&|other| if has_start(other) { subject.fit(other) } else { Fit::No })?, format!(" with {start}"))
            }
        };
        let (tool, name) = (&origin.tool, &origin.label().name);
        let what = match subject {
            Subject::OwnCommand(_) if is_call => return None,
            Subject::OwnCommand(_) => "run of this command".to_owned(),
            Subject::OwnFile(_) => format!("{tool} of this file"),
            Subject::File(path) => Label::of_file(tool, path),
            Subject::Quoted(_) if origin.command.is_some() && !is_call => format!("output of {name}"),
            Subject::Quoted(_) => name.clone(),
        };
        let what = if which == BEFORE_PREVIOUS {
            format!("{what}{detail} {which}")
        } else {
            format!("{which} {what}{detail}")
        };
        Some(match is_call {
            true => format!("your {what}"),
            false if origin.command.is_none() && (origin.is_editor() || origin.patched_files().next().is_some()) => {
                format!("the result of your {what}")
            }
            false => format!("the {what}"),
        })
    }

    /// "previous" if no later call could be meant, which needs no counting. Otherwise the call's number, if that is small
    /// and every reader would count the same, or else that it is the one before the previous.
    fn which(
        &self,
        entries: &[Entry],
        call: usize,
        own_call: Option<usize>,
        fit: &dyn Fn(&Origin) -> Fit,
    ) -> Option<&'static str> {
        let family = self.families.get(&entries[call].shown.origin.label().family)?;
        let (before, after) = family.split_at(family.binary_search(&call).ok()?);
        let count = |calls: &[usize]| {
            let others = calls.iter().filter(|&&other| Some(other) != own_call || other < call);
            let fits = others.map(|&other| fit(&entries[other].shown.origin)).filter(|&fit| fit != Fit::No);
            let fits: Vec<_> = (calls.len() <= MOST_CALLS).then(|| fits.take(MOST_COUNTED).collect())?;
            (!fits.contains(&Fit::Maybe)).then_some(fits.len())
        };
        let from_end = own_call.is_none_or(|own| own > call).then(|| count(&after[1..])).flatten();
        if from_end == Some(0) {
            return Some(PREVIOUS);
        }
        let from_start = count(before).and_then(|count| ["1st", "2nd", "3rd"].get(count).copied());
        from_start.or((from_end == Some(1)).then_some(BEFORE_PREVIOUS))
    }
}

impl<'a> Subject<'a> {
    fn of(origin: &'a Origin, patched: Option<&'a str>, own: &Origin) -> Self {
        match (&origin.command, origin.path.as_deref().or(patched).or_else(|| origin.patched_files().next())) {
            (Some(command), _) if is_version_of(origin, own) => Self::OwnCommand(&command.line),
            (None, Some(path)) if origin.path.is_some() && origin.path == own.path => Self::OwnFile(path),
            (None, Some(path)) => Self::File(path),
            _ => Self::Quoted(origin),
        }
    }

    /// How a call of the same family fits.
    fn fit(&self, other: &Origin) -> Fit {
        let files = || other.path.as_deref().into_iter().chain(other.patched_files());
        let (fits, may_fit) = match *self {
            Self::OwnCommand(line) => (other.subject() == line, split_cd(other.subject()).1 == split_cd(line).1),
            Self::OwnFile(path) => (other.subject() == path, may_be_one_file(other.subject(), path)),
            Self::File(path) => (files().any(|it| it == path), files().any(|it| may_be_one_file(it, short_path(path)))),
            Self::Quoted(origin) => {
                let ((folder, text), name) = (split_cd(other.subject()), &origin.label().name);
                let quote = name.split_once('`').map_or("", |(_, quote)| quote.strip_suffix('`').unwrap_or(quote));
                let has_name = other.label().name == *name;
                (has_name && folder == split_cd(origin.subject()).0, has_name || has_in_order(text, quote.split('…')))
            }
        };
        match (fits, may_fit) {
            (true, _) => Fit::Yes,
            (false, true) => Fit::Maybe,
            (false, false) => Fit::No,
        }
    }
}

/// Whether two calls run the same command, or use the same tool on the same file.
pub fn is_version_of(origin: &Origin, other: &Origin) -> bool {
    origin.tool == other.tool && origin.subject() == other.subject()
}

/// Whether two paths may be spellings of one file: one ends with the other.
pub fn may_be_one_file(path: &str, other: &str) -> bool {
    let parts = |path| str::rsplit(path, ['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let known = |(a, b): &(&str, &str)| ![*a, *b].iter().any(|part| matches!(*part, ".." | "~"));
    parts(path).zip(parts(other)).take_while(known).all(|(a, b)| a == b)
}

fn has_in_order<'a>(text: &str, mut pieces: impl Iterator<Item = &'a str>) -> bool {
    let start = &text[..text.floor_char_boundary(1_000)];
    pieces.try_fold(start, |rest, piece| Some(rest.split_once(piece.trim_start_matches('/'))?.1)).is_some()
}
