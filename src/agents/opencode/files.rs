//! opencode's files and providers.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::agents::ask;
use crate::agents::command::{OwnCommand, SERVER};
use crate::agents::config::{self, variable};
use crate::server::mcp::TOOL;
use crate::server::proxy::Provider;

pub const NO_MODELS: &str = "compact-at has no effect, since `opencode models --verbose` lists no model";

/// A provider that opencode knows with no settings.
pub struct BuiltIn {
    pub id: &'static str,
    pub format: Provider,
    /// The variable that may hold its base URL, and those that may hold its API key.
    pub url_variable: Option<&'static str>,
    keys: &'static [&'static str],
}

pub const BUILT_IN: [BuiltIn; 3] = [
    BuiltIn {
        id: "anthropic",
        format: Provider::Anthropic,
        url_variable: Some("ANTHROPIC_BASE_URL"),
        keys: &["ANTHROPIC_API_KEY"],
    },
    BuiltIn {
        id: "openai",
        format: Provider::OpenAi,
        url_variable: Some("OPENAI_BASE_URL"),
        keys: &["OPENAI_API_KEY"],
    },
    BuiltIn {
        id: "google",
        format: Provider::Gemini,
        url_variable: None,
        keys: &["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"],
    },
];

/// opencode's base URLs hold the API's version. This is what to add to the proxy's URL for a provider's own host.
pub fn version_path(format: Provider) -> &'static str {
    match format {
        Provider::Anthropic => "/v1",
        Provider::OpenAi => "",
        Provider::Gemini => "/v1beta",
        Provider::Ollama => "/api",
    }
}

impl BuiltIn {
    /// Whether the user has an API key for it, and nothing names another host. An organisation's remote settings may,
    /// and they cannot be seen from here.
    pub fn uses_own_host(&self, settings: &Value) -> anyhow::Result<bool> {
        let logins = config::json(&config::folder("XDG_DATA_HOME", ".local/share")?.join("opencode/auth.json"));
        let has_remote = config::members(&logins).any(|(_, login)| login["type"] == "wellknown");
        let provider = &settings["provider"][self.id];
        let has_key = provider["options"]["apiKey"].is_string()
            || logins[self.id]["type"] == "api"
            || self.keys.iter().any(|name| variable(name).is_some());
        Ok(has_key && !has_remote && provider["options"]["baseURL"].is_null() && provider["api"].is_null())
    }
}

pub fn folder() -> anyhow::Result<PathBuf> {
    Ok(config::folder("XDG_CONFIG_HOME", ".config")?.join("opencode"))
}

/// The user's own files, weakest first.
pub fn global_files() -> anyhow::Result<[PathBuf; 3]> {
    let folder = folder()?;
    Ok(["config.json", "opencode.json", "opencode.jsonc"].map(|name| folder.join(name)))
}

pub fn tool_name() -> String {
    format!("{SERVER}_{TOOL}")
}

pub fn mcp_entry(server: &OwnCommand) -> Value {
    json!({ "type": "local", "command": server.words(), "enabled": true })
}

/// The id, format and base URL of each provider in the settings that a proxy can stand in for. A URL that opencode has
/// yet to fill in is left to it, and so is one that a request's signature covers.
pub fn providers_with_urls(settings: &Value) -> impl Iterator<Item = (&str, Provider, String)> {
    config::members(&settings["provider"]).filter_map(|(id, provider)| {
        let url = with_variables(provider["options"]["baseURL"].as_str()?);
        let can_proxy = url.starts_with("http") && !url.contains('{') && !id.contains("bedrock");
        can_proxy.then(|| (id.as_str(), format_of(id, provider), url))
    })
}

/// The provider, id and `limit` of each model that opencode offers in a project.
pub fn models(program: &OsStr, project: &Path) -> Vec<(String, String, Value)> {
    let mut listing = String::new();
    ask::answer(ask::command(program).args(["models", "--verbose"]).current_dir(project), "", |line| {
        // Each model's JSON follows a line with its name.
        listing.extend(line.starts_with(['{', ' ', '}']).then_some(line));
        None::<()>
    });
    let read = |model: Value| {
        Some((model["providerID"].as_str()?.into(), model["id"].as_str()?.into(), model["limit"].clone()))
    };
    serde_json::Deserializer::from_str(&listing).into_iter().map_while(Result::ok).filter_map(read).collect()
}

/// opencode has no threshold of its own: it compacts when a model's input limit is full, less a reserve for the reply.
/// This is the `limit` that makes that `tokens`, or `None` for a model that compacts sooner as it is.
pub fn limit_to_compact_at(tokens: u64, limit: &Value, settings: &Value) -> Option<Value> {
    let known = |name: &str| limit[name].as_u64().filter(|size| *size > 0);
    let reply = known("output").map_or(32_000, |output| output.min(32_000));
    let reserve = settings["compaction"]["reserved"].as_u64().unwrap_or(reply.min(20_000));
    let usual = known("input").map(|input| input.saturating_sub(reserve));
    let usual = usual.or(known("context").map(|context| context.saturating_sub(reply)));
    let input = tokens + reserve;
    // With no context limit, it would never compact.
    let lowered = json!({ "context": known("context").unwrap_or(input), "input": input, "output": limit["output"] });
    usual.is_none_or(|usual| usual > tokens).then_some(lowered)
}

/// Fills in each `{env:NAME}`.
fn with_variables(text: &str) -> String {
    let mut pieces = text.split("{env:");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |filled, piece| {
        let (name, rest) = piece.split_once('}').unwrap_or(("", piece));
        filled + &variable(name).unwrap_or_default() + rest
    })
}

fn format_of(id: &str, provider: &Value) -> Provider {
    match provider["npm"].as_str().unwrap_or(id) {
        name if name.contains("anthropic") => Provider::Anthropic,
        name if name.contains("google") => Provider::Gemini,
        _ => Provider::OpenAi,
    }
}
