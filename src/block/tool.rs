//! What a tool is for, from its name.

use std::borrow::Cow;

use super::line;
use super::purpose::Purpose;
use crate::json::Tree;

/// How clients spell `ccrRetrieve`, in lower case.
pub(crate) const RETRIEVAL_NAMES: [&str; 4] = ["ccrretrieve", "ccr_retrieve", "ccr-retrieve", "ccr.retrieve"];
const EDITING_WORDS: &[&str] = &["edit", "editor", "multiedit", "write", "writefile", "replace", "insert", "patch"];
/// Words in a tool's name, by precedence.
const TOOL_WORDS: &[(&[&str], Purpose)] = &[
    (&["agent", "subagent", "subagents", "ask", "question", "followup", "delegate", "skill"], Purpose::Verbatim),
    (&["web", "fetch", "webfetch", "websearch", "url", "browser", "scrape", "crawl"], Purpose::Fetch),
    (
        &["bash", "shell", "terminal", "process", "stdin", "exec", "execute", "run", "eval", "evaluate"],
        Purpose::Unknown,
    ),
    (&["read", "view", "cat", "goto", "scroll", "snippet", "symbol"], Purpose::Read),
    (EDITING_WORDS, Purpose::Read),
    (&["grep", "ripgrep", "rg"], Purpose::Search),
    (&["glob", "ls"], Purpose::Listing),
    (&["list", "tree"], Purpose::Service),
    (&["file", "files", "code", "source", "blob"], Purpose::Read),
];
/// Whole names, which come before their words.
const TOOL_NAMES: &[(&[&str], Purpose)] = &[
    (
        &["task", "slashcommand", "taskoutput", "newtask", "wait", "requestuserinput", "codebaseinvestigator"],
        Purpose::Verbatim,
    ),
    (&["open", "create", "exitplanmode"], Purpose::Read),
    (&["searchfilecontent", "searchfiles", "searchfile", "searchdir"], Purpose::Search),
    (&["listdirectory", "listdir", "listfiles", "findfile"], Purpose::Listing),
    (&["browserconsolemessages", "listconsolemessages"], Purpose::Log),
    (&["runtests", "runtest"], Purpose::Runner),
    (&["browserevaluate", "browserruncode"], Purpose::Unknown),
];

pub fn purpose(tool: &str) -> Option<Purpose> {
    if names_retrieval(tool) {
        return Some(Purpose::Verbatim);
    }
    let words = name_words(tool);
    let whole = words.concat();
    // Some clients put the server's name first with no separator of its own, so these hold whatever else is there.
    if ["readfile", "viewfile", "readtextfile", "fetchfile"].iter().any(|name| whole.contains(name)) {
        return Some(Purpose::Read);
    }
    let by_name = TOOL_NAMES.iter().find(|(names, _)| names.contains(&whole.as_str()));
    let by_word = || TOOL_WORDS.iter().find(|(known, _)| words.iter().any(|word| known.contains(&word.as_str())));
    by_name.or_else(by_word).map(|&(_, purpose)| purpose)
}

pub fn is_for_editing(tool: &str) -> bool {
    name_words(tool).iter().any(|word| EDITING_WORDS.contains(&word.as_str()))
}

pub fn names_retrieval(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    RETRIEVAL_NAMES.iter().any(|name| text.contains(name))
}

/// The tool that a gateway's call is passed on to.
pub fn forwarded(arguments: &str) -> Option<String> {
    let keys = ["tool_name", "toolName", "tool"];
    let document = arguments.contains("\"tool").then(|| Tree::parse(arguments).ok())??;
    keys.iter().find_map(|key| Some(document.root().get(key)?.as_str()?.into_owned()))
}

/// Whether a call's arguments may name a file or a document: by a key, or by a value that looks like a path.
pub fn takes_a_file(arguments: &str) -> bool {
    let Ok(document) = Tree::parse(arguments) else { return true };
    let words = ["path", "file", "uri", "url", "blob", "doc", "note", "resource", "symbol", "line", "offset"];
    let is_path = |text: &str| !text.contains(' ') && text.contains(['/', '\\', '.']);
    let is_file_key = |key: &str| words.iter().any(|word| key.to_ascii_lowercase().contains(word));
    let mut values = document.root().descendants();
    values.any(|value| {
        value.members().any(|(key, _)| is_file_key(key.raw())) || value.as_str().is_some_and(|text| is_path(&text))
    })
}

/// Whether a call's arguments may hold a program, which could print any file.
pub fn holds_code(arguments: &str) -> bool {
    let Ok(document) = Tree::parse(arguments) else { return true };
    let keys = ["code", "script", "source", "command", "cmd", "expression", "function", "program", "cell"];
    let is_code = |text: &str| text.contains("print(") || text.contains("=>") || text.lines().any(line::is_code);
    document.root().descendants().any(|value| {
        value.members().any(|(key, value)| match value.as_str() {
            // A query gives rows, and a bare word is only a name.
            Some(text) if !key.is("sql") && !key.is("query") => {
                text.contains([' ', '(']) && (keys.iter().any(|name| key.is(name)) || is_code(&text))
            }
            _ => false,
        })
    })
}

/// The addresses among a call's arguments.
pub fn urls(arguments: &str) -> Vec<String> {
    let Some(document) = arguments.contains("://").then(|| Tree::parse(arguments).ok()).flatten() else {
        return Vec::new();
    };
    let is_url = |text: &Cow<'_, str>| text.contains("://") && !text.contains(char::is_whitespace);
    document.root().descendants().filter_map(|value| value.as_str()).filter(is_url).map(Cow::into_owned).collect()
}

/// The lower-case words of a tool's own name, without the prefix of its MCP server.
fn name_words(tool: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for character in tool.rsplit("__").next().unwrap_or(tool).chars() {
        if !character.is_alphanumeric() || after_lower && character.is_uppercase() {
            words.push(String::new());
        }
        after_lower = character.is_lowercase();
        if let Some(word) = words.last_mut().filter(|_| character.is_alphanumeric()) {
            word.push(character.to_ascii_lowercase());
        }
    }
    words
}
