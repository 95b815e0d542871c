//! Codex's files, and the route that its requests take under a ChatGPT login.

use std::ffi::OsStr;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::config::{self, variable};
use super::{OwnCommand, ask, may_log_in};
use crate::server::mcp::TOOL;

pub const MACHINE_FILE: &str = "/etc/codex/config.toml";
pub const CHATGPT: &str = "https://chatgpt.com";
/// Codex uses the ChatGPT backend's own features only with a base URL that ends like this.
pub const BACKEND_PATH: &str = "/backend-api/codex";
/// With some models Codex cuts a tool's result at 12 KB. This many tokens, at its 4 bytes each, hold a whole page.
pub const PAGE_TOKENS: u64 = 12_000;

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

/// Where Codex would send its requests without us.
#[derive(PartialEq)]
pub enum Route {
    /// To the base URL in its settings, or to OpenAI's API.
    BaseUrl,
    /// To ChatGPT's global backend.
    ChatGpt,
    /// Somewhere that a proxy cannot follow, for this reason.
    Fixed(&'static str),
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

    pub fn route(&self, program: &OsStr) -> anyhow::Result<Route> {
        if !self.is_built_in() && (!self.table().is_object() || self.table().get("aws").is_some()) {
            return Ok(Route::Fixed("this provider cannot be proxied without a table of its own in `model_providers`"));
        }
        // Codex routes by workspace only on a base URL of ChatGPT's own, which a proxy's is not.
        let is_chatgpts = |url: &str| url.starts_with("https:") && url.trim_end_matches('/').ends_with(BACKEND_PATH);
        let uses_login = self.is_built_in() || self.table()["requires_openai_auth"] == true;
        if !uses_login || !self.base_url().is_none_or(is_chatgpts) {
            return Ok(Route::BaseUrl);
        }
        self.workspace_route(program)
    }

    /// Where the account's workspace is served, whatever the base URL.
    pub fn workspace_route(&self, program: &OsStr) -> anyhow::Result<Route> {
        let login = config::json(&folder()?.join("auth.json"));
        let is_api_key = login["OPENAI_API_KEY"].is_string() && login["tokens"].is_null();
        let is_elsewhere = self.settings["cli_auth_credentials_store"].as_str().is_some_and(|store| store != "file");
        if (login.is_object() && !is_api_key) || is_elsewhere || variable("CODEX_ACCESS_TOKEN").is_some() {
            return Ok(self.ask_codex(program));
        }
        Ok(match is_api_key || has_key_variable() || !may_log_in() {
            true => Route::BaseUrl,
            false => Route::Fixed("you have yet to log in, and your workspace may be tied to a region"),
        })
    }

    /// Codex's app server looks the workspace up as Codex itself does before a request.
    fn ask_codex(&self, program: &OsStr) -> Route {
        let mut command = ask::command(program);
        command.args(["app-server", "-c", "model_provider=openai"]);
        for name in ["chatgpt_base_url", "cli_auth_credentials_store"] {
            if let Some(value) = self.settings.get(name) {
                command.args(["-c", &format!("{name}={value}")]);
            }
        }
        let hello = json!({ "clientInfo": ask::client_info(), "capabilities": { "experimentalApi": true } });
        let messages = [
            json!({ "id": 1, "method": "initialize", "params": hello }),
            json!({ "method": "initialized" }),
            json!({ "id": 2, "method": "account/read", "params": {} }),
        ];
        let result = ask::call(&mut command, &messages).unwrap_or_default();
        let routing = &result["workspaceRouting"];
        let is_global = routing["backendOrigin"] == CHATGPT && routing["accountRoutingOverride"] == "NO_CONSTRAINT";
        match result.get("account") {
            None => Route::Fixed("Codex could not look up your workspace, which may be tied to a region"),
            Some(_) if is_global => Route::ChatGpt,
            Some(_) if routing.is_null() => Route::BaseUrl,
            Some(_) => Route::Fixed("your ChatGPT workspace has a route of its own, which Codex drops behind a proxy"),
        }
    }
}

pub fn has_key_variable() -> bool {
    ["CODEX_API_KEY", "OPENAI_API_KEY"].into_iter().any(|name| variable(name).is_some())
}
