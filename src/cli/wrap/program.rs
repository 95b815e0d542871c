//! Any program that reads the SDKs' base-URL variables.

use anyhow::Context;
use serde_json::Value;

use super::dotenv::Dotenv;
use super::launch::Launch;
use super::litellm;
use crate::cli::clients::claude::policy::Policy;
use crate::cli::clients::claude::{self, Variables};
use crate::cli::clients::config::variable;
use crate::cli::clients::utf8;
use crate::cli::mcp::{URL_FILE, URL_VARIABLE};
use crate::server::proxy::Provider;

/// Each provider's variable in its own SDK, and in LiteLLM and Aider.
const SDK_VARIABLES: [(Provider, &[&str]); 3] = [
    (Provider::Anthropic, &["ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"]),
    (Provider::OpenAi, &["OPENAI_BASE_URL", "OPENAI_API_BASE"]),
    (Provider::Gemini, &["GOOGLE_GEMINI_BASE_URL"]),
];

pub fn prepare(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    offer_retrieval(launch)?;
    let dotenv = Dotenv::nearest();
    let kept = claude_policy(launch).map(|reason| {
        super::say(format_args!("{} is left as it is, in case this runs Claude Code: {reason}", claude::BASE_URL));
        claude::BASE_URL
    });
    for (provider, names) in SDK_VARIABLES {
        if !launch.has_upstream(provider) && dotenv.decides(names) {
            continue;
        }
        for name in names.iter().filter(|name| Some(**name) != kept) {
            // The program may read either variable, so a URL that the user has put in one is the upstream of both.
            launch.redirect(provider, name, variable(name).or_else(|| names.iter().copied().find_map(variable)))?;
        }
    }
    if let Some(endpoint) = variable("AZURE_OPENAI_ENDPOINT") {
        launch.redirect(Provider::OpenAi, "AZURE_OPENAI_ENDPOINT", Some(endpoint))?;
    }
    litellm::redirect(launch, &dotenv)
}

/// MCP clients start a server with few variables, but `PATH` is always among them. So a `wring mcp` that the program
/// starts finds the launch by a file in the launch's folder, which is added to the end of `PATH`.
fn offer_retrieval(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    let url = launch.keyed_url("/mcp");
    std::fs::write(launch.folder.path().join(URL_FILE), &url).context("cannot write in the temporary folder")?;
    launch.set(URL_VARIABLE, url);
    if let Some(path) = variable("PATH") {
        launch.set("PATH", format!("{path}:{}", utf8(launch.folder.path())?));
    }
    Ok(())
}

/// Why Claude Code would lose a policy if this program ran it, as `npx`, a script or the Claude Agent SDK do. A user who
/// names an upstream has chosen a proxy, unless the command shows that it is Claude Code.
fn claude_policy(launch: &Launch<'_>) -> Option<&'static str> {
    let mut names = launch.arguments.iter().filter_map(|word| word.to_str()?.rsplit('/').next()?.split('@').next());
    let names_claude = names.any(|it| it == "claude" || it == "claude-code");
    if launch.has_upstream(Provider::Anthropic) && !names_claude {
        return None;
    }
    let variables = Variables(&Value::Null);
    Policy::read().ok().filter(|_| variables.lead_to_anthropic())?.conflict(&variables)
}
