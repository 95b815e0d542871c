//! Claude Code's files, and the settings that give it the tool or the hook.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::agents::command::{OwnCommand, SERVER};
use crate::agents::config;
use crate::server::mcp::TOOL;

pub const BASE_URL: &str = "ANTHROPIC_BASE_URL";
const CLOUDS: [&str; 6] = ["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD"];

/// What Claude Code turns off behind any other base URL than Anthropic's, and the settings that turn it on again.
pub const FEATURES: [(&str, &str); 3] = [
    ("ENABLE_TOOL_SEARCH", "true"),
    ("CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING", "1"),
    ("CLAUDE_CODE_GATEWAY_HINT_HEADERS", "1"),
];

/// Finds a variable as Claude Code would: in the `env` of its settings, and then in the environment.
pub struct Variables<'a>(pub &'a Value);

impl Variables<'_> {
    pub fn in_settings(&self, name: &str) -> Option<String> {
        self.0["env"][name].as_str().map(String::from)
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.in_settings(name).or_else(|| config::variable(name)).filter(|value| !value.is_empty())
    }

    /// Whether it is set to use Claude through a cloud, such as Bedrock.
    pub fn use_a_cloud(&self) -> bool {
        let is_on = |value: String| ["1", "true", "yes", "on"].contains(&value.trim().to_lowercase().as_str());
        CLOUDS.iter().any(|cloud| self.get(&format!("CLAUDE_CODE_USE_{cloud}")).is_some_and(is_on))
    }

    /// Whether, without us, it would talk to Anthropic's own host.
    pub fn lead_to_anthropic(&self) -> bool {
        let is_anthropics = |url: reqwest::Url| url.host_str() == Some("api.anthropic.com");
        !self.use_a_cloud() && self.get(BASE_URL).is_none_or(|url| url.parse().is_ok_and(is_anthropics))
    }

    /// The variables that keep the features that it would have had, but for those that the user has set.
    pub fn features_to_restore(&self) -> Vec<(&'static str, &'static str)> {
        FEATURES.into_iter().filter(|(name, _)| self.lead_to_anthropic() && self.get(name).is_none()).collect()
    }
}

pub fn folder() -> anyhow::Result<PathBuf> {
    config::folder("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn settings_file() -> anyhow::Result<PathBuf> {
    Ok(folder()?.join("settings.json"))
}

/// The user's settings and the open project's, weakest first.
pub fn settings_here() -> Vec<Value> {
    let project = config::variable("CLAUDE_PROJECT_DIR").map(PathBuf::from).unwrap_or_default().join(".claude");
    let in_project = ["settings.json", "settings.local.json"].map(|name| project.join(name));
    settings_file().into_iter().chain(in_project).map(|file| config::json(&file)).filter(Value::is_object).collect()
}

/// It holds the user's MCP servers, the account and the trusted projects.
pub fn state_file() -> anyhow::Result<PathBuf> {
    Ok(config::folder("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"))
}

/// Whether it is logged in to claude.ai, and has no key that it would prefer.
pub fn uses_subscription() -> bool {
    let read = |file: anyhow::Result<PathBuf>| file.map(|file| config::json(&file)).unwrap_or_default();
    let (state, settings) = (read(state_file()), read(settings_file()));
    let has_key = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"].iter().any(|it| Variables(&settings).get(it).is_some())
        || settings["apiKeyHelper"].is_string();
    // On macOS the login itself is in the keychain.
    let has_login = state["oauthAccount"]["billingType"].as_str().is_some_and(|kind| kind.contains("subscription"))
        || read(folder().map(|folder| folder.join(".credentials.json")))["claudeAiOauth"]["subscriptionType"]
            .is_string();
    has_login && !has_key
}

/// The variables that make Claude Code compact at this many tokens.
///
/// It takes a window of at least 100,000, keeps 20,000 of that for the summary, and compacts 13,000 before the rest is
/// full, or at a percentage of the rest if that comes first.
pub fn compaction_variables(tokens: u64) -> [(&'static str, String); 2] {
    let window = (tokens + 20_000 + 13_000).max(100_000);
    let percent = if window > 100_000 { 100.0 } else { 100.0 * tokens as f64 / (window - 20_000) as f64 };
    [("CLAUDE_CODE_AUTO_COMPACT_WINDOW", window.to_string()), ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", percent.to_string())]
}

pub fn tool_name() -> String {
    format!("mcp__{SERVER}__{TOOL}")
}

pub fn mcp_entry(server: &OwnCommand) -> Value {
    json!({ "command": server.program, "args": server.arguments })
}

/// An item for `hooks.PostToolUse`.
pub fn hook_entry(hook: &OwnCommand) -> anyhow::Result<Value> {
    Ok(json!({ "matcher": "Bash|mcp__.*", "hooks": [{ "type": "command", "command": hook.for_shell()? }] }))
}

/// The items for `permissions.allow` that let the model undo a hook's cut. The hook names `wring` by its whole path
/// where it is not on `PATH`.
pub fn hook_permissions(hook: &OwnCommand) -> anyhow::Result<[String; 2]> {
    Ok(["wring".into(), shlex::try_quote(&hook.program)?].map(|program| format!("Bash({program} retrieve:*)")))
}

/// The words of the command in these settings that runs our hook, if there is one.
pub fn hook_in(settings: &Value) -> Option<Vec<String>> {
    config::items(&settings["hooks"]["PostToolUse"]).flat_map(|entry| config::items(&entry["hooks"])).find_map(our_hook)
}

/// The words of one hook's command, if it runs `wring hook claude`. Other programs have such a command too.
pub fn our_hook(hook: &Value) -> Option<Vec<String>> {
    let words = shlex::split(hook["command"].as_str()?)?;
    let program = &words[..words.windows(2).position(|pair| pair == ["hook", "claude"])?];
    let is_ours = |word: &String| word.rsplit('/').next().is_some_and(|name| name.contains("wring"));
    program.iter().any(is_ours).then_some(words)
}
