//! What a request says about its tools: whether the model can redeem a marker, and which tools return JSON.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::fields::{field, has, list};
use super::{Item, Part};
use crate::block::{RETRIEVAL_NAMES, Role};
use crate::json::{Type, Value};

/// The keys under which the formats nest their tools. Schemas and descriptions are not among them: a tool that only
/// mentions `ccrRetrieve` does not retrieve.
const GROUPS: [&str; 7] =
    ["function", "custom", "tools", "definition", "allowed_tools", "functionDeclarations", "function_declarations"];
/// The keys under which a tool declares the schema of its result.
const RESULT_SCHEMAS: [&str; 4] = ["output_schema", "response", "responseJsonSchema", "response_json_schema"];
/// The names that our MCP server is given. Codex lists a deferred tool by its server alone.
const SERVERS: [&str; 2] = ["wring", "tokenwring"];

/// Whether a tool of Anthropic's or OpenAI's is known to be called by the model and run by the client.
pub(super) fn runs_in_client(tool: Value<'_>) -> bool {
    let kind = field(tool, "type");
    // Anthropic's own tools end in a date, as `bash_20250124` does.
    let is_known = match kind.trim_end_matches(|it: char| it.is_ascii_digit()) {
        "" => has(tool, "name"),
        "custom" | "function" | "local_shell" | "apply_patch" | "computer" | "computer_use_preview" => true,
        "bash_" | "text_editor_" | "memory_" | "wait_" | "computer_" | "computer_toolset_" | "browser_toolset_" => true,
        "namespace" => list(tool, "tools").all(runs_in_client),
        "tool_search" => field(tool, "execution") == "client",
        "shell" => tool.get("environment").is_some_and(|it| field(it, "type") == "local"),
        _ => false,
    };
    is_known && list(tool, "allowed_callers").all(|caller| caller.is("direct"))
}

#[derive(Default)]
pub(super) struct Tools {
    /// `ccrRetrieve` is listed, and ready to be called.
    is_listed: bool,
    /// It is listed with `defer_loading`, so the model has to load it first.
    is_deferred: bool,
    /// One of the tools loads deferred ones.
    has_loader: bool,
    /// This request's tool choice rules it out.
    is_forbidden: bool,
    pub changes: ToolChanges,
}

/// What a history has said about tools, which holds for the rest of its conversation.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ToolChanges {
    /// Whether `ccrRetrieve` was last added or removed.
    retrieval: Option<bool>,
    /// The provider-side MCP server that it was added from.
    server: Option<String>,
    json_tools: BTreeSet<String>,
}

impl Tools {
    /// Reads the request's own list of tools.
    pub fn declare(&mut self, tools: Option<Value<'_>>) {
        for tool in named(tools) {
            self.note(tool);
            if is_callable_retrieval(tool) {
                *if has(tool, "defer_loading") { &mut self.is_deferred } else { &mut self.is_listed } = true;
            }
        }
    }

    /// Reads tools that are added in the middle of the history.
    pub fn add(&mut self, tools: Option<Value<'_>>) {
        for tool in named(tools) {
            self.note(tool);
            if is_callable_retrieval(tool) {
                self.changes.retrieval = Some(true);
                self.changes.server = tool.get("server_name").and_then(Value::as_str).map(String::from);
            }
        }
    }

    /// A result has loaded the deferred tool of this name.
    pub fn load(&mut self, name: &str) {
        self.is_listed |= self.is_deferred && is_retrieval(name);
    }

    /// Reads references to tools, or to a server's whole set, that are removed in the middle of the history.
    pub fn remove(&mut self, tools: Option<Value<'_>>) {
        for tool in named(tools) {
            let server = field(tool, "server_name");
            let is_our_server = SERVERS.contains(&&*server) || self.changes.server.as_deref() == Some(&server);
            if is_retrieval(&field(tool, "name")) || is_our_server && !has(tool, "name") {
                self.changes.retrieval = Some(false);
            }
        }
    }

    /// Reads a `tool_choice`: a mode, one tool that must be called, or a list of those that may be.
    pub fn choose(&mut self, choice: Option<Value<'_>>) {
        let Some(choice) = choice.filter(|choice| choice.kind() != Type::Null) else { return };
        let mode = choice.as_str().unwrap_or_else(|| field(choice, "type"));
        let names = |tool| is_retrieval(&name(tool)) || is_our_namespace(&name(tool));
        if !matches!(&*mode, "auto" | "any" | "required" | "validated") && !named(Some(choice)).into_iter().any(names) {
            self.forbid();
        }
    }

