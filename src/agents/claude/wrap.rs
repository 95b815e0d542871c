//! One launch of Claude Code. The `env` of its settings wins over the environment, and only `--settings` wins over that.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

use super::files::{self, BASE_URL, Variables};
use super::policy::{Policy, Risk};
use crate::agents::agent::{Resumed, is_uuid};
use crate::agents::command::{OwnCommand, SERVER, path_flag};
use crate::agents::config;
use crate::agents::launch::Launch;
use crate::server::proxy::Provider;
use crate::settings::Origin;

const BEDROCK: &str = "ANTHROPIC_BEDROCK_BASE_URL";
/// The clouds' hosts depend on the account, so these are followed only where the user has set them.
const GATEWAYS: [&str; 3] = ["ANTHROPIC_VERTEX_BASE_URL", "ANTHROPIC_FOUNDRY_BASE_URL", BEDROCK];

pub fn prepare(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    let own = launch.given(&["--settings"]).last().map(|given| read_flag(&given.value)).transpose()?;
    let own = own.unwrap_or(json!({}));
    let (layers, awaits_trust) = settings_files(launch)?;
    let has_hook = layers.iter().chain([&own]).any(|settings| files::hook_in(settings).is_some());
    let settings = config::layered(layers.into_iter().chain([own.clone()]));
    let variables = Variables(&settings);

    let (risk, policy) = Policy::assess(launch.program, &variables, launch.has_upstream(Provider::Anthropic))?;
    let mut changed = own.clone();
    match (risk, policy.obstacle_to_hook(&settings)) {
        (Risk::Now(reason), Some(obstacle)) => {
            launch.skip_proxy("Claude Code runs untouched", &format!("{reason}, and {obstacle}"));
        }
        (Risk::Now(reason), None) => {
            launch.skip_proxy("using the hook in place of the proxy", reason);
            if !has_hook {
                changed = with_hook(launch, changed)?;
            }
        }
        (Risk::None | Risk::Later, _) => {
            redirect(launch, &variables)?;
            add_tool(launch, &policy)?;
        }
    }
    for (name, value) in launch.compact_at.into_iter().flat_map(files::compaction_variables) {
        launch.set(name, value);
    }

    // The settings would override these variables, so they go into `--settings` as well.
    let hidden = launch.variables.iter().filter(|(name, _)| variables.in_settings(name).is_some());
    let hidden: Map<_, _> = hidden.map(|(name, value)| (name.clone(), value.as_str().into())).collect();
    if awaits_trust {
        launch.note("this project's own base URL is not compressed until you have trusted the project in Claude Code");
    } else if !hidden.is_empty() {
        changed = config::layered([changed, json!({ "env": hidden })]);
    }
    if changed == own { Ok(()) } else { replace_settings(launch, &changed) }
}

pub fn resumed(launch: &Launch<'_>) -> Resumed {
    if launch.has_option(&["--resume", "-r", "--from-pr", "--teleport"]) {
        return Resumed::of(launch.given(&["--resume", "-r"]).pop().map(|given| given.value).filter(|id| is_uuid(id)));
    }
    if launch.has_flag(&["--continue", "-c"]) { Resumed::of(last_session_here()) } else { Resumed::Nothing }
}

/// Each session has a log named by its id, in a folder named after the project.
fn last_session_here() -> Option<String> {
    let here = std::env::current_dir().ok()?.to_str()?.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    let logs = config::logs_from_newest(&files::folder().ok()?.join("projects").join(here), 1);
    logs.iter().filter_map(|log| log.file_stem()?.to_str()).find(|id| is_uuid(id)).map(String::from)
}

fn add_tool(launch: &mut Launch<'_>, policy: &Policy) -> anyhow::Result<()> {
    if policy.allows_tool() {
        // These two add to the user's own. Written with `=`, they do not take the prompt for one more value.
        let servers = json!({ "mcpServers": { SERVER: files::mcp_entry(&launch.mcp_server()?) } });
        launch.insert(0, [format!("--mcp-config={servers}"), format!("--allowedTools={}", files::tool_name())]);
    } else {
        launch.note("using the proxy without adding ccrRetrieve, which this machine's managed settings do not allow");
    }
    Ok(())
}

fn redirect(launch: &mut Launch<'_>, variables: &Variables<'_>) -> anyhow::Result<()> {
    let lookup = |name: &str| variables.get(name);
    launch.redirect(Provider::Anthropic, BASE_URL, lookup(BASE_URL))?;
    // An AWS signature covers the host, so a signed request cannot go through any proxy.
    let is_signed = ["AWS_BEARER_TOKEN_BEDROCK", "CLAUDE_CODE_SKIP_BEDROCK_AUTH"].map(lookup) == [None, None];
    for name in GATEWAYS.into_iter().filter(|name| lookup(name).is_some() && !(*name == BEDROCK && is_signed)) {
        launch.redirect(Provider::Anthropic, name, lookup(name))?;
    }
    for (name, value) in variables.features_to_restore() {
        launch.set(name, value);
    }
    launch.bypass_http_proxy(lookup);
    launch.network = config::strings(&variables.0["env"]);
    Ok(())
}

