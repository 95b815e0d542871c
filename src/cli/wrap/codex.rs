//! Codex. It takes a base URL only from its files or its arguments, so the key goes in a header that a variable fills.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::launch::Launch;
use crate::cli::clients::SERVER;
use crate::cli::clients::codex::{self, BACKEND_PATH, CHATGPT, ModelProvider, Route};
use crate::cli::clients::config::{self, variable};
use crate::server::KEY_HEADER;
use crate::server::proxy::Provider;

const KEY_VARIABLE: &str = "WRING_LAUNCH_KEY";
/// The built-in provider cannot be given a header, but it sends this variable as `OpenAI-Project`. Another provider
/// in its place would hide the user's conversations from `codex resume`.
const PROJECT: &str = "OPENAI_PROJECT";

pub fn prepare(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    let home = codex::folder()?;
    let given = launch.given(&["-c", "--config"]);
    let overrides = given.iter().map(|given| read_override(&given.value));
    let settings = config::layered(files(launch, &home).into_iter().chain(overrides));
    let provider = ModelProvider::of(&settings);
    let route = match launch.has_flag(&["--oss"]) {
        true => Route::Fixed("the provider of `--oss` cannot be proxied"),
        false => provider.route(launch.program)?,
    };
    let mut changes = Vec::new();
    if let Route::Fixed(reason) = route {
        launch.skip_proxy("Codex runs untouched", reason);
    } else {
        let name = provider.url_setting().join(".");
        let own = provider.base_url().map(String::from);
        let own = own.or_else(|| from_environment(&settings, &home).filter(|_| provider.is_built_in()));
        changes.push((format!("mcp_servers.{SERVER}"), codex::mcp_entry(&launch.mcp_server()?)));
        changes.push((name.clone(), proxy_url(launch, &route, &name, own)?.into()));
        changes.push(pass_key(launch, &provider));
    }
    changes.extend(launch.compact_at.map(|tokens| ("model_auto_compact_token_limit".into(), tokens.into())));
    // The last override wins.
    let at = given.last().map_or(0, |given| given.range.end);
    let overrides = changes.iter().map(|(name, value)| Ok(format!("{name}={}", config::toml_value(value)?)));
    let overrides = overrides.collect::<anyhow::Result<Vec<_>>>()?;
    launch.insert(at, overrides.into_iter().flat_map(|change| ["-c".into(), change]));
    Ok(())
}

/// The base URL to give Codex. In place of ChatGPT's, it also ends in `/backend-api/codex`, which keeps that backend's
/// features on.
fn proxy_url(launch: &mut Launch<'_>, route: &Route, name: &str, own: Option<String>) -> anyhow::Result<String> {
    // `codex exec` prefers this key to the login, and a key is for the API's host.
    let is_chatgpt = *route == Route::ChatGpt && variable("CODEX_API_KEY").is_none();
    let own = own.or_else(|| is_chatgpt.then(|| format!("{CHATGPT}{BACKEND_PATH}")));
    match own.as_deref().and_then(|url| url.trim_end_matches('/').strip_suffix(BACKEND_PATH)) {
        Some(host) if !launch.has_upstream(Provider::OpenAi) => {
            Ok(launch.route_without_key(Provider::OpenAi, name, Some(host))? + BACKEND_PATH)
        }
        _ => launch.route_without_key(Provider::OpenAi, name, own.as_deref()),
    }
}

/// Puts the launch's key in a variable that Codex sends as a header, and gives the setting that this needs.
fn pass_key(launch: &mut Launch<'_>, provider: &ModelProvider<'_>) -> (String, Value) {
    if provider.is_built_in() {
        let project = variable(PROJECT).unwrap_or_default();
        launch.set(PROJECT, format!("{project} {}", launch.key).trim_start());
        (format!("shell_environment_policy.set.{PROJECT}"), project.into())
    } else {
        launch.set(KEY_VARIABLE, launch.key.clone());
        (format!("model_providers.{}.env_http_headers.{KEY_HEADER}", provider.id), KEY_VARIABLE.into())
    }
}

/// Weakest first. A project's own file may not choose the provider.
fn files(launch: &Launch<'_>, home: &Path) -> Vec<Value> {
    let mut paths = vec![PathBuf::from(codex::MACHINE_FILE)];
    paths.extend((!launch.has_flag(&["--ignore-user-config"])).then(|| home.join("config.toml")));
    paths.extend(launch.given(&["-p", "--profile"]).pop().map(|name| home.join(name.value + ".config.toml")));
    paths.iter().map(|path| config::toml(path)).collect()
}

/// `a.b=value`, where a value that is not TOML is a string.
fn read_override(text: &str) -> Value {
    let (path, value) = text.split_once('=').unwrap_or_default();
    let parsed = toml_edit::de::from_str::<Value>(&format!("value={value}")).map(|mut table| table["value"].take());
    let value = parsed.unwrap_or_else(|_| value.trim().trim_matches(['"', '\'']).into());
    path.trim().rsplit('.').fold(value, |value, key| json!({ key: value }))
}

/// `OPENAI_BASE_URL` belongs with an API key from the same environment. A stored login must never be sent there.
fn from_environment(settings: &Value, home: &Path) -> Option<String> {
    let has_login = home.join("auth.json").exists() || settings.get("cli_auth_credentials_store").is_some();
    variable("OPENAI_BASE_URL").filter(|_| codex::has_key_variable() && !has_login)
}
