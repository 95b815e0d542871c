//! opencode, which lays the JSON in one variable over all its files.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::config::{self, variable};
use super::launch::{Launch, SERVER};
use crate::server::mcp::TOOL;
use crate::server::proxy::Provider;

const CONTENT: &str = "OPENCODE_CONFIG_CONTENT";
const GOOGLE_KEYS: [&str; 3] = ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"];

pub fn prepare(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    let own = config::parse(&variable(CONTENT).unwrap_or_default());
    let settings = config::layered(files(launch)?.iter().map(|path| config::json(path)).chain([own.clone()]));
    let (command, arguments) = launch.mcp_server()?;
    let mut changes = json!({
        "mcp": { SERVER: { "type": "local", "command": ([vec![command], arguments].concat()), "enabled": true } },
        "permission": { format!("{SERVER}_{TOOL}"): "allow" },
    });

    // To name a provider in the settings is to offer its models, so those that need not be named get variables.
    for (provider, name) in [(Provider::Anthropic, "ANTHROPIC_BASE_URL"), (Provider::OpenAi, "OPENAI_BASE_URL")] {
        let url = launch.route(provider, name, variable(name).as_deref())?;
        // opencode's Anthropic URL holds the API's version.
        let lacks_version = provider == Provider::Anthropic && variable(name).is_none();
        launch.set(name, if lacks_version { url + "/v1" } else { url });
    }
    for (id, provider) in settings["provider"].as_object().into_iter().flatten() {
        // A URL that opencode has yet to fill in is left to it, and so is one that a request's signature covers.
        let url = provider["options"]["baseURL"].as_str().map(with_variables).filter(|url| url.starts_with("http"));
        if let Some(url) = url.filter(|url| !url.contains('{') && !id.contains("bedrock")) {
            let url = launch.route(format_of(id, provider), &format!("provider.{id}.options.baseURL"), Some(&url))?;
            changes["provider"][id]["options"]["baseURL"] = url.into();
        }
    }
    if uses_googles_own_host(&settings)? {
        let url = launch.route(Provider::Gemini, "provider.google", None)?;
        changes["provider"]["google"]["options"]["baseURL"] = (url + "/v1beta").into();
    }
    launch.set(CONTENT, config::layered([with_permission_table(own), changes]).to_string());
    Ok(())
}

/// Weakest first.
fn files(launch: &Launch<'_>) -> anyhow::Result<Vec<PathBuf>> {
    let in_folder = |folder: PathBuf| ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name));
    let global = config::folder("XDG_CONFIG_HOME", ".config")?.join("opencode");
    let named = launch.given(&["--dir"]).pop().map(|given| PathBuf::from(given.value));
    let named = named.or_else(|| launch.arguments.first().map(PathBuf::from).filter(|it| it.is_dir() && it != "run"));
    let project = std::fs::canonicalize(named.unwrap_or(".".into())).unwrap_or_default();
    let reads_project = variable("OPENCODE_DISABLE_PROJECT_CONFIG").is_none_or(|it| it != "1" && it != "true");
    let folders: Vec<_> = config::up_to_repository(&project).filter(|_| reads_project).collect();

    let mut files = vec![global.join("config.json")];
    files.extend(in_folder(global));
    files.extend(variable("OPENCODE_CONFIG").map(PathBuf::from));
    files.extend(folders.iter().rev().flat_map(|folder| in_folder(folder.into())));
    files.extend(folders.iter().flat_map(|folder| in_folder(folder.join(".opencode"))));
    files.extend(in_folder(config::folder("HOME", "")?.join(".opencode")));
    files.extend(variable("OPENCODE_CONFIG_DIR").into_iter().flat_map(|folder| in_folder(folder.into())));
    Ok(files)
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

/// An organisation's remote settings may name another host, and they cannot be seen from here.
fn uses_googles_own_host(settings: &Value) -> anyhow::Result<bool> {
    let logins = config::json(&config::folder("XDG_DATA_HOME", ".local/share")?.join("opencode/auth.json"));
    let has_remote = logins.as_object().into_iter().flatten().any(|(_, login)| login["type"] == "wellknown");
    let google = &settings["provider"]["google"];
    let has_key = google["options"]["apiKey"].is_string()
        || logins["google"]["type"] == "api"
        || GOOGLE_KEYS.into_iter().any(|name| variable(name).is_some());
    Ok(has_key && !has_remote && google["options"]["baseURL"].is_null() && google["api"].is_null())
}

/// One word stands for a table, which can take another entry.
fn with_permission_table(mut settings: Value) -> Value {
    if let Some(permission) = settings.get_mut("permission").filter(|it| it.is_string()) {
        *permission = json!({ "*": permission.take() });
    }
    settings
}
