//! What a permanent set-up changes in Claude Code's settings.

use anyhow::bail;
use serde_json::{Value, json};

use super::files::{self, BASE_URL, FEATURES, Variables};
use super::policy::{Policy, Risk};
use crate::agents::agent::{Place, Verdict, place};
use crate::agents::command::{OwnCommand, SERVER, is_installed_server, path_flag};
use crate::agents::config;
use crate::agents::keyed_url::KeyedUrl;
use crate::agents::setup::{Compaction, Editor, Setup};
use crate::server::proxy::Provider;
use crate::settings::Settings;

/// The user's settings, with the variables that the state file adds to them.
pub fn own_settings(editor: &mut Editor) -> anyhow::Result<Value> {
    let in_state = json!({ "env": editor.value(&files::state_file()?)?["env"] });
    Ok(config::layered([in_state, editor.value(&files::settings_file()?)?]))
}

/// `wring wrap` looks for a policy at each launch. A permanent proxy would hide one that comes later.
pub fn route(editor: &mut Editor, settings: &Settings) -> anyhow::Result<Verdict> {
    let (own, has_upstream) = (own_settings(editor)?, settings.upstream(Provider::Anthropic).is_some());
    let variables = Variables(&own);
    let (risk, policy) = Policy::assess("claude".as_ref(), &variables, has_upstream)?;
    let reason = match risk {
        Risk::Now(reason) => reason,
        Risk::Later if !has_upstream => {
            "your organisation may set a policy, which Claude Code would never see behind a permanent proxy \
             (`--upstream https://api.anthropic.com` accepts that)"
        }
        _ if variables.use_a_cloud() => "Claude Code is set to use a cloud provider",
        _ if !policy.allows_tool() => "this machine's managed settings do not allow ccrRetrieve",
        _ => return Ok(Verdict::Proxy),
    };
    Ok(policy.obstacle_to_hook(&own).map_or(Verdict::Hook(reason), Verdict::Untouched))
}

pub fn proxy(setup: &mut Setup<'_>) -> anyhow::Result<()> {
    let (file, own) = (files::settings_file()?, own_settings(setup.editor)?);
    let variables = Variables(&own);
    let url = setup.script.route(Provider::Anthropic, BASE_URL, variables.get(BASE_URL).as_deref())?;
    setup.script.inherit(|name| variables.get(name));
    setup.editor.set(&files::state_file()?, &["mcpServers", SERVER], files::mcp_entry(&setup.script.mcp_server()?))?;
    setup.editor.set(&file, &["env", BASE_URL], url)?;
    for (name, value) in variables.features_to_restore() {
        setup.editor.set(&file, &["env", name], value)?;
    }
    for (name, hosts) in config::loopback_exceptions(|name| variables.get(name)) {
        setup.editor.set(&file, &["env", name], hosts)?;
    }
    setup.editor.add_item(&file, &["permissions", "allow"], files::tool_name())
}

pub fn hook(setup: &mut Setup<'_>) -> anyhow::Result<()> {
    let (file, own, settings) = (files::settings_file()?, own_settings(setup.editor)?, setup.settings);
    if let Some(obstacle) = Policy::read()?.obstacle_to_hook(&own) {
        bail!("{obstacle}, so nothing was changed");
    }
    let mut hook = OwnCommand::new(&["hook", "claude"])?;
    hook.arguments.push(path_flag("--config", settings.file()?)?);
    match files::hook_in(&own) {
        None => setup.editor.add_item(&file, &["hooks", "PostToolUse"], files::hook_entry(&hook)?)?,
        Some(words) if words == hook.words() => {}
        Some(_) => setup.notes.push(format!("The hook that you have stays. Ours would be `{}`.", hook.for_shell()?)),
    }
    let rules = files::hook_permissions(&hook)?;
    rules.into_iter().try_for_each(|rule| setup.editor.add_item(&file, &["permissions", "allow"], rule))
}

pub fn compaction(mut compaction: Compaction<'_>) -> anyhow::Result<()> {
    let (file, variables) = (files::settings_file()?, files::compaction_variables(compaction.tokens));
    variables.into_iter().try_for_each(|(name, value)| compaction.set(&file, &["env", name], value))
}

pub fn our_entries(file: &Value) -> Vec<Place> {
    let mut found = Vec::new();
    if KeyedUrl::is_installed(&file["env"][BASE_URL]) {
        let features = FEATURES.into_iter().filter(|(name, value)| file["env"][name] == *value).map(|(name, _)| name);
        found.extend(features.chain([BASE_URL]).map(|name| place(&["env", name])));
    }
    if is_installed_server(&file["mcpServers"][SERVER], "claude") {
        found.push(place(&["mcpServers", SERVER]));
    }
    for (at, entry) in config::items(&file["hooks"]["PostToolUse"]).enumerate() {
        let hooks: Vec<_> = config::items(&entry["hooks"]).collect();
        let ours: Vec<_> = (0..hooks.len()).filter(|inner| files::our_hook(hooks[*inner]).is_some()).collect();
        let entry = place(&["hooks", "PostToolUse", &at.to_string()]);
        match ours.len() {
            0 => {}
            count if count == hooks.len() => found.push(entry),
            _ => found.extend(ours.iter().map(|inner| [&entry[..], &place(&["hooks", &inner.to_string()])].concat())),
        }
    }
    // By themselves, these rules may belong to a set-up that the user made by hand.
    if !found.is_empty() {
        let is_ours = |rule: &str| rule == files::tool_name() || rule.replace('\'', "").ends_with("wring retrieve:*)");
        let rules = config::items(&file["permissions"]["allow"]).enumerate();
        let ours = rules.filter(|(_, rule)| rule.as_str().is_some_and(is_ours));
        found.extend(ours.map(|(at, _)| place(&["permissions", "allow", &at.to_string()])));
    }
    found
}
