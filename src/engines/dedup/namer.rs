//! Names an earlier call in terms that the model can find.

use crate::block::Census;
use crate::engines::Entry;

/// Tells apart the calls so far that would be called the same. A result is counted by its call, since it may come in
/// several parts, in none, or out of order.
#[derive(Default)]
pub struct Namer {
    census: Census,
    /// For each entry, what the census gave its call.
    ranks: Vec<Option<[usize; 2]>>,
}

impl Namer {
    pub fn push(&mut self, entry: &Entry) {
        let ranks = match entry.shown.kind {
            None => Some(self.census.add(entry.shown.origin.label())),
            Some(_) => entry.call.and_then(|call| self.ranks[call]),
        };
        self.ranks.push(ranks);
    }

    /// What the result `from` calls `entry`, which is at `index`.
    pub fn name(&self, index: usize, entry: &Entry, from: &Entry) -> String {
        let (origin, is_call) = (&entry.shown.origin, entry.shown.kind.is_none());
        let (label, own) = (origin.label(), from.shown.origin.label());
        let Some([by_name, by_subject]) = self.ranks[index] else { return "an earlier result".to_owned() };
        if entry.call.is_some() && entry.call == from.call {
            return "an earlier part of this result".to_owned();
        }
        let which = |key: u64, own_key: u64, rank: usize| {
            let others = self.census.total(key) - usize::from(from.call.is_some() && key == own_key);
            if others == 1 { "earlier".to_owned() } else { ordinal(rank) }
        };
        let by_name = which(label.namesake, own.namesake, by_name);
        let by_subject = which(label.subject, own.subject, by_subject);
        let your = if is_call { "your " } else { "" };
        match origin.command {
            _ if from.call == Some(index) => "this call".to_owned(),
            Some(_) if is_version_of(entry, from) => format!("{by_subject} run of this command"),
            Some(_) if !is_call => format!("{by_name} output of {}", label.name),
            None if origin.path.is_some() && origin.path == from.shown.origin.path => {
                format!("{your}{by_subject} {} of this file", origin.tool)
            }
            _ => format!("{your}{by_name} {}", label.name),
        }
    }
}

/// Whether `entry` is a result of the same command, or of the same tool on the same file, as the result `other`.
pub fn is_version_of(entry: &Entry, other: &Entry) -> bool {
    entry.shown.kind.is_some() && entry.shown.origin.label().subject == other.shown.origin.label().subject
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
