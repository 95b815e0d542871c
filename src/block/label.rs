//! What a call is called in a reference or a stub, and which calls would be called the same.

use foldhash::HashMap;

use super::Origin;
use crate::text::fingerprint;

/// A command or a call's arguments are quoted up to this many bytes.
const LONGEST_QUOTE: usize = 44;

#[derive(Debug, Clone)]
pub struct Label {
    /// In words that the model can find the call by.
    pub name: String,
    /// Equal for calls with the same name, which is abridged.
    pub namesake: u64,
    /// Equal for runs of one command, and for one tool's work on one file.
    pub subject: u64,
}

impl Label {
    pub(super) fn of(origin: &Origin) -> Self {
        let name = name(origin);
        Self { namesake: fingerprint([&name]), subject: fingerprint([origin.tool.as_str(), origin.subject()]), name }
    }
}

/// Counts a conversation's calls, in order. References number calls by it, as in "2nd run of this command", and the
/// record checks by it that they still hold.
#[derive(Default)]
pub struct Census(HashMap<u64, usize>);

impl Census {
    /// Adds a call, and gives its place, from 1, among its namesakes and among those on its subject.
    pub fn add(&mut self, label: &Label) -> [usize; 2] {
        [label.namesake, label.subject].map(|key| *self.0.entry(key).and_modify(|total| *total += 1).or_insert(1))
    }

    /// How many calls so far have this namesake or subject.
    pub fn total(&self, key: u64) -> usize {
        self.0.get(&key).copied().unwrap_or(0)
    }
}

fn name(origin: &Origin) -> String {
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
