//! The variables with which LiteLLM, and so Aider, finds its other providers.

use super::dotenv::Dotenv;
use crate::agents::config::variable;
use crate::agents::launch::Launch;
use crate::server::proxy::Provider;

/// Hosts that speak OpenAI's API: the variable for the base URL, the one for the key, and LiteLLM's default URL. Each is
/// redirected only for a user who has one of the two variables.
const HOSTED: [(&str, &str, &str); 22] = [
    ("CEREBRAS_API_BASE", "CEREBRAS_API_KEY", "https://api.cerebras.ai/v1"),
    ("CODESTRAL_API_BASE", "CODESTRAL_API_KEY", "https://codestral.mistral.ai/v1"),
    ("DASHSCOPE_API_BASE", "DASHSCOPE_API_KEY", "https://dashscope.aliyuncs.com/compatible-mode/v1"),
    ("DEEPINFRA_API_BASE", "DEEPINFRA_API_KEY", "https://api.deepinfra.com/v1/openai"),
    ("DEEPSEEK_API_BASE", "DEEPSEEK_API_KEY", "https://api.deepseek.com/beta"),
    ("FIREWORKS_API_BASE", "FIREWORKS_AI_API_KEY", "https://api.fireworks.ai/inference/v1"),
    (GROQ, "GROQ_API_KEY", "https://api.groq.com/openai/v1"),
    ("HYPERBOLIC_API_BASE", "HYPERBOLIC_API_KEY", "https://api.hyperbolic.ai/inference/v1"),
    ("MINIMAX_API_BASE", "MINIMAX_API_KEY", "https://api.minimax.io/v1"),
    // For chat, LiteLLM reads this one whether or not Mistral is on Azure.
    ("MISTRAL_AZURE_API_BASE", "MISTRAL_API_KEY", "https://api.mistral.ai/v1"),
    ("MOONSHOT_API_BASE", "MOONSHOT_API_KEY", "https://api.moonshot.ai/v1"),
    ("NEBIUS_API_BASE", "NEBIUS_API_KEY", "https://api.studio.nebius.ai/v1"),
    ("NOVITA_API_BASE", "NOVITA_API_KEY", "https://api.novita.ai/v3/openai"),
    ("NVIDIA_NIM_API_BASE", "NVIDIA_NIM_API_KEY", "https://integrate.api.nvidia.com/v1"),
    ("OPENROUTER_API_BASE", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1"),
    ("PERPLEXITY_API_BASE", "PERPLEXITYAI_API_KEY", "https://api.perplexity.ai"),
    ("SAMBANOVA_API_BASE", "SAMBANOVA_API_KEY", "https://api.sambanova.ai/v1"),
    ("TOGETHER_AI_API_BASE", "TOGETHERAI_API_KEY", "https://api.together.ai/v1"),
    ("VERCEL_AI_GATEWAY_API_BASE", "VERCEL_AI_GATEWAY_API_KEY", "https://ai-gateway.vercel.sh/v1"),
    ("VOLCENGINE_API_BASE", "VOLCENGINE_API_KEY", "https://ark.cn-beijing.volces.com/api/v3"),
    ("XAI_API_BASE", "XAI_API_KEY", "https://api.x.ai/v1"),
    ("ZAI_API_BASE", "ZAI_API_KEY", "https://api.z.ai/api/paas/v4"),
];
const OLLAMA: &str = "OLLAMA_API_BASE";
const GROQ: &str = "GROQ_API_BASE";

/// Servers of the user's own, which have no default host.
const SELF_HOSTED: [&str; 6] = [
    "AZURE_API_BASE",
    "DATABRICKS_API_BASE",
    "HOSTED_VLLM_API_BASE",
    "LITELLM_PROXY_API_BASE",
    "LLAMAFILE_API_BASE",
    "LM_STUDIO_API_BASE",
];

pub fn redirect(launch: &mut Launch<'_>, dotenv: &Dotenv) -> anyhow::Result<()> {
    for (name, key, default) in HOSTED {
        let has_key = variable(key).is_some() || dotenv.sets(key);
        let Some(own) = variable(name).or(has_key.then(|| default.into())) else { continue };
        if !dotenv.decides(launch, &[name]) {
            launch.redirect_other_host(name, &own)?;
            if name == GROQ && variable(name).is_none() {
                // LangChain reads this variable too, as the bare host, and adds `/openai/v1` to it.
                launch.also_serve_last_under("/v1/openai");
            }
        }
    }
    for (name, own) in SELF_HOSTED.into_iter().filter_map(|name| Some((name, variable(name)?))) {
        launch.redirect_other_host(name, &own)?;
    }
    // Ollama's own `OLLAMA_HOST` is left alone, since `ollama serve` would try to listen on the proxy's address.
    if !dotenv.decides(launch, &[OLLAMA]) {
        launch.redirect(Provider::Ollama, OLLAMA, variable(OLLAMA))?;
    }
    // With no base URL, LiteLLM chooses the API's version by the model, and no one URL can stand for that.
    let own = variable("GEMINI_API_BASE");
    if own.is_some() || launch.has_upstream(Provider::Gemini) {
        launch.redirect(Provider::Gemini, "GEMINI_API_BASE", own)?;
    }
    Ok(())
}
