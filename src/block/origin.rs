//! Where a block came from: who spoke, or which call it answers.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Invocation, WrittenCall, script, tool};
use crate::json::{self, Tree, Type, Value};

/// The tool of an output that came with a command alone.
pub const SHELL: &str = "bash";
const PATH_KEYS: &[&str] = &[
    "file_path",
    "filePath",
    "path",
    "absolute_path",
    "target_file",
    "notebook_path",
    "filename",
    "file",
    "filepath",
    "relative_path",
    "AbsolutePath",
    "TargetFile",
];

/// Who a text is from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

/// How a call ended, as far as the request says.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Outcome {
    pub exit_code: Option<i32>,
    /// Flagged as an error, or ended with a code other than 0.
    pub failed: bool,
}

/// What a call is called in a reference or a stub.
#[derive(Debug, Clone)]
pub struct Label {
    /// Words by which the model can find the call: "`go test ./...`", "Read of src/a.py" or "search `tax rates`".
    pub name: String,
    /// Equal for all calls that a reader could take for each other by their names: those that run one program, or use
    /// one tool on files of one name.
    pub family: u64,
    /// For a read of part of a file, the argument that says where it starts, such as "offset 640".
    pub start: Option<String>,
}

/// A speaker, or a tool call with its arguments understood.
#[derive(Debug, Clone)]
pub struct Origin {
    pub role: Role,
    /// The tool's name as the client spells it. Empty when the call is not in the request.
    pub tool: String,
    /// The call's arguments: a JSON object, or a custom tool's free text.
    pub arguments: String,
    /// The shell command that the call ran.
    pub command: Option<Command>,
    /// The file that the call read or wrote.
    pub path: Option<String>,
    /// For a poll of a running command, the call that started that.
    polled: Option<Arc<Origin>>,
    pub(super) label: OnceLock<Label>,
}

impl Origin {
    /// A text that answers no known call.
    pub fn speaker(role: Role) -> Self {
        let (tool, arguments, command, path, polled, label) = Default::default();
        Self { role, tool, arguments, command, path, polled, label }
    }

    /// A result of calling `tool` with `arguments`.
    pub fn call(tool: &str, arguments: &str) -> Self {
        let tree = Tree::parse(arguments).ok();
        let root = tree.as_ref().map(Tree::root);
        let field = |keys: &[&str]| keys.iter().find_map(|key| root?.get(key)?.as_str());
        let (line, path) = match root.is_none().then(|| WrittenCall::find(tool, arguments)).flatten() {
            Some(WrittenCall::Command(line)) => (Some(line.into()), None),
            Some(WrittenCall::Path(path)) => (None, Some(path.into())),
            None => (root.and_then(command_line), field(PATH_KEYS).map(Cow::into_owned)),
        };
        let line = match line {
            // An editor's `command` is one word, such as `view`.
            Some(line) if path.is_some() && !line.contains(' ') => None,
            None if tool == "exec" => script::commands(&field(&["input", "code"]).unwrap_or(arguments.into())),
            None if tool == "write_stdin" => {
                field(&["chars"]).filter(|typed| typed.trim().contains(' ')).map(Cow::into_owned)
            }
            line => line,
        };
        let command = line.filter(|line| !line.is_empty()).map(|line| Command::parse(&line));
        Self { tool: tool.to_owned(), arguments: arguments.to_owned(), command, path, ..Self::speaker(Role::Tool) }
    }

    /// The same call, for the output of only some of its steps.
    pub(super) fn with_command(&self, command: Command) -> Self {
        Self { command: Some(command), ..self.clone() }
    }

    /// If the call only waits for more output of a running command: the words with which a result names that command's
    /// session.
    pub(crate) fn polled_session(&self) -> Option<String> {
        let (key, words) = match self.tool.as_str() {
            "write_stdin" => ("session_id", "Process running with session ID "),
            "BashOutput" => ("bash_id", "Command running in background with ID: "),
            _ => return None,
        };
        let arguments = Tree::parse(&self.arguments).ok()?;
        // What is typed may start anything, and a `filter` picks lines.
        let is_empty = |key: &str| arguments.root().get(key).and_then(Value::as_str).is_none_or(|text| text.is_empty());
        let id = arguments.root().get(key).filter(|_| is_empty("chars") && is_empty("filter"))?;
        Some([words, id.raw().trim_matches('"')].concat())
    }

    /// This poll, knowing `earlier`, whose result named its session.
    pub(crate) fn polling(&self, earlier: &Arc<Self>) -> Self {
        let start = earlier.polled.as_ref().unwrap_or(earlier);
        // What was typed into a session is not known to have started the program that now prints.
        let is_start = start.command.is_some() && start.tool != "write_stdin";
        Self { polled: is_start.then(|| start.clone()), ..self.clone() }
    }

    /// The call whose program printed the result: this one, or the one that it polls.
    pub(crate) fn producer(&self) -> &Self {
        self.polled.as_deref().unwrap_or(self)
    }

    /// Whether the text came by itself, as in `wring compress`, or with a tool's name alone.
    pub(super) fn has_no_call(&self) -> bool {
        self.command.is_none()
            && (self.arguments.is_empty() || self.tool == SHELL && self.arguments == r#"{"command":""}"#)
    }

    /// The command that it ran, or else the file that it worked on, or else its arguments.
    pub fn subject(&self) -> &str {
        self.command.as_ref().map(|command| &command.line).or(self.path.as_ref()).unwrap_or(&self.arguments)
    }

    /// Whether its tool is one for changing the file that it names.
    pub fn is_editor(&self) -> bool {
        self.path.is_some() && tool::is_for_editing(&self.tool)
    }

    /// Its command's programs, without those that their output is piped through.
    pub fn invocations(&self) -> impl Iterator<Item = &Invocation> + Clone {
        self.command.iter().flat_map(|command| &command.invocations)
    }

    /// The files in an `apply_patch` text, which may be escaped.
    pub fn patched_files(&self) -> impl Iterator<Item = &str> {
        let starts = self.arguments.match_indices(" File: ").map(|(at, heading)| at + heading.len());
        starts.filter_map(|start| self.arguments[start..].split(['\n', '\\']).next())
    }

    /// A result of running `command` in a shell. An empty `command` is one that is not known.
    pub fn shell(command: &str) -> Self {
        Self::call(SHELL, &format!(r#"{{"command":{}}}"#, json::quote(command)))
    }

    /// Whether the call fetches an original: by `ccrRetrieve`, from a script that calls it, or by `wring retrieve`.
    pub fn is_retrieval(&self) -> bool {
        tool::names_retrieval(if self.tool == "exec" { &self.arguments } else { &self.tool })
            || self.command.as_ref().is_some_and(|command| command.line.contains("wring retrieve"))
    }
}

/// The command in a call's arguments: a line, a program's words, or several lines.
fn command_line(arguments: Value<'_>) -> Option<String> {
    let arguments = arguments.get("action").filter(|action| action.kind() == Type::Object).unwrap_or(arguments);
    if let Some(lines) = arguments.get("commands") {
        return Some(lines.elements().filter_map(Value::as_str).collect::<Vec<_>>().join("\n"));
    }
    let command = ["command", "cmd", "CommandLine"].iter().find_map(|key| arguments.get(key))?;
    if let Some(line) = command.as_str() {
        return Some(line.into_owned());
    }
    let words: Vec<_> = command.elements().filter_map(Value::as_str).collect();
    shlex::try_join(words.iter().map(AsRef::as_ref)).ok()
}
