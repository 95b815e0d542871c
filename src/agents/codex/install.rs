//! What a permanent set-up changes in Codex's settings.

use serde_json::Value;

use super::files::{self, MACHINE_FILE, ModelProvider};
use super::policy::{self, Destination};
use crate::agents::agent::{Place, place};
use crate::agents::command::{SERVER, is_installed_server};
use crate::agents::config;
use crate::agents::keyed_url::KeyedUrl;
use crate::agents::setup::Setup;
use crate::server::proxy::Provider;

/// Why a user with these settings cannot have a permanent proxy.
pub fn obstacle(own: Value) -> anyhow::Result<Option<&'static str>> {
    let assessment = policy::assess("codex".as_ref(), own)?;
    Ok(match assessment.destination {
        Destination::Fixed(reason) => Some(reason),
        _ => assessment.is_workspaces_choice.then_some(
            "your workspace chooses its gateway, which a permanent proxy would override \
             (`wring wrap codex` follows it at each launch)",
        ),
    })
}

pub fn proxy(setup: &mut Setup<'_>) -> anyhow::Result<()> {
    let file = files::settings_file()?;
    let settings = config::layered([config::toml(MACHINE_FILE.as_ref()), setup.editor.value(&file)?]);
    let provider = ModelProvider::of(&settings);
    // With no upstream, the sidecar tells a ChatGPT login from an API key by each request's headers.
    let keys = provider.url_setting();
    let url = setup.script.route(Provider::OpenAi, &keys.join("."), provider.base_url())?;
    setup.editor.set(&file, &keys, url)?;
    setup.editor.set(&file, &["mcp_servers", SERVER], files::mcp_entry(&setup.script.mcp_server()?))
}

pub fn our_entries(file: &Value) -> Vec<Place> {
    let providers =
        config::members(&file["model_providers"]).map(|(id, _)| place(&["model_providers", id, "base_url"]));
    let urls = providers.chain([place(&["openai_base_url"])]).filter(|it| KeyedUrl::is_installed(config::at(file, it)));
    let server = is_installed_server(&file["mcp_servers"][SERVER], "codex").then(|| place(&["mcp_servers", SERVER]));
    urls.chain(server).collect()
}
