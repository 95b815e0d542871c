//! Claude Code's PostToolUse hook, which may replace a tool's result.

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::policy::Policy;
use crate::agents::command::{on_path, own_program, utf8};
use crate::agents::launch::WRAPPED;
use crate::agents::sidecar::Sidecar;
use crate::ccr::Hash;
use crate::server::MAX_BODY_BYTES;
use crate::settings::{Origin, Settings};
use crate::{TextRequest, tokens};

/// Claude Code puts a longer output in a file, and shows the model only its start.
const LONGEST_SHOWN: usize = 30_000;

#[derive(Deserialize)]
struct Event {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    tool_response: Value,
}

/// The reply to an event, or `None` to leave the result as it is.
pub async fn answer(settings: &Settings, event: &str) -> anyhow::Result<Option<Value>> {
    let event: Event = serde_json::from_str(event).context("the input is not a PostToolUse event")?;
    // Under `wring wrap` the proxy does this work, and sees the whole conversation.
    if event.hook_event_name.as_ref().is_some_and(|name| name != "PostToolUse") || std::env::var_os(WRAPPED).is_some() {
        return Ok(None);
    }
    let shorter = match event.tool_name.as_str() {
        "Bash" => shell_result(settings, &event).await?,
        name if name.starts_with("mcp__") => mcp_result(settings, &event).await?,
        _ => None,
    };
    let output = |shorter| json!({ "hookEventName": "PostToolUse", "updatedToolOutput": shorter });
    Ok(shorter.map(|shorter| json!({ "hookSpecificOutput": output(shorter) })))
}

/// A hook cannot see whether the model has `ccrRetrieve`. But one that ran a command can also run `wring retrieve`.
async fn shell_result(settings: &Settings, event: &Event) -> anyhow::Result<Option<Value>> {
    let Some(mut response) =
        event.tool_response.as_object().filter(|it| it.get("isImage") != Some(&true.into())).cloned()
    else {
        return Ok(None);
    };
    if let Some(Value::String(path)) = response.remove("persistedOutputPath") {
        let unreadable = || format!("cannot read {path}");
        let size = std::fs::metadata(&path).with_context(unreadable)?.len();
        ensure!(size <= MAX_BODY_BYTES as u64, "{path} is over the limit of {} MiB", MAX_BODY_BYTES >> 20);
        response.insert("stdout".into(), std::fs::read_to_string(&path).with_context(unreadable)?.into());
        response.remove("persistedOutputSize");
    }
    let mut sidecar = Sidecar::open(settings).await?.in_conversation(event.session_id.as_deref());
    // `wring retrieve` would need `--store` too, and the model must not be shown that URL, which may hold a password.
    let is_out_of_reach = settings.origin("store") == Some(Origin::Flag) && std::env::var_os("WRING_STORE").is_none();
    let may_cut = !is_out_of_reach && Policy::read()?.allows_retrieval_in_shell();
    let pipeline = (!may_cut).then(|| without_cuts(settings));
    let (mut changed, mut shown_chars) = (false, 0);
    for (_, stream) in response.iter_mut().filter(|(name, _)| ["stdout", "stderr"].contains(&name.as_str())) {
        let Value::String(text) = stream else { continue };
        if let Some(mut shorter) = shorten(&mut sidecar, event, text, pipeline).await? {
            let known: Vec<_> = Hash::found_in(text).collect();
            let cut = Hash::found_in(&shorter).find(|hash| !known.contains(hash));
            if let Some(hash) = cut {
                shorter = format!("{}\n[or in the shell: {}]", shorter.trim_end(), retrieval_command(settings, hash)?);
            }
            if tokens::count(&shorter) < tokens::count(text) {
                (*text, changed) = (shorter, true);
            }
        }
        shown_chars += text.chars().count();
    }
    Ok((changed && shown_chars <= LONGEST_SHOWN).then(|| response.into()))
}

/// A model that called an MCP tool may have no shell, so nothing is cut.
async fn mcp_result(settings: &Settings, event: &Event) -> anyhow::Result<Option<Value>> {
    let mut response = event.tool_response.clone();
    let mut sidecar = Sidecar::open(settings).await?.in_conversation(event.session_id.as_deref());
    let texts = match &mut response {
        Value::Array(parts) => {
            parts.iter_mut().filter(|part| part["type"] == "text").filter_map(|part| part.get_mut("text")).collect()
        }
        // A result with `structuredContent` comes as one string, which is that content as JSON.
        whole => vec![whole],
    };
    for text in texts {
        if let Value::String(text) = text
            && let Some(shorter) = shorten(&mut sidecar, event, text, Some(without_cuts(settings))).await?
        {
            *text = shorter;
        }
    }
    Ok((response != event.tool_response).then_some(response))
}

/// The pipeline to use where the model could not retrieve.
fn without_cuts(settings: &Settings) -> &'static str {
    if settings.pipeline.as_deref() == Some("off") { "off" } else { "lossless" }
}

async fn shorten(
    sidecar: &mut Sidecar,
    event: &Event,
    text: &str,
    pipeline: Option<&str>,
) -> anyhow::Result<Option<String>> {
    if text.is_empty() {
        return Ok(None);
    }
    let (tool, arguments) = (Some(event.tool_name.clone()), Some(event.tool_input.clone()));
    let mut envelope = serde_json::to_value(TextRequest { text: text.into(), tool, arguments, ..Default::default() })?;
    envelope["pipeline"] = pipeline.into();
    let reply: Value = serde_json::from_str(&sidecar.compress(envelope.to_string()).await?)?;
    Ok(reply["text"].as_str().filter(|shorter| *shorter != text).map(String::from))
}

/// The command that prints an original in the agent's shell, which has this hook's environment but not its flags.
fn retrieval_command(settings: &Settings, hash: Hash) -> anyhow::Result<String> {
    let mut words = vec![if on_path("wring").is_some() { "wring".into() } else { utf8(&own_program()?)? }];
    words.extend(["retrieve".into(), hash.to_string()]);
    for (flag, path) in [("--socket", &settings.socket), ("--state-dir", &settings.state_dir)] {
        if let Some(path) = path {
            words.extend([flag.into(), std::path::absolute(path)?.display().to_string()]);
        }
    }
    if settings.principal != Default::default() {
        words.extend(["--principal".into(), settings.principal.to_string()]);
    }
    if settings.origin("store").is_some_and(|origin| origin < Origin::Variable) {
        words.extend(settings.own_flags()?);
    }
    Ok(shlex::try_join(words.iter().map(String::as_str))?)
}
