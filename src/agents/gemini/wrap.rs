//! One launch of Gemini CLI. It takes an MCP server only from its settings, so it is given a view of the user's home
//! that has one.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::{self, BASE_URL, CODE_ASSIST, VERTEX};
use super::view::{self, View};
use crate::agents::agent::Resumed;
use crate::agents::config::{self, variable};
use crate::agents::launch::Launch;
use crate::server::proxy::Provider;

pub fn prepare(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    let home = files::home()?;
    let here = std::env::current_dir()?;
    let settings = config::json(&files::settings_file()?);
    let is_trusted = launch.has_flag(&["--skip-trust"]) || is_trusted(&settings, &home, &here);
    let ignores_local = launch.has_flag(&["--ignore-env"]) || settings["advanced"]["ignoreLocalEnv"] == true;
    let file = files::env_file(&home, &here, ignores_local);
    let in_file = file.map(|file| config::dotenv(&config::text(&file))).unwrap_or_default();
    let from_file = |name: &str| in_file[name].as_str().map(String::from);
    let lookup = |name: &str| variable(name).or_else(|| from_file(name)).filter(|value| !value.is_empty());

    for name in [BASE_URL, CODE_ASSIST, VERTEX] {
        if !is_trusted && variable(name).is_none() && from_file(name).is_some() {
            // As the upstream, this URL would get the user's credential before the folder is trusted. And a variable of
            // ours would override it once the folder is trusted. So it is left to Gemini CLI.
            launch.note(format!("{name} from .env is not compressed until you have trusted this folder in Gemini CLI"));
        } else if name != VERTEX || lookup(name).is_some() {
            launch.redirect(Provider::Gemini, name, lookup(name))?;
        }
    }
    if is_trusted {
        launch.bypass_http_proxy(lookup);
        launch.network = config::strings(&in_file).into_iter().filter(|(name, _)| variable(name).is_none()).collect();
    }
    let has_key = files::needs_login_setting(&settings, lookup);

    let server = launch.mcp_server()?;
    for (name, value) in view::SERVER_VARIABLES.into_iter().zip(server.words()) {
        launch.set(name, value);
    }
    let in_project = config::json(&here.join(".gemini/settings.json"));
    if launch.compact_at.is_some() && here != home && !config::at(&in_project, &files::COMPACTION_SETTING).is_null() {
        launch.note("this project's `model.compressionThreshold` overrides --compact-at");
    }
    let view = View::of(home, &launch.settings.state_dir()?, has_key, launch.compact_at)?;
    launch.notes.extend(view.refresh()?);
    launch.set("GEMINI_CLI_HOME", view.path.to_string_lossy());
    launch.afterwards = Some(Box::new(move || view.refresh()));
    Ok(())
}

/// Gemini CLI sends no session id.
pub fn resumed(launch: &Launch<'_>) -> Resumed {
    if launch.has_option(&["--resume", "-r"]) { Resumed::Unknown } else { Resumed::Nothing }
}

/// Whether Gemini CLI trusts this folder. The rule with the longest path decides.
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
    let rule = config::members(&rules).filter(applies).max_by_key(|(path, _)| path.len());
    settings["security"]["folderTrust"]["enabled"] == false || rule.is_some_and(|(_, rule)| rule != "DO_NOT_TRUST")
}
