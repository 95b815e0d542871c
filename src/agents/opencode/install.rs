//! What a permanent set-up changes in opencode's settings, and reading that back.

use std::path::PathBuf;

use anyhow::ensure;
use serde_json::{Value, json};

use super::files;
use crate::agents::agent::{Place, place};
use crate::agents::command::{SERVER, is_installed_server};
use crate::agents::config::{self, variable};
use crate::agents::keyed_url::KeyedUrl;
use crate::agents::setup::{Compaction, Editor, Setup};
use crate::agents::wiring::{Wiring, find_server};
use crate::server::mcp::TOOL;

/// The user's settings, and the strongest of their files.
fn own_settings(editor: &mut Editor) -> anyhow::Result<(Value, PathBuf)> {
    let files = files::global_files()?;
    let settings = config::layered(files.iter().map(|file| editor.value(file)).collect::<Result<Vec<_>, _>>()?);
    Ok((settings, files.iter().rfind(|file| file.exists()).unwrap_or(&files[1]).clone()))
}

pub fn proxy(setup: &mut Setup<'_>) -> anyhow::Result<()> {
    let (settings, file) = own_settings(setup.editor)?;
    let mut providers: Vec<_> =
        files::providers_with_urls(&settings).map(|(id, format, url)| (id, format, Some(url))).collect();
    for provider in &files::BUILT_IN {
        if provider.uses_own_host(&settings)? {
            providers.push((provider.id, provider.format, provider.url_variable.and_then(variable)));
        }
    }
    ensure!(!providers.is_empty(), "opencode has no provider with an API key or a base URL: set one up first");
    for (id, format, own) in providers {
        if setup.script.has_route(format) {
            setup.notes.push(format!("The provider `{id}` is left alone: only one of each API can be installed."));
            continue;
        }
        let keys = ["provider", id, "options", "baseURL"];
        let url = setup.script.route(format, &keys.join("."), own.as_deref())?;
        setup.editor.set(&file, &keys, url + if own.is_none() { files::version_path(format) } else { "" })?;
    }
    setup.editor.set(&file, &["mcp", SERVER], files::mcp_entry(&setup.script.mcp_server()?))?;
    // `"permission": "ask"` is short for `{"*": "ask"}`, and only the long form can take our entry.
    if let Value::String(all) = &settings["permission"] {
        setup.editor.set(&file, &["permission"], json!({ "*": all }))?;
    }
    setup.editor.set(&file, &["permission", &files::tool_name()], "allow")
}

pub fn compaction(mut compaction: Compaction<'_>) -> anyhow::Result<()> {
    let (settings, file) = own_settings(compaction.editor)?;
    let models = files::models("opencode".as_ref(), "/".as_ref());
    compaction.notes.extend(models.is_empty().then(|| files::NO_MODELS.into()));
    for (provider, id, listed) in models {
        // Once a limit of ours is in its settings, opencode lists that one. So the model's own is remembered.
        let name = format!("{provider}/{id}");
        let own = compaction.memory.get(&name).cloned().unwrap_or(listed);
        if let Some(limit) = files::limit_to_compact_at(compaction.tokens, &own, &settings) {
            compaction.set(&file, &["provider", &provider, "models", &id, "limit"], limit)?;
            compaction.memory.insert(name, own);
        }
    }
    Ok(())
}

pub fn our_entries(file: &Value) -> Vec<Place> {
    let urls = config::members(&file["provider"]).map(|(id, _)| place(&["provider", id, "options", "baseURL"]));
    let mut found: Vec<_> = urls.filter(|keys| KeyedUrl::is_installed(config::at(file, keys))).collect();
    if is_installed_server(&file["mcp"][SERVER], "opencode") {
        found.push(place(&["mcp", SERVER]));
        found
            .extend(Some(place(&["permission", &files::tool_name()])).filter(|keys| config::at(file, keys) == "allow"));
    }
    found
}

pub fn wiring() -> anyhow::Result<Wiring> {
    let settings = config::layered(files::global_files()?.map(|file| config::json(&file)));
    let (name, server) = find_server(&settings["mcp"]);
    let (permission, tool) = (&settings["permission"], format!("{name}_{TOOL}"));
    let rule = [&permission[&tool], &permission["*"], permission].into_iter().find_map(Value::as_str);
    let fault = rule
        .filter(|rule| *rule != "allow")
        .map(|_| format!("it may not retrieve, since `permission.{tool}` is not \"allow\""));
    let base_urls = files::providers_with_urls(&settings).map(|(.., url)| url).collect();
    Ok(Wiring { base_urls, server, fault, ..Wiring::default() })
}
