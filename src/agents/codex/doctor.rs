//! What Codex's settings say of us.

use serde_json::Value;

use super::files::{self, ModelProvider, PAGE_TOKENS};
use super::install;
use crate::agents::config;
use crate::agents::keyed_url::KeyedUrl;
use crate::agents::setup::Editor;
use crate::agents::wiring::{Wiring, find_server};
use crate::server::mcp::TOOL;

pub fn wiring() -> anyhow::Result<Wiring> {
    let settings = config::toml(&files::settings_file()?);
    let base_urls = Vec::from_iter(ModelProvider::of(&settings).base_url().map(String::from));
    let (name, server) = find_server(&settings["mcp_servers"]);
    let limit = settings["mcp_servers"][name]["tools"][TOOL]["output_token_limit"].as_u64();
    let fault = (limit < Some(PAGE_TOKENS)).then(|| {
        format!("it cuts long retrievals, unless `mcp_servers.{name}.tools.{TOOL}.output_token_limit` is {PAGE_TOKENS}")
    });
    Ok(Wiring { base_urls, server, fault, ..Wiring::default() })
}

pub fn lost_policy(editor: &mut Editor) -> anyhow::Result<Option<&'static str>> {
    let mut own = editor.value(&files::settings_file()?)?;
    // A sidecar that the user pointed it at by hand overrides the workspace just the same.
    if let Value::Object(settings) = &mut own {
        settings.retain(|_, value| KeyedUrl::in_value(value).is_none());
    }
    install::obstacle(own)
}
