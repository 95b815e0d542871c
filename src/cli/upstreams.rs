//! The flags that say where the proxy sends each provider's requests.

use anyhow::Context;

use crate::server::proxy::{BaseUrl, Provider, Upstream};

// They are parsed after clap, whose errors and help would show a URL with its credentials.
#[derive(clap::Args)]
#[group(skip)]
pub struct Upstreams {
    /// Where the proxy sends every provider's requests [default: each provider's own host]
    #[arg(long, env = "WRING_UPSTREAM", hide_env_values = true, value_name = "URL")]
    upstream: Option<String>,
    /// Where it sends Anthropic's [default: --upstream, or https://api.anthropic.com]
    #[arg(long, env = "WRING_ANTHROPIC_UPSTREAM", hide_env_values = true, value_name = "URL")]
    anthropic_upstream: Option<String>,
    /// Where it sends OpenAI's [default: --upstream, or https://api.openai.com]
    #[arg(long, env = "WRING_OPENAI_UPSTREAM", hide_env_values = true, value_name = "URL")]
    openai_upstream: Option<String>,
    /// Where it sends Gemini's [default: --upstream, or https://generativelanguage.googleapis.com]
    #[arg(long, env = "WRING_GEMINI_UPSTREAM", hide_env_values = true, value_name = "URL")]
    gemini_upstream: Option<String>,
    /// Where it sends Ollama's, such as http://127.0.0.1:11434 [default: --upstream, or nowhere]
    #[arg(long, env = "WRING_OLLAMA_UPSTREAM", hide_env_values = true, value_name = "URL")]
    ollama_upstream: Option<String>,
}

impl Upstreams {
    pub fn of(&self, provider: Provider) -> anyhow::Result<Option<BaseUrl>> {
        let own = match provider {
            Provider::Anthropic => &self.anthropic_upstream,
            Provider::OpenAi => &self.openai_upstream,
            Provider::Gemini => &self.gemini_upstream,
            Provider::Ollama => &self.ollama_upstream,
        };
        let own = base_url(&format!("--{}-upstream", provider.name()), own.as_deref())?;
        Ok(own.or(base_url("--upstream", self.upstream.as_deref())?))
    }

    pub fn all(&self) -> anyhow::Result<Vec<Upstream>> {
        let mut upstreams = Vec::new();
        for provider in Provider::ALL {
            let base = self.of(provider)?;
            upstreams.extend((base.is_some() || provider.is_hosted()).then(|| Upstream::of(provider, base)));
        }
        Ok(upstreams)
    }
}

/// The value of the setting `name`. An empty one is not set.
pub fn base_url(name: &str, value: Option<&str>) -> anyhow::Result<Option<BaseUrl>> {
    value.filter(|value| !value.is_empty()).map(str::parse).transpose().with_context(|| name.to_owned())
}
