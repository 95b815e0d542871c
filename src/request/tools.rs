//! Whether a request gives the model a way to redeem a marker.

use super::{Item, Part};
use crate::block::{RETRIEVAL_NAMES, Role};
use crate::json::Value;

/// The keys under which the four formats nest their tools. Schemas and descriptions are not among them: a tool that
/// only mentions `ccrRetrieve` does not retrieve.
const GROUPS: [&str; 6] = ["function", "custom", "tool", "tools", "functionDeclarations", "function_declarations"];

/// The tools through which Claude Code and Codex reach those that they have deferred.
const LOADERS: [&str; 3] = ["ToolSearch", "tool_search", "exec"];
/// Codex names only a deferred tool's server.
const NAMESPACES: [&str; 2] = ["mcp__wring", "mcp__tokenwring"];

/// Whether `tools`, which is one tool or any group of them, has `ccrRetrieve` under any prefix.
pub(super) fn offer_retrieval(tools: Value<'_>) -> bool {
    any_named(tools, &is_retrieval)
}

pub(super) fn load_deferred(tools: Value<'_>) -> bool {
    any_named(tools, &|name| LOADERS.contains(&name))
}

/// Whether the client has told the model that `ccrRetrieve` is among its deferred tools, and not taken that back. Such
/// a tool is not in the request until the model asks for it. A tool's result is not the client's word.
pub(super) fn is_deferred(items: &[Item<'_>]) -> bool {
    let said = items.iter().rev().filter_map(|item| match item.part {
        Part::Text { role: Role::System | Role::User, text } => Some(text),
        _ => None,
    });
    let lists = said.filter(|text| memchr::memmem::find(text.raw().as_bytes(), b"eferred").is_some());
    lists.filter_map(Value::as_str).find_map(|text| last_word_on_retrieval(&text)).unwrap_or(false)
}

/// A list is a heading, and then a name on each line: bare, or as `- name: description`.
fn last_word_on_retrieval(text: &str) -> Option<bool> {
    let (mut adds, mut verdict) = (None, None);
    for line in text.lines() {
        let name = line.strip_prefix("- ").map_or(line, |entry| entry.split(':').next().unwrap_or(entry));
        if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)) {
            verdict = adds.filter(|_| is_retrieval(name) || NAMESPACES.contains(&name)).or(verdict);
        } else {
            let is_heading = ["eferred tool", "deferred-tools>"].iter().any(|words| line.contains(words));
            adds = is_heading.then(|| !["no longer", "emoved", "</"].iter().any(|words| line.contains(words)));
        }
    }
    verdict
}

fn is_retrieval(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    RETRIEVAL_NAMES.iter().any(|own| name.ends_with(own))
}

/// A provider's own tool has a type and no name.
fn any_named(tools: Value<'_>, matches: &impl Fn(&str) -> bool) -> bool {
    tools.elements().any(|tool| any_named(tool, matches))
        || tools.members().any(|(key, value)| {
            if key.is("name") || key.is("type") {
                value.as_str().is_some_and(|name| matches(&name))
            } else {
                GROUPS.iter().any(|group| key.is(group)) && any_named(value, matches)
            }
        })
}
