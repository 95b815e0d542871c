//! One launch of Codex. It takes a base URL only from its files or its arguments, so the key goes in a header that a
//! variable fills.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde_json::{Value, json};

use super::files::{self, BACKEND_PATH, CHATGPT, COMPACTION_SETTING, ModelProvider};
use super::policy::{self, Assessment, Destination};
use crate::agents::agent::{Resumed, is_uuid};
use crate::agents::command::SERVER;
use crate::agents::config::{self, variable};
use crate::agents::launch::Launch;
use crate::server::KEY_HEADER;
use crate::server::proxy::Provider;

const KEY_VARIABLE: &str = "WRING_LAUNCH_KEY";
/// The built-in provider cannot be given a header, but it sends this variable as `OpenAI-Project`. Another provider
/// in its place would hide the user's conversations from `codex resume`.
const PROJECT: &str = "OPENAI_PROJECT";

pub fn prepare(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    let home = files::folder()?;
    let given = launch.given(&["-c", "--config"]);
    let overrides = given.iter().map(|given| read_override(&given.value));
    let own = config::layered(own_files(launch, &home).into_iter().chain(overrides));
    let Assessment { settings, destination, is_workspaces_choice } = policy::assess(launch.program, own)?;
    let provider = ModelProvider::of(&settings);
    let destination = match destination {
        _ if launch.has_flag(&["--oss"]) => Destination::Fixed("the provider of `--oss` cannot be proxied"),
        _ if is_workspaces_choice && launch.has_upstream(Provider::OpenAi) => {
            Destination::Fixed("your workspace chooses its gateway")
        }
        destination => destination,
    };
    let mut changes = Vec::new();
    if let Destination::Fixed(reason) = destination {
        launch.skip_proxy("Codex runs untouched", reason);
    } else {
        let name = provider.url_setting().join(".");
        let own = provider.base_url().map(String::from);
        let own = own.or_else(|| from_environment(&settings, &home).filter(|_| provider.is_built_in()));
        changes.push((format!("mcp_servers.{SERVER}"), files::mcp_entry(&launch.mcp_server()?)));
        changes.push((name.clone(), proxy_url(launch, &destination, &name, own)?.into()));
        changes.push(pass_key(launch, &provider));
        // Codex checks its settings before it has the workspace's, and refuses a provider with no name.
        if !provider.is_built_in() {
            let title = Some(&settings["model_providers"][provider.id]["name"]).filter(|title| title.is_string());
            changes.extend(title.map(|title| (format!("model_providers.{}.name", provider.id), title.clone())));
        }
    }
    changes.extend(launch.compact_at.map(|tokens| (COMPACTION_SETTING.into(), tokens.into())));
    // The last override wins.
    let at = given.last().map_or(0, |given| given.range.end);
    let overrides = changes.iter().map(|(name, value)| Ok(format!("{name}={}", config::toml_value(value)?)));
    let overrides = overrides.collect::<anyhow::Result<Vec<_>>>()?;
    launch.insert(at, overrides.into_iter().flat_map(|change| ["-c".into(), change]));
    Ok(())
}

pub fn resumed(launch: &Launch<'_>) -> Resumed {
    if !launch.has_flag(&["resume", "fork"]) {
        return Resumed::Nothing;
    }
    let named = launch.arguments.iter().filter_map(|it| it.to_str()).find(|it| is_uuid(it)).map(String::from);
    Resumed::of(named.or_else(|| launch.has_flag(&["--last"]).then(|| last_session(launch))?))
}

/// The first line of a session's log says where it ran, and what started it. A sub-agent's `source` is no string.
fn last_session(launch: &Launch<'_>) -> Option<String> {
    let here = std::env::current_dir().ok()?;
    let takes_any_source = launch.has_flag(&["exec", "e", "--include-non-interactive"]);
    config::logs_from_newest(&files::folder().ok()?.join("sessions"), 4).iter().find_map(|log| {
        let first = BufReader::new(File::open(log).ok()?).lines().next()?.ok()?;
        let session = &config::parse(&first)["payload"];
        let is_here = launch.has_flag(&["--all"]) || Path::new(session["cwd"].as_str()?) == here;
        let is_offered = session["source"].as_str()? != "exec" || takes_any_source;
        session["id"].as_str().filter(|_| is_here && is_offered).map(String::from)
    })
}

/// The base URL to give Codex. In place of ChatGPT's, it also ends in `/backend-api/codex`, which keeps that backend's
/// features on.
fn proxy_url(
    launch: &mut Launch<'_>,
    destination: &Destination,
    name: &str,
    own: Option<String>,
) -> anyhow::Result<String> {
    // `codex exec` prefers this key to the login, and a key is for the API's host.
    let is_chatgpt = *destination == Destination::ChatGpt && variable("CODEX_API_KEY").is_none();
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
fn own_files(launch: &Launch<'_>, home: &Path) -> Vec<Value> {
    let mut paths = Vec::new();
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
    variable("OPENAI_BASE_URL").filter(|_| files::has_key_variable() && !has_login)
}
