//! Names an earlier call in terms that the model can find.

use foldhash::HashMap;
use twox_hash::XxHash3_64;

use crate::block::Origin;
use crate::engines::{Entry, Shown};

/// A command or a call's arguments are quoted up to this many bytes.
const LONGEST_QUOTE: usize = 60;

/// The same for all entries that would be named alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label(u64);

impl Label {
    pub fn of(shown: &Shown) -> Self {
        let seed = u64::from(shown.kind.is_some());
        Self(XxHash3_64::oneshot_with_seed(seed, call_name(&shown.origin).as_bytes()))
    }
}

/// Tells apart the entries so far that have the same name.
#[derive(Default)]
pub struct Namer {
    totals: HashMap<Label, usize>,
    /// For each entry: its label, and how many had that label once it came.
    ranks: Vec<(Label, usize)>,
}

impl Namer {
    pub fn push(&mut self, label: Label) {
        let total = self.totals.entry(label).or_default();
        *total += 1;
        self.ranks.push((label, *total));
    }

    /// What the result `from` calls the entry at `target`.
    pub fn name(&self, entries: &[Entry], target: usize, from: &Entry) -> String {
        let entry = &entries[target];
        let (there, here) = (&entry.shown.origin, &from.shown.origin);
        let is_call = entry.shown.kind.is_none();
        if is_call && entry.turn == from.turn && there.arguments == here.arguments {
            return "this call".to_owned();
        }
        let (label, rank) = self.ranks[target];
        let which = if self.totals[&label] == 1 { "earlier".to_owned() } else { ordinal(rank) };
        let name = match &there.command {
            Some(_) if there.command == here.command && !is_call => return format!("{which} run of this command"),
            None if there.path.is_some() && there.path == here.path => format!("{} of this file", there.tool),
            _ => call_name(there),
        };
        match (is_call, &there.command) {
            (true, _) => format!("your {which} {name}"),
            (false, Some(_)) => format!("{which} output of {name}"),
            (false, None) if there.tool.is_empty() => format!("{which} result"),
            (false, None) => format!("{which} {name}"),
        }
    }
}

fn call_name(origin: &Origin) -> String {
    let patched = || origin.arguments.split_once(" File: ")?.1.split(['\n', '\\']).next();
    match (&origin.command, origin.path.as_deref().or_else(patched)) {
        (Some(command), _) => quote(without_cd(&command.line)),
        (None, Some(path)) => format!("{} of {}", origin.tool, last_parts(path)),
        (None, None) => format!("{} {}", origin.tool, quote(&origin.arguments)),
    }
}

fn without_cd(line: &str) -> &str {
    let after = line.strip_prefix("cd ").and_then(|rest| rest.split_once(['&', '\n', ';']));
    after.map_or(line, |(_, rest)| rest.trim_start_matches(['&', ' ', '\n']))
}

/// A file's name and its folder's.
fn last_parts(path: &str) -> &str {
    path.rmatch_indices(['/', '\\']).nth(1).map_or(path, |(at, _)| &path[at + 1..])
}

/// The start of `text`, on one line, with long paths cut to their ends.
fn quote(text: &str) -> String {
    let text = text.trim();
    let line = text.lines().next().unwrap_or_default();
    let mut quoted = String::new();
    for word in line[..line.floor_char_boundary(8 * LONGEST_QUOTE)].split_inclusive(' ') {
        let name = last_parts(word);
        quoted.extend([if name.len() + 8 < word.len() { "…/" } else { &word[..word.len() - name.len()] }, name]);
    }
    let start = &quoted[..quoted.floor_char_boundary(LONGEST_QUOTE)];
    format!("`{start}{}`", if start.len() < quoted.len() || line.len() < text.len() { "…" } else { "" })
}

fn ordinal(rank: usize) -> String {
    let suffix = match (rank % 10, rank % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{rank}{suffix}")
}
