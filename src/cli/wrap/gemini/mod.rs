//! Gemini CLI. It takes an MCP server only from its settings, so it is given a view of the user's home that has one.

mod view;

use std::path::{Path, PathBuf};

use serde_json::Value;

use self::view::View;
use super::config::{self, variable};
use super::launch::Launch;
use crate::server::proxy::Provider;

const BASE_URL: &str = "GOOGLE_GEMINI_BASE_URL";
const VERTEX: &str = "GOOGLE_VERTEX_BASE_URL";
/// Where a Google login's requests go.
const CODE_ASSIST: &str = "CODE_ASSIST_ENDPOINT";

pub fn prepare(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    let home = std::path::absolute(config::folder("GEMINI_CLI_HOME", "")?)?;
    let here = std::env::current_dir()?;
    let settings = config::json(&home.join(".gemini/settings.json"));
    let is_trusted = launch.has_flag(&["--skip-trust"]) || is_trusted(&settings, &home, &here);
    let ignores_local = launch.has_flag(&["--ignore-env"]) || settings["advanced"]["ignoreLocalEnv"] == true;
    let file = env_file(&home, &here, ignores_local);
    let in_file = file.as_deref().map(read_env).unwrap_or_default();
    let from_file = |name: &str| in_file.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.clone());
    let lookup = |name: &str| variable(name).or_else(|| from_file(name)).filter(|value| !value.is_empty());

    for name in [BASE_URL, CODE_ASSIST, VERTEX] {
        if !is_trusted && variable(name).is_none() && from_file(name).is_some() {
            // The URL must not get the user's credential before the user agrees, and must not be hidden after.
            super::say(format_args!(
                "{name} from .env is not compressed until you have trusted this folder in Gemini CLI"
            ));
        } else if name != VERTEX || lookup(name).is_some() {
            launch.redirect(Provider::Gemini, name, lookup(name))?;
        }
    }
    if is_trusted {
        launch.bypass_http_proxy(lookup);
        launch.network = in_file.iter().filter(|(name, _)| variable(name).is_none()).cloned().collect();
    }
    // With no choice in the settings, a base URL would be taken for a kind of login that does not work.
    let is_chosen = settings["security"]["auth"]["selectedType"].is_string()
        || ["GOOGLE_GENAI_USE_GCA", "GOOGLE_GENAI_USE_VERTEXAI"]
            .into_iter()
            .any(|it| lookup(it).is_some_and(|it| it == "true"));
    let has_key = !is_chosen && lookup("GEMINI_API_KEY").is_some();

    let (command, arguments) = launch.mcp_server()?;
    for (name, value) in view::SERVER_VARIABLES.into_iter().zip([command].into_iter().chain(arguments)) {
        launch.set(name, value);
    }
    let view = View::of(home, &launch.settings.state_dir()?, has_key)?;
    view.refresh()?;
    launch.set("GEMINI_CLI_HOME", view.path.to_string_lossy());
    launch.afterwards = Some(Box::new(move || view.refresh()));
    Ok(())
}

/// The most specific rule decides.
fn is_trusted(settings: &Value, home: &Path, here: &Path) -> bool {
    if let Some(said) = variable("GEMINI_CLI_TRUST_WORKSPACE") {
        return said == "true";
    }
    let file =
        variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map_or(home.join(".gemini/trustedFolders.json"), PathBuf::from);
    let rules = config::json(&file);
    let applies = |(path, rule): &(&String, &Value)| {
        let path = Path::new(path);
        here.starts_with(path.parent().filter(|_| *rule == "TRUST_PARENT").unwrap_or(path))
    };
    let rule = rules.as_object().into_iter().flatten().filter(applies).max_by_key(|(path, _)| path.len());
    settings["security"]["folderTrust"]["enabled"] == false || rule.is_some_and(|(_, rule)| rule != "DO_NOT_TRUST")
}

/// The one file that Gemini CLI reads in a trusted folder.
fn env_file(home: &Path, here: &Path, ignores_local: bool) -> Option<PathBuf> {
    let in_folder = |folder: &Path| {
        [Some(folder.join(".gemini/.env")), (!ignores_local || folder == home).then(|| folder.join(".env"))]
    };
    here.ancestors().chain([home]).flat_map(in_folder).flatten().find(|file| file.exists())
}

fn read_env(file: &Path) -> Vec<(String, String)> {
    let assignment = |line: &str| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        Some((name.trim().to_owned(), shlex::Shlex::new(value).next().unwrap_or_default()))
    };
    config::text(file).lines().filter_map(assignment).collect()
}
