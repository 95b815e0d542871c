//! Any program that reads the SDKs' base-URL variables.

mod dotenv;
mod litellm;

use anyhow::Context;

use self::dotenv::Dotenv;
use super::claude;
use super::command::utf8;
use super::config::variable;
use super::launch::Launch;
use crate::server::proxy::Provider;

/// A program is given the URL of its MCP server in this variable, and in this file in a folder on `PATH`.
pub const URL_VARIABLE: &str = "WRING_MCP_URL";
pub const URL_FILE: &str = "wring-mcp-url";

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
        launch.note(format!("{} is left as it is, in case this runs Claude Code: {reason}", claude::BASE_URL));
        claude::BASE_URL
    });
    for (provider, names) in SDK_VARIABLES {
        if !launch.has_upstream(provider) && dotenv.decides(launch, names) {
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

/// Why Claude Code would lose a policy if this program ran it. A user who names an upstream has chosen a proxy, unless
/// the command shows that it is Claude Code.
fn claude_policy(launch: &Launch<'_>) -> Option<&'static str> {
    let mut names = launch.arguments.iter().filter_map(|word| word.to_str()?.rsplit('/').next()?.split('@').next());
    let names_claude = names.any(|it| it == "claude" || it == "claude-code");
    let has_upstream = launch.has_upstream(Provider::Anthropic);
    (names_claude || !has_upstream).then(|| claude::risk_inside_another_program(names_claude, has_upstream))?
}
