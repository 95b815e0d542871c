//! JSON that is written inside a string of other JSON, as MCP servers and queues send it.

use std::ops::Range;

use crate::json::{Tree, Type, Value};

/// A shorter string is read as easily as it is.
const SHORTEST_NESTED: usize = 200;
/// A shorter repeat costs less than saying that it is one.
const SHORTEST_ECHO: usize = 64;
/// The keys that tools' answers and messages come under. Under any other, a string may be a file.
const ANSWERS: &[&str] = &["text", "result", "output", "response", "data", "body", "Body", "message", "payload"];
/// Keys that show an object to be about a file.
const FILE_KEYS: &[&str] = &["path", "file", "filename", "file_path", "filePath", "uri"];
/// Keys of the JSON files that people edit.
const SETTINGS_KEYS: &[&str] = &[
    "$schema",
    "compilerOptions",
    "devDependencies",
    "mcpServers",
    "require-dev",
    "extends",
    "scripts",
    "permissions",
];

/// Whether a text is an indented JSON object with the keys of a settings file.
pub fn is_settings(text: &str) -> bool {
    // Settings are short, and their first lines say what they are.
    let indent = text.strip_prefix('{').and_then(|rest| rest.split_once('"')).map(|(indent, _)| indent);
    let Some(indent) = indent.filter(|indent| indent.contains('\n')) else { return false };
    let keys = text[..text.floor_char_boundary(8_192)].split(indent).skip(1);
    keys.filter_map(|line| line.strip_prefix('"')?.split_once('"')).any(|(key, _)| SETTINGS_KEYS.contains(&key))
}

/// Where the `structuredContent` in `json` says again what `text` says.
pub fn echo(json: &str, text: &str) -> Option<Range<usize>> {
    let after = json.split_once("\"structuredContent\":")?.1.trim_ascii_start();
    let tree = Tree::parse_prefix(after).ok()?;
    let parse = |json: &str| serde_json::from_str::<serde_json::Value>(json).ok();
    let is_echo = |value: &Value<'_>| match value.as_str() {
        Some(string) => string == text,
        None => parse(value.raw()).is_some_and(|value| Some(value) == parse(text)),
    };
    let span = tree.root().get("result").into_iter().chain([tree.root()]).find(is_echo)?.span();
    let start = json.len() - after.len();
    (span.len() > SHORTEST_ECHO).then(|| start + span.start..start + span.end)
}

/// A document with each string that holds JSON replaced by `{"(JSON in a string)": that JSON}`, if it has any.
pub fn unnested(tree: &Tree<'_>) -> Option<String> {
    let (text, root) = (tree.text(), tree.root());
    if root.get("structuredContent").is_none() && !root.descendants().any(may_hold_json) {
        return None;
    }
    let is_about_a_file = |object: Value<'_>| FILE_KEYS.iter().any(|key| object.get(key).is_some());
    let objects =
        root.descendants().filter(|value| value.kind() == Type::Object && value.raw().len() > SHORTEST_NESTED);
    let members = objects.filter(|object| !is_about_a_file(*object)).flat_map(Value::members);
    let answers = members.filter(|(key, _)| ANSWERS.iter().any(|name| key.is(name))).map(|(_, value)| value);
    let mut edits: Vec<_> = answers.chain([root]).filter_map(|value| Some((value.span(), decoded(value)?))).collect();
    let first_text = root.get("content").and_then(|content| content.elements().next()?.get("text")?.as_str());
    if let Some(echo) = first_text.and_then(|first_text| echo(text, &first_text)) {
        edits.retain(|(span, _)| !echo.contains(&span.start));
        edits.push((echo, "\"(the same as the first text)\"".to_owned()));
    }
    edits.sort_unstable_by_key(|(span, _)| span.start);
    (!edits.is_empty()).then(|| crate::text::spliced(text, edits))?
}

fn may_hold_json(value: Value<'_>) -> bool {
    value.span().len() >= SHORTEST_NESTED && matches!(value.raw().as_bytes(), [b'"', b'{' | b'[', ..])
}

fn decoded(string: Value<'_>) -> Option<String> {
    let inner = may_hold_json(string).then(|| string.as_str())??;
    (!is_settings(&inner) && Tree::parse(&inner).is_ok()).then(|| format!("{{\"(JSON in a string)\":{inner}}}"))
}
