//! Tool results that come as user messages, from agents whose model writes its calls in plain text.
//!
//! A message counts only if it has a wrapper that we know, and the model's last message holds exactly one call to match.

use super::{Access, Answered, Item, Part, Request};
use crate::block::{Outcome, Role, WrittenCall};
use crate::json::Value;

/// Cline's tools whose results are a program's or a file's. The others bring the user's own words.
const CLINE_TOOLS: [&str; 6] =
    ["execute_command", "read_file", "search_files", "list_files", "write_to_file", "replace_in_file"];
/// Cline puts these after a result, sometimes in the same text. Neither is the tool's.
const CLINE_ADDITIONS: [&str; 2] = ["<feedback>", "<environment_details>"];

impl Request<'_> {
    /// If `is_wanted`, reads such messages as results, and the model's messages before them as their calls.
    pub fn with_user_results(mut self, is_wanted: bool) -> Self {
        for call in (0..self.items.len()).take_while(|_| is_wanted) {
            let Part::Text { role: Role::Assistant, text: written } = self.items[call].part else { continue };
            let Some((tool, offset)) = wrapped_result(&self.items[call + 1..]) else { continue };
            let result = call + 1 + offset;
            let Part::Text { text, .. } = self.items[result].part else { continue };
            if written.as_str().is_some_and(|written| WrittenCall::find(tool, &written).is_some()) {
                self.items[call].part = Part::Call { id: "".into(), tool: tool.into(), arguments: Some(written) };
                let to = Answered { id: "".into(), tool: "".into(), call: Some(call) };
                self.items[result].part = Part::Result { to, outcome: Outcome::default(), text };
                if CLINE_ADDITIONS.iter().any(|tag| text.raw().contains(tag)) {
                    self.items[result].access = Access::Exact;
                }
            }
        }
        self
    }
}

/// The tool whose result `items` starts with, and which of them holds the output.
fn wrapped_result(items: &[Item<'_>]) -> Option<(&'static str, usize)> {
    let first = user_text(items.first())?.as_str()?;
    if first.starts_with("<returncode>") {
        return Some((WrittenCall::MINI_SWE_AGENT, 0));
    }
    // Cline heads a result with `[read_file for 'a.py'] Result:`, in the same text or in one of its own.
    let name = first.strip_prefix('[')?.split([' ', ']']).next()?;
    let tool = CLINE_TOOLS.into_iter().find(|tool| *tool == name)?;
    if first.contains("] Result:\n") {
        return Some((tool, 0));
    }
    user_text(items.get(1)).filter(|_| first.ends_with("] Result:")).map(|_| (tool, 1))
}

fn user_text<'a>(item: Option<&Item<'a>>) -> Option<Value<'a>> {
    match item?.part {
        Part::Text { role: Role::User, text } => Some(text),
        _ => None,
    }
}
