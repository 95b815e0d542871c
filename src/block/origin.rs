//! Where a block came from: who spoke, or which call it answers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Command;
use crate::json::{self, Document};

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
}

impl Origin {
    /// A text that answers no known call.
    pub fn speaker(role: Role) -> Self {
        Self { role, tool: String::new(), arguments: String::new(), command: None, path: None }
    }

    /// A result of calling `tool` with `arguments`.
    pub fn call(tool: &str, arguments: &str) -> Self {
        let document = Document::parse(arguments).ok();
        let field = |keys: &[&str]| keys.iter().find_map(|key| document.as_ref()?.root().get(key)?.as_str());
        Self {
            role: Role::Tool,
            tool: tool.to_owned(),
            arguments: arguments.to_owned(),
            command: field(&["command", "cmd"]).map(|line| Command::parse(&line)),
            path: field(&["file_path", "filePath", "path"]).map(Into::into),
        }
    }

    /// A result of running `command` in a shell. An empty `command` is one that is not known.
    pub fn shell(command: &str) -> Self {
        Self::call("bash", &format!(r#"{{"command":{}}}"#, json::quote(command)))
    }
}
