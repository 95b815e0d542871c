//! What a client's own settings say of us, whoever wrote them.

use serde_json::Value;

use super::command::{on_path, words_of};
use super::config;
use super::keyed_url::KeyedUrl;
use super::launch::WRAPPED;

#[derive(Default)]
pub struct Wiring {
    pub base_urls: Vec<String>,
    /// Its entry for our MCP server.
    pub server: Option<Value>,
    /// What is wrong with its settings, if it uses a sidecar.
    pub fault: Option<String>,
    /// The words of the command that runs our hook.
    pub hook: Option<Vec<String>>,
    /// Why the hook does not run, if it has one.
    pub hook_fault: Option<&'static str>,
}

/// Our server among a client's, with the name that the user gave it.
pub fn find_server(servers: &Value) -> (&str, Option<Value>) {
    let is_ours = |server: &Value| {
        let words = words_of(server);
        url_of(server).is_some() || (words.iter().any(|word| word.ends_with("wring")) && words.contains(&"mcp"))
    };
    let found = config::members(servers).find(|(_, server)| server["enabled"] != false && is_ours(server));
    (found.map_or("", |(name, _)| name), found.map(|(_, server)| server.clone()))
}

pub fn url_of(server: &Value) -> Option<KeyedUrl> {
    ["url", "httpUrl"].into_iter().find_map(|key| KeyedUrl::in_value(&server[key]))
}

/// A variable of the shell's counts only for a client that is there, and not inside a launch, which sets its own.
pub fn from_shell(client: &str, name: &str) -> Option<String> {
    config::variable(name).filter(|_| on_path(client).is_some() && config::variable(WRAPPED).is_none())
}