    /// Reads a list of the only names that may be called. An empty list allows all.
    pub fn allow_only(&mut self, names: Option<Value<'_>>) {
        let mut names = names.into_iter().flat_map(Value::elements).filter_map(Value::as_str).peekable();
        self.is_forbidden |= names.peek().is_some() && !names.any(|name| is_retrieval(&name));
    }

    pub fn forbid(&mut self) {
        self.is_forbidden = true;
    }

    pub fn returns_json(&self, tool: &str) -> bool {
        self.changes.json_tools.contains(tool)
    }

    /// Whether the model can call `ccrRetrieve` in its next turn, if need be after loading it.
    pub fn offer_retrieval(&self, items: &[Item<'_>]) -> bool {
        let is_there = || self.is_listed || self.has_loader && (self.is_deferred || is_announced(items));
        !self.is_forbidden && self.changes.retrieval.unwrap_or_else(is_there)
    }

    fn note(&mut self, tool: Value<'_>) {
        let name = name(tool);
        self.has_loader |= matches!(&*name, "ToolSearch" | "exec") || name.starts_with("tool_search");
        if RESULT_SCHEMAS.iter().any(|key| has(tool, key)) {
            self.changes.json_tools.insert(name.into_owned());
        }
    }
}

/// Every tool and group in `tools`, which is one tool or any nesting of them.
fn named(tools: Option<Value<'_>>) -> Vec<Value<'_>> {
    let (mut found, mut left) = (Vec::new(), Vec::from_iter(tools));
    while let Some(value) = left.pop() {
        left.extend(value.elements());
        if value.kind() != Type::Array {
            found.push(value);
            left.extend(value.members().filter(|(key, _)| GROUPS.iter().any(|it| key.is(it))).map(|(_, inner)| inner));
        }
    }
    found
}

/// A provider's own tool has a type and no name, and a list of allowed tools may hold bare names.
fn name(tool: Value<'_>) -> std::borrow::Cow<'_, str> {
    tool.get("name").or_else(|| tool.get("type")).unwrap_or(tool).as_str().unwrap_or_default()
}

/// A tool that only programs may call is of no use to a model that meets a marker.
fn is_callable_retrieval(tool: Value<'_>) -> bool {
    let is_direct = || !has(tool, "allowed_callers") || list(tool, "allowed_callers").any(|it| it.is("direct"));
    is_retrieval(&name(tool)) && is_direct()
}

/// Whether the client has told the model that `ccrRetrieve` is among its deferred tools, and not taken that back. Such
/// a tool is not in the request until the model asks for it. A tool's result is not the client's word.
fn is_announced(items: &[Item<'_>]) -> bool {
    let said = items.iter().rev().filter_map(|item| match item.part {
        Part::Text { role: Role::System | Role::User, text } => Some(text),
        _ => None,
    });
    let lists = said.filter(|text| memchr::memmem::find(text.raw().as_bytes(), b"eferred").is_some());
    lists.filter_map(Value::as_str).find_map(|text| last_announcement(&text)).unwrap_or(false)
}

/// Whether the last list in `text` that names `ccrRetrieve` adds it or removes it. A list is a heading, and then a name
/// on each line: bare, or as `- name: description`.
fn last_announcement(text: &str) -> Option<bool> {
    let (mut adds, mut verdict) = (None, None);
    for line in text.lines() {
        let name = line.strip_prefix("- ").map_or(line, |entry| entry.split(':').next().unwrap_or(entry));
        if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)) {
            verdict = adds.filter(|_| is_retrieval(name) || is_our_namespace(name)).or(verdict);
        } else {
            let is_heading = ["eferred tool", "deferred-tools>"].iter().any(|words| line.contains(words));
            adds = is_heading.then(|| !["no longer", "emoved", "</"].iter().any(|words| line.contains(words)));
        }
    }
    verdict
}

fn is_our_namespace(name: &str) -> bool {
    name.strip_prefix("mcp__").is_some_and(|server| SERVERS.contains(&server))
}

/// Whether a name is `ccrRetrieve`, under any prefix.
pub(crate) fn is_retrieval(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    RETRIEVAL_NAMES.iter().any(|own| name.ends_with(own))
}