/// The user's own `--settings`, with the hook and its permission added.
fn with_hook(launch: &Launch<'_>, own: Value) -> anyhow::Result<Value> {
    let mut hook = OwnCommand::on_socket(&["hook", "claude"], &launch.socket(), launch.settings)?;
    // The command that undoes a cut repeats these flags, and must still work when the launch's socket has gone.
    if let Some(folder) = &launch.settings.state_dir {
        hook.arguments.push(path_flag("--state-dir", folder)?);
    }
    hook.arguments.push(path_flag("--config", launch.settings.file()?)?);
    let mut entry = files::hook_entry(&hook)?;
    // A hook takes no store from a variable, which a project could set. This one uses the launch's.
    if launch.settings.origin("store") == Some(Origin::Variable) {
        entry["hooks"][0]["command"] = format!("WRING_STORE= {}", hook.for_shell()?).into();
    }
    let hooks = config::items(&own["hooks"]["PostToolUse"]).cloned().chain([entry]);
    let allowed = config::items(&own["permissions"]["allow"]).cloned();
    let allowed = allowed.chain(files::hook_permissions(&hook)?.map(Value::from));
    let added = json!({
        "hooks": { "PostToolUse": Value::from_iter(hooks) },
        "permissions": { "allow": Value::from_iter(allowed) },
    });
    Ok(config::layered([own, added]))
}

/// Claude Code reads only the last `--settings`. Ours is a private file, since it may hold the launch's key.
fn replace_settings(launch: &mut Launch<'_>, settings: &Value) -> anyhow::Result<()> {
    let file = launch.folder.path().join("settings.json");
    std::fs::write(&file, settings.to_string())?;
    launch.given(&["--settings"]).into_iter().rev().for_each(|given| drop(launch.arguments.drain(given.range)));
    launch.insert(0, [format!("--settings={}", file.display())]);
    Ok(())
}

/// The settings that apply, weakest first, and whether a project that is not yet trusted has a base URL. Such a
/// project's settings are left out: its URL must not get the user's credential before the user agrees.
fn settings_files(launch: &Launch<'_>) -> anyhow::Result<(Vec<Value>, bool)> {
    let sources = launch.given(&["--setting-sources"]).pop();
    let reads = |source| sources.as_ref().is_none_or(|given| given.value.split(',').any(|it| it.trim() == source));
    let state = config::json(&files::state_file()?);
    let user = files::settings_file()?;
    let here = std::env::current_dir()?;
    let root = config::up_to_repository(&here).last().filter(|root| root.join(".git").exists()).unwrap_or(&here);

    let in_project = [
        ("project", &*here, "settings.json"),
        ("local", &here, "settings.local.json"),
        ("local", root, "settings.local.json"),
    ];
    let in_project = in_project.into_iter().filter(|(source, ..)| reads(*source));
    let paths: Vec<PathBuf> = in_project.map(|(_, folder, name)| folder.join(".claude").join(name)).collect();
    let project = config::layered(paths.iter().filter(|path| **path != user).map(|path| config::json(path)));
    let is_accepted = |folder: &Path| state["projects"][&*folder.to_string_lossy()]["hasTrustDialogAccepted"] == true;
    // With `-p`, Claude Code trusts the project without asking.
    let is_trusted = launch.has_flag(&["-p", "--print"]) || config::up_to_repository(&here).any(is_accepted);
    let awaits_trust = !is_trusted && GATEWAYS.iter().chain([&BASE_URL]).any(|name| project["env"][name].is_string());

    let mut files = vec![json!({ "env": state["env"] })];
    files.extend(reads("user").then(|| config::json(&user)));
    files.extend(is_trusted.then_some(project));
    Ok((files, awaits_trust))
}

/// The user's own `--settings`, which is JSON or a file.
fn read_flag(value: &str) -> anyhow::Result<Value> {
    let is_inline = value.trim_start().starts_with('{');
    let mut settings = if is_inline { config::parse(value) } else { config::json(Path::new(value)) };
    ensure!(settings.is_object(), "--settings is neither a JSON object nor a file that holds one");
    // `Read(/path)` is relative to the settings file, and our copy is in another folder. So such a rule is rewritten
    // as `Read(//absolute/path)`.
    let file = std::path::absolute(if is_inline { "inline" } else { value })?;
    let folder = file.parent().context("--settings is a folder")?;
    let lists = settings.get_mut("permissions").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
    for rule in lists.filter_map(Value::as_array_mut).flatten() {
        if let Some((tool @ ("Read" | "Edit" | "Write"), path)) = rule.as_str().and_then(|rule| rule.split_once("(/"))
            && !path.starts_with('/')
        {
            *rule = format!("{tool}(/{}", folder.join(path).display()).into();
        }
    }
    Ok(settings)
}
