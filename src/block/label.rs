//! Makes a call's [`Label`].

use std::borrow::Cow;

use super::{Label, Origin};
use crate::json::{Tree, Value};
use crate::text::{file_name, fingerprint};

/// A command or an argument is quoted up to this many bytes.
const LONGEST_QUOTE: usize = 48;

impl Origin {
    pub fn label(&self) -> &Label {
        self.label.get_or_init(|| Label::of(self))
    }
}

impl Label {
    fn of(origin: &Origin) -> Self {
        let tool = origin.tool.as_str();
        let (name, family) = match (&origin.command, &origin.path, origin.patched_files().next()) {
            (Some(command), ..) => {
                let (_, line) = split_cd(&command.line);
                (quote(line), fingerprint([file_name(line.split_whitespace().next().unwrap_or_default())]))
            }
            (None, Some(path), _) => (Self::of_file(tool, path), fingerprint([tool, file_name(path)])),
            (None, None, Some(path)) => (Self::of_file(tool, path), fingerprint([tool, ""])),
            (None, None, None) => (format!("{tool} {}", quote(&main_argument(origin))), fingerprint([tool, ""])),
        };
        Self { name, family, start: start_argument(origin) }
    }

    /// The name of a tool's work on a file.
    pub fn of_file(tool: &str, path: &str) -> String {
        format!("{tool} of {}", short_path(path))
    }
}

/// The `cd` that a command line starts with, if any, and the rest.
pub fn split_cd(line: &str) -> (&str, &str) {
    let parts = line.strip_prefix("cd ").and_then(|rest| rest.split_once(['&', '\n', ';']));
    parts.map_or(("", line.trim()), |(folder, rest)| (folder, rest.trim_start_matches('&').trim()))
}

/// A file's name and its folder's.
pub fn short_path(path: &str) -> &str {
    path.rmatch_indices(['/', '\\']).nth(1).map_or(path, |(at, _)| &path[at + 1..])
}

fn start_argument(origin: &Origin) -> Option<String> {
    let tree = origin.path.as_ref().and_then(|_| Tree::parse(&origin.arguments).ok())?;
    let number = |key: &str| tree.root().get(key)?.raw().trim_matches('"').parse::<u64>().ok();
    ["offset", "start_line", "startLine"].iter().find_map(|key| Some(format!("{key} {}", number(key)?)))
}

/// The longest string among a call's arguments. Clients reorder them, so the first would not do.
fn main_argument(origin: &Origin) -> Cow<'_, str> {
    let Ok(tree) = Tree::parse(&origin.arguments) else { return origin.arguments.as_str().into() };
    let strings = tree.root().members().filter_map(|(_, value)| Value::as_str(value));
    let longest = strings.max_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    longest.map_or(origin.arguments.as_str().into(), |text| text.into_owned().into())
}

/// The start of `text`, on one line, with long paths cut to their file names. `…` stands for what is left out.
fn quote(text: &str) -> String {
    let text = text.trim();
    let line = text.lines().next().unwrap_or_default();
    let mut quoted = String::new();
    for word in line[..line.floor_char_boundary(8 * LONGEST_QUOTE)].split_inclusive(' ') {
        let name = word.rsplit('/').next().unwrap_or(word);
        let is_long_path = name.trim().len() > 3 && name.len() + 8 < word.len();
        quoted.extend(if is_long_path { ["…/", name] } else { ["", word] });
    }
    let start = &quoted[..quoted.floor_char_boundary(LONGEST_QUOTE)];
    format!("`{start}{}`", if start.len() < quoted.len() || line.len() < text.len() { "…" } else { "" })
}
