//! One launch of opencode. The JSON in `OPENCODE_CONFIG_CONTENT` overrides its settings files, so ours go there.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::files;
use crate::agents::agent::Resumed;
use crate::agents::command::SERVER;
use crate::agents::config::{self, variable};
use crate::agents::launch::Launch;

const CONTENT: &str = "OPENCODE_CONFIG_CONTENT";

pub fn prepare(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    let own = config::parse(&variable(CONTENT).unwrap_or_default());
    let project = project(launch);
    let settings =
        config::layered(settings_files(&project)?.iter().map(|path| config::json(path)).chain([own.clone()]));
    let mut changes = json!({
        "mcp": { SERVER: files::mcp_entry(&launch.mcp_server()?) },
        "permission": { files::tool_name(): "allow" },
    });

    for provider in &files::BUILT_IN {
        // opencode lists the models of every provider that its settings name, so a variable is used where there is one.
        let own = provider.url_variable.and_then(variable);
        if provider.url_variable.is_some() || provider.uses_own_host(&settings)? {
            let url = launch.route(provider.format, provider.url_variable.unwrap_or(provider.id), own.as_deref())?;
            let url = url + if own.is_none() { files::version_path(provider.format) } else { "" };
            match provider.url_variable {
                Some(name) => launch.set(name, url),
                None => changes["provider"][provider.id]["options"]["baseURL"] = url.into(),
            }
        }
    }
    for (id, format, url) in files::providers_with_urls(&settings) {
        let url = launch.route(format, &format!("provider.{id}.options.baseURL"), Some(&url))?;
        changes["provider"][id]["options"]["baseURL"] = url.into();
    }
    if let Some(tokens) = launch.compact_at {
        let models = files::models(launch.program, &project);
        launch.notes.extend(models.is_empty().then(|| files::NO_MODELS.into()));
        for (provider, id, own) in models {
            if let Some(limit) = files::limit_to_compact_at(tokens, &own, &settings) {
                changes["provider"][provider]["models"][id]["limit"] = limit;
            }
        }
    }
    launch.set(CONTENT, config::layered([with_permission_table(own), changes]).to_string());
    Ok(())
}

pub fn resumed(launch: &Launch<'_>) -> Resumed {
    match launch.given(&["--session", "-s"]).pop() {
        Some(given) => Resumed::Conversation(given.value),
        None if launch.has_flag(&["--continue", "-c"]) => Resumed::Unknown,
        None => Resumed::Nothing,
    }
}

fn project(launch: &Launch<'_>) -> PathBuf {
    let named = launch.given(&["--dir"]).pop().map(|given| PathBuf::from(given.value));
    let named = named.or_else(|| launch.arguments.first().map(PathBuf::from).filter(|it| it.is_dir() && it != "run"));
    std::fs::canonicalize(named.unwrap_or(".".into())).unwrap_or_default()
}

/// Weakest first.
fn settings_files(project: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let in_folder = |folder: PathBuf| ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name));
    let reads_project = variable("OPENCODE_DISABLE_PROJECT_CONFIG").is_none_or(|it| it != "1" && it != "true");
    let folders: Vec<_> = config::up_to_repository(project).filter(|_| reads_project).collect();

    let mut files = Vec::from(files::global_files()?);
    files.extend(variable("OPENCODE_CONFIG").map(PathBuf::from));
    files.extend(folders.iter().rev().flat_map(|folder| in_folder(folder.into())));
    files.extend(folders.iter().flat_map(|folder| in_folder(folder.join(".opencode"))));
    files.extend(in_folder(config::folder("HOME", "")?.join(".opencode")));
    files.extend(variable("OPENCODE_CONFIG_DIR").into_iter().flat_map(|folder| in_folder(folder.into())));
    Ok(files)
}

/// `"permission": "ask"` is short for `{"*": "ask"}`, and only the long form can take our entry.
fn with_permission_table(mut settings: Value) -> Value {
    if let Some(permission) = settings.get_mut("permission").filter(|it| it.is_string()) {
        *permission = json!({ "*": permission.take() });
    }
    settings
}
