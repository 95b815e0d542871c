//! What Claude Code's settings say of us.

use super::files::{self, BASE_URL, Variables};
use super::install::own_settings;
use super::policy::{Policy, Risk};
use crate::agents::config;
use crate::agents::keyed_url::KeyedUrl;
use crate::agents::setup::Editor;
use crate::agents::wiring::{Wiring, find_server, from_shell};
use crate::server::mcp::TOOL;

pub fn wiring() -> anyhow::Result<Wiring> {
    let (settings, state) = (config::json(&files::settings_file()?), config::json(&files::state_file()?));
    let url = Variables(&settings).in_settings(BASE_URL).or_else(|| from_shell("claude", BASE_URL));
    let (name, server) = find_server(&state["mcpServers"]);
    let rules = ["", "__*", &format!("__{TOOL}")].map(|ending| format!("mcp__{name}{ending}"));
    let is_allowed = config::items(&settings["permissions"]["allow"]).any(|rule| rules.iter().any(|ours| rule == ours));
    let fault = (!is_allowed).then(|| format!("it may not retrieve, since `permissions.allow` lacks {}", rules[2]));
    let hook_fault = Policy::read()?.obstacle_to_hook(&config::layered(files::settings_here()));
    Ok(Wiring { base_urls: Vec::from_iter(url), server, fault, hook: files::hook_in(&settings), hook_fault })
}

pub fn lost_policy(editor: &mut Editor) -> anyhow::Result<Option<&'static str>> {
    let mut own = own_settings(editor)?;
    // A sidecar that the user pointed it at by hand may lead to Anthropic.
    if Variables(&own).get(BASE_URL).as_deref().and_then(KeyedUrl::parse).is_some() {
        own = config::layered([own, serde_json::json!({ "env": { BASE_URL: "" } })]);
    }
    Ok(match Policy::assess("claude".as_ref(), &Variables(&own), true)? {
        (Risk::Now(reason), _) => Some(reason),
        (_, policy) => (!policy.allows_tool()).then_some("managed settings do not allow ccrRetrieve"),
    })
}
