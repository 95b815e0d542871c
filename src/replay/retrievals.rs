//! Which originals the agent would have had to retrieve.
//!
//! No model is run, so this goes by what the agent did next. If a call uses a name, or edits a line, that only a cut
//! part of a result had shown, that result counts as retrieved. Needs that leave no such trace are missed.

use foldhash::{HashMap, HashSet};
use memchr::memmem::Finder;

use crate::json::{Tree, Value};
use crate::request::Part;
use crate::text::{fingerprint, split_gutter};

/// Anything shorter may be a coincidence.
const MIN_NAME_BYTES: usize = 6;
const MIN_LINE_BYTES: usize = 12;

#[derive(Default)]
pub struct Retrievals {
    /// Each item's text, as the model sees it.
    shown: Vec<String>,
    /// By fingerprint: the names and lines of the results that were cut, each with the last such result.
    in_originals: HashMap<u64, usize>,
    retrieved: HashSet<usize>,
}

impl Retrievals {
    /// Adds the thread's next item as it came. For a call, gives the results that it needs and were not yet retrieved.
    pub fn add(&mut self, part: &Part<'_>) -> Vec<usize> {
        let (text, mut needed) = match part {
            Part::Text { text, .. } | Part::Result { text, .. } => {
                (text.as_str().unwrap_or_default().into(), Vec::new())
            }
            Part::Call { arguments, .. } => {
                let strings = arguments.map(strings).unwrap_or_default();
                let keys = [""].into_iter().chain(strings.iter().map(String::as_str));
                let used = keys.zip(&strings).flat_map(|(key, text)| names(text).chain(edited_lines(key, text)));
                let needed = used.filter_map(|used| self.hidden_source(used)).collect();
                (strings.join("\n"), needed)
            }
        };
        self.shown.push(text);
        needed.retain(|&result| self.retrieved.insert(result));
        needed
    }

    /// An item is now sent as this JSON string, with a marker in it.
    pub fn cut(&mut self, item: usize, literal: &str) {
        let before = std::mem::replace(&mut self.shown[item], serde_json::from_str(literal).unwrap_or_default());
        let lines = before.lines().map(|line| split_gutter(line).map_or(line, |(_, code)| code).trim());
        let parts = names(&before).chain(lines.filter(|line| line.len() >= MIN_LINE_BYTES));
        self.in_originals.extend(parts.map(|part| (fingerprint([part]), item)));
    }

    /// Each text is searched for at most once, since from then on the call itself shows it.
    fn hidden_source(&mut self, used: &str) -> Option<usize> {
        let source = self.in_originals.remove(&fingerprint([used])).filter(|it| !self.retrieved.contains(it))?;
        let finder = Finder::new(used);
        let mut shown = [&self.shown[source]].into_iter().chain(self.shown.iter().rev());
        shown.all(|text| finder.find(text.as_bytes()).is_none()).then_some(source)
    }
}

/// The strings in a call's arguments, each key before its value.
fn strings(arguments: Value<'_>) -> Vec<String> {
    let within = |value: Value<'_>| value.descendants().filter_map(|it| Some(it.as_str()?.into_owned())).collect();
    match arguments.as_str() {
        Some(text) => Tree::parse(&text).map_or_else(|_| vec![text.to_string()], |json| within(json.root())),
        None => within(arguments),
    }
}

/// Identifiers. Plain words are left out, since a model knows those without being shown them.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    let names = words.map(|word| word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-'));
    names.filter(|name| name.len() >= MIN_NAME_BYTES && !name[1..].bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// The lines that an edit must match: all of an `old_string`, and what a patch keeps or removes.
fn edited_lines<'a>(key: &str, text: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    let (is_old, is_patch) = (key.starts_with("old"), text.contains("*** Begin Patch"));
    let matched = move |line: &'a str| if is_patch { line.strip_prefix([' ', '-']) } else { is_old.then_some(line) };
    text.lines().filter_map(matched).map(str::trim).filter(|line| line.len() >= MIN_LINE_BYTES)
}
