//! Names an earlier call in terms that the model can find.

use foldhash::HashMap;
use twox_hash::XxHash3_64;

use super::view;
use crate::block::Origin;
use crate::engines::{Entry, Shown};

/// A command or a call's arguments are quoted up to this many bytes.
const LONGEST_QUOTE: usize = 44;

/// What an entry is called, and fingerprints of what it shares with others.
#[derive(Debug)]
pub struct Label {
    name: String,
    /// Equal for entries with the same name, which is abridged.
    namesake: u64,
    /// Equal for runs of one command, and for one tool's work on one file.
    pub subject: u64,
}

impl Label {
    pub fn of(shown: &Shown) -> Self {
        let origin = &*shown.origin;
        let hash = |seed: u64, text: &str| XxHash3_64::oneshot_with_seed(seed, text.as_bytes());
        let side = u64::from(shown.kind.is_some());
        let (name, arguments) = (call_name(origin), hash(0, &origin.arguments));
        let subject = origin.subject().map_or(arguments ^ side, |subject| hash(hash(side, &origin.tool), subject));
        Self { namesake: hash(side, &name), name, subject }
    }
}

/// Tells apart the calls so far that would be called the same. A result is counted by its call, since it may come in
/// several parts, in none, or out of order.
#[derive(Default)]
pub struct Namer {
    totals: HashMap<u64, usize>,
    /// For each entry: its call's namesake and subject, each with the call's place among those that share it.
    ranks: Vec<Option<[(u64, usize); 2]>>,
}

impl Namer {
    pub fn push(&mut self, entry: &Entry) {
        let label = &view(entry).lines.label;
        let mut count = |key| (key, *self.totals.entry(key).and_modify(|total| *total += 1).or_insert(1));
        let ranks = match entry.shown.kind {
            None => Some([count(label.namesake), count(label.subject)]),
            Some(_) => entry.call.and_then(|call| self.ranks[call]),
        };
        self.ranks.push(ranks);
    }

    /// What the result `from` calls `entry`, which is at `index`.
    pub fn name(&self, index: usize, entry: &Entry, from: &Entry) -> String {
        let (label, own) = (&view(entry).lines.label, &view(from).lines.label);
        let (origin, is_call) = (&entry.shown.origin, entry.shown.kind.is_none());
        let Some(ranks) = self.ranks[index] else { return "an earlier result".to_owned() };
        if entry.call.is_some() && entry.call == from.call {
            return "an earlier part of this result".to_owned();
        }
        let own_ranks = from.call.and_then(|call| self.ranks[call]);
        let [by_name, by_subject] = ranks.map(|(key, rank)| {
            let is_own = own_ranks.is_some_and(|own| own.iter().any(|(own, _)| *own == key));
            if self.totals[&key] - usize::from(is_own) == 1 { "earlier".to_owned() } else { ordinal(rank) }
        });
        let your = if is_call { "your " } else { "" };
        match origin.command {
            _ if from.call == Some(index) => "this call".to_owned(),
            Some(_) if label.subject == own.subject => format!("{by_subject} run of this command"),
            Some(_) if !is_call => format!("{by_name} output of {}", label.name),
            None if origin.path.is_some() && origin.path == from.shown.origin.path => {
                format!("{your}{by_subject} {} of this file", origin.tool)
            }
            _ => format!("{your}{by_name} {}", label.name),
        }
    }
}

pub fn call_name(origin: &Origin) -> String {
    match (&origin.command, origin.path.as_deref().or_else(|| origin.patched_files().next())) {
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
