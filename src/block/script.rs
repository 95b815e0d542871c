//! The calls and shell commands inside the JavaScript of Codex's `exec`.

use crate::escaped;

/// The commands that `script` runs, one to a line.
pub fn commands(script: &str) -> Option<String> {
    if !script.contains("exec_command") && !script.contains("shell_command") {
        return None;
    }
    let (mut named, mut others) = (Vec::new(), Vec::new());
    let mut rest = script;
    let mut previous = String::new();
    while let Some(start) = rest.find(['"', '\'', '`']) {
        let between = rest[..start].trim();
        let key = between.strip_suffix(':').map(|key| if key.is_empty() { &previous } else { key });
        let is_command = key.is_some_and(|key| key.ends_with("cmd") || key.ends_with("command"));
        (previous, rest) = escaped::literal(&rest[start..]);
        if is_command { &mut named } else { &mut others }.push(previous.clone());
    }
    // A script may also keep its commands in variables or lists.
    if named.len() < script.matches("_command(").count() {
        named.extend(others.into_iter().filter(|text| text.trim().contains(' ')));
    }
    Some(named.join("\n"))
}

/// The names of the tools that `script` calls.
pub fn tools(script: &str) -> impl Iterator<Item = &str> {
    script.split("tools.").skip(1).filter_map(|call| {
        let name = call.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        call[name.len()..].starts_with('(').then_some(name)
    })
}
