//! Signs that a logged session already ran through tokenwring.
//!
//! Its log then has each result as the tool printed it, but the provider's count for the shortened one, so a replay
//! would price the same saving twice, and could even find a loss.

use super::fields::{at, text};
use crate::ccr::Hash;
use crate::json::Value;
use crate::request::is_retrieval;

/// Where a line lists the tools that the model has, or has its calls.
const TOOL_LISTS: [&[&str]; 5] = [
    &["shape", "tools"],
    &["attachment", "tools"],
    &["attachment", "addedNames"],
    &["message", "content"],
    &["payload", "tools"],
];

pub fn is_in(line: Value<'_>) -> bool {
    names_retrieval(line) || was_hooked(line) || was_recounted(line).unwrap_or(false)
}

/// The model is offered `ccrRetrieve`, or calls it.
fn names_retrieval(line: Value<'_>) -> bool {
    let listed = TOOL_LISTS.iter().filter_map(|keys| at(line, keys)).flat_map(Value::elements);
    let nested = listed.clone().filter_map(|namespace| namespace.get("tools")).flat_map(Value::elements);
    let mut names = listed.chain(nested).chain(line.get("payload")).map(|tool| tool.get("name").unwrap_or(tool));
    names.any(|name| name.as_str().is_some_and(|name| is_retrieval(&name)))
}

/// Claude Code logs the hooks that it ran, and a result as the hook left it.
fn was_hooked(line: Value<'_>) -> bool {
    let (command, output) = (text(line, &["attachment", "command"]), text(line, &["toolUseResult", "stdout"]));
    let ends_in_marker =
        output.lines().rev().take(2).any(|line| line.starts_with('[') && Hash::found_in(line).next().is_some());
    ends_in_marker || command.contains("wring") && command.contains("hook claude")
}

/// The proxy adds the tokens that it saved to the total that Codex is told.
fn was_recounted(line: Value<'_>) -> Option<bool> {
    let usage = at(line, &["payload", "info", "last_token_usage"])?;
    let count = |key| usage.get(key)?.raw().parse::<u64>().ok();
    let (input, output) = (count("input_tokens").filter(|input| *input > 0)?, count("output_tokens")?);
    let extra = count("total_tokens")?.checked_sub(input.checked_add(output)?)?;
    // Some providers count reasoning on top of the output.
    Some(extra > 0 && Some(extra) != count("reasoning_output_tokens"))
}
