//! Any program that reads the SDKs' base-URL variables.

use super::config::variable;
use super::launch::Launch;
use crate::server::proxy::Provider;

/// Each provider's variable in its own SDK, and in LiteLLM and Aider.
const VARIABLES: [(Provider, [&str; 2]); 3] = [
    (Provider::Anthropic, ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"]),
    (Provider::OpenAi, ["OPENAI_BASE_URL", "OPENAI_API_BASE"]),
    (Provider::Gemini, ["GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"]),
];

pub fn prepare(launch: &mut Launch<'_>) -> anyhow::Result<()> {
    for (provider, names) in VARIABLES {
        // LiteLLM's Gemini URL holds the API's version, so there is no value that suits both kinds of program.
        let set = names.into_iter().filter(|name| *name != "GEMINI_API_BASE" || variable(name).is_some());
        for name in set {
            // The program may read both, and the user's one must not be hidden behind the provider's own host.
            launch.redirect(provider, name, variable(name).or_else(|| names.into_iter().find_map(variable)))?;
        }
    }
    if let Some(endpoint) = variable("AZURE_OPENAI_ENDPOINT") {
        launch.redirect(Provider::OpenAi, "AZURE_OPENAI_ENDPOINT", Some(endpoint))?;
    }
    Ok(())
}
