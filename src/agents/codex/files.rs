//! Codex's files, and the provider that they choose.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::agents::command::OwnCommand;
use crate::agents::config::{self, variable};
use crate::server::mcp::TOOL;

pub const MACHINE_FILE: &str = "/etc/codex/config.toml";
pub const CHATGPT: &str = "https://chatgpt.com";
/// Codex uses the ChatGPT backend's own features only with a base URL that ends like this.
pub const BACKEND_PATH: &str = "/backend-api/codex";
/// With some models Codex cuts a tool's result at 12 KB. This many tokens, at its 4 bytes each, hold a whole page.
pub const PAGE_TOKENS: u64 = 12_000;
/// The size of context, in tokens, at which it compacts.
pub const COMPACTION_SETTING: &str = "model_auto_compact_token_limit";

pub fn folder() -> anyhow::Result<PathBuf> {
    config::folder("CODEX_HOME", ".codex")
}

pub fn settings_file() -> anyhow::Result<PathBuf> {
    Ok(folder()?.join("config.toml"))
}

/// Listed with the other tools, ours needs no search, and each request shows whether its model has it. Codex waits for
/// a required server, so the first request has the same tools as the rest.
pub fn mcp_entry(server: &OwnCommand) -> Value {
    json!({
        "command": server.program,
        "args": server.arguments,
        "required": true,
        "omit_tools_from": ["deferred", "code_mode"],
        "tools": { TOOL: { "approval_mode": "approve", "output_token_limit": PAGE_TOKENS } },
    })
}

/// The model provider that Codex's settings choose.
pub struct ModelProvider<'a> {
    settings: &'a Value,
    pub id: &'a str,
}

impl<'a> ModelProvider<'a> {
    pub fn of(settings: &'a Value) -> Self {
        Self { settings, id: settings["model_provider"].as_str().unwrap_or("openai") }
    }

    pub fn is_built_in(&self) -> bool {
        self.id == "openai"
    }

    /// The keys that lead to its base URL in the settings.
    pub fn url_setting(&self) -> Vec<&'a str> {
        if self.is_built_in() { vec!["openai_base_url"] } else { vec!["model_providers", self.id, "base_url"] }
    }

    pub fn base_url(&self) -> Option<&'a str> {
        config::at(self.settings, &self.url_setting()).as_str()
    }

    fn table(&self) -> &'a Value {
        &self.settings["model_providers"][self.id]
    }

    /// Its other built-in providers have no base URL to set, and an AWS signature covers the host.
    pub fn can_be_proxied(&self) -> bool {
        self.is_built_in() || (self.table().is_object() && self.table().get("aws").is_none())
    }

    pub fn uses_login(&self) -> bool {
        self.is_built_in() || self.table()["requires_openai_auth"] == true
    }
}

/// Whether its requests go out under a ChatGPT login.
pub fn uses_subscription() -> bool {
    folder().is_ok_and(|folder| {
        config::json(&folder.join("auth.json"))["tokens"].is_object()
            && ModelProvider::of(&config::toml(&folder.join("config.toml"))).uses_login()
            && variable("CODEX_API_KEY").is_none()
    })
}

pub fn has_key_variable() -> bool {
    ["CODEX_API_KEY", "OPENAI_API_KEY"].into_iter().any(|name| variable(name).is_some())
}
