//! A call that a model wrote in its message, for an agent that does not use the API's tool calls.

/// How mini-swe-agent's prompts have a command marked: in version 2, with its XML variant, and in version 1.
const MINI_FENCES: [(&str, &str); 3] =
    [("```mswea_bash_command\n", "\n```"), ("<mswea_bash_command>", "</mswea_bash_command>"), ("```bash\n", "\n```")];

#[derive(Debug, PartialEq, Eq)]
pub enum WrittenCall<'a> {
    Command(&'a str),
    /// A file or a folder.
    Path(&'a str),
}

impl<'a> WrittenCall<'a> {
    /// What stands for mini-swe-agent's one tool, which has no name.
    pub const MINI_SWE_AGENT: &'static str = "mswea_bash_command";

    /// The call of `tool` in a message, if there is exactly one. Cline's calls are XML elements named after the tool.
    pub fn find(tool: &str, message: &'a str) -> Option<Self> {
        if tool == Self::MINI_SWE_AGENT {
            let (open, close) = MINI_FENCES.into_iter().find(|(open, _)| message.contains(open))?;
            return only_one(message, open, close).map(Self::Command);
        }
        let call = only_one(message, &format!("<{tool}>"), &format!("</{tool}>"))?;
        match tool {
            "execute_command" => only_one(call, "<command>", "</command>").map(Self::Command),
            _ => only_one(call, "<path>", "</path>").map(Self::Path),
        }
    }
}

fn only_one<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(open).filter(|(_, rest)| !rest.contains(open))?;
    Some(rest.split_once(close)?.0.trim())
}
