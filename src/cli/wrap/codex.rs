//! Codex. It takes a base URL only from its files or its arguments, so the key goes in a header that a variable fills.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::config::{self, variable};
use super::launch::{Launch, SERVER};
use crate::json::quote;
use crate::server::KEY_HEADER;
use crate::server::mcp::TOOL;
use crate::server::proxy::Provider;

const KEY_VARIABLE: &str = "WRING_LAUNCH_KEY";
/// The built-in provider cannot be given a header, but it sends this variable as `OpenAI-Project`. Another provider
/// in its place would hide the user's conversations from `codex resume`.
const PROJECT: &str = "OPENAI_PROJECT";

pub fn prepare(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    let home = config::folder("CODEX_HOME", ".codex")?;
    let given = launch.given(&["-c", "--config"]);
    let overrides = given.iter().map(|given| read_override(&given.value));
    let settings = config::layered(files(launch, &home).into_iter().chain(overrides));
    let id = settings["model_provider"].as_str().unwrap_or("openai");
    let provider = &settings["model_providers"][id];

    let (command, arguments) = launch.mcp_server()?;
    // Listed with the other tools, it needs no search, and each request shows whether its model has it. Codex
    // waits for a required server, so the first request has the same tools as the rest.
    let mut changes = vec![format!(
        "mcp_servers.{SERVER}={{command={},args={},required=true,omit_tools_from=[\"deferred\",\"code_mode\"],\
         tools.{TOOL}.approval_mode=\"approve\"}}",
        quote(&command),
        json!(arguments)
    )];
    if launch.has_flag(&["--oss"]) || (id != "openai" && (!provider.is_object() || provider.get("aws").is_some())) {
        super::say("this provider of Codex's cannot be proxied: give it a table of its own in `model_providers`");
    } else if id == "openai" {
        let own = settings["openai_base_url"].as_str().map(String::from).or_else(|| from_environment(&settings, &home));
        let url = launch.route_without_key(Provider::OpenAi, "openai_base_url", own.as_deref())?;
        let project = variable(PROJECT).unwrap_or_default();
        launch.set(PROJECT, format!("{project} {}", launch.key).trim_start());
        changes.push(format!("openai_base_url={}", quote(&url)));
        changes.push(format!("shell_environment_policy.set.{PROJECT}={}", quote(&project)));
    } else {
        let name = format!("model_providers.{id}.base_url");
        let url = launch.route_without_key(Provider::OpenAi, &name, provider["base_url"].as_str())?;
        launch.set(KEY_VARIABLE, launch.key.clone());
        changes.push(format!("{name}={}", quote(&url)));
        changes.push(format!("model_providers.{id}.env_http_headers.{KEY_HEADER}={}", quote(KEY_VARIABLE)));
    }
    // The last override wins.
    let at = given.last().map_or(0, |given| given.place.end);
    launch.insert(at, changes.into_iter().flat_map(|change| ["-c".into(), change]));
    Ok(())
}

/// Weakest first. A project's own file may not choose the provider.
fn files(launch: &Launch<'_>, home: &Path) -> Vec<Value> {
    let mut paths = vec![PathBuf::from("/etc/codex/config.toml")];
    paths.extend((!launch.has_flag(&["--ignore-user-config"])).then(|| home.join("config.toml")));
    paths.extend(launch.given(&["-p", "--profile"]).pop().map(|name| home.join(name.value + ".config.toml")));
    paths.iter().map(|path| toml::from_str(&config::text(path)).unwrap_or_default()).collect()
}

/// `a.b=value`, where a value that is not TOML is a string.
fn read_override(text: &str) -> Value {
    let (path, value) = text.split_once('=').unwrap_or_default();
    let parsed = toml::from_str::<Value>(&format!("value={value}")).map(|mut table| table["value"].take());
    let value = parsed.unwrap_or_else(|_| value.trim().trim_matches(['"', '\'']).into());
    path.trim().rsplit('.').fold(value, |value, key| json!({ key: value }))
}

/// The SDKs' variable goes with a key from the same environment. It is never sent a stored login.
fn from_environment(settings: &Value, home: &Path) -> Option<String> {
    let has_login = home.join("auth.json").exists() || settings.get("cli_auth_credentials_store").is_some();
    let has_key = ["CODEX_API_KEY", "OPENAI_API_KEY"].into_iter().any(|name| variable(name).is_some());
    variable("OPENAI_BASE_URL").filter(|_| has_key && !has_login)
}
