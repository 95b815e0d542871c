//! An organisation's policy for Claude Code.
//!
//! Claude Code applies a policy from Anthropic's server only while it talks to Anthropic's own host, so a proxy would
//! switch that policy off. A policy in this machine's files still applies, but may forbid the proxy, the tool or hooks.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{BASE_URL, Variables};
use crate::cli::clients::{ask, config, may_log_in};

const MACHINE_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };
/// Where device management puts a policy on macOS, for the machine and in a folder for each user.
const PROFILES: &str = "/Library/Managed Preferences";
const PROFILE: &str = "com.anthropic.claudecode.plist";

/// A managed key with one of these in its name may decide where requests go, as `allowedProviders` does.
const ROUTE_WORDS: [&str; 7] =
    ["provider", "login", "signin", "gateway", "inference", "remotesettings", "policyhelper"];
/// Managed keys under which a server from the command line is refused, or its tool cannot be approved.
const TOOL_KEYS: [&str; 5] = [
    "disableSideloadFlags",
    "allowManagedPermissionRulesOnly",
    "allowManagedMcpServersOnly",
    "allowedMcpServers",
    "strictPluginOnlyCustomization",
];
const HOOK_KEYS: [&str; 3] = ["allowManagedHooksOnly", "disableAllHooks", "strictPluginOnlyCustomization"];
/// Variables that tie Claude Code to a connection of its own.
const OWN_CONNECTION: [&str; 3] = ["CLAUDE_CODE_CLIENT_CERT", "ANTHROPIC_UNIX_SOCKET", "CLAUDE_CODE_USE_GATEWAY"];

/// What a proxy would cost.
pub enum Risk {
    None,
    /// The account's organisation has no policy now, and may set one at any time.
    Later,
    /// A policy would be lost, or may be, for this reason.
    Now(&'static str),
}

/// The policy that can be seen on this machine.
pub struct Policy {
    /// The administrator's files. One that cannot be read is `null`.
    machine: Vec<Value>,
    /// Claude Code's copies of what the server last sent.
    server: Option<Value>,
    limits: Option<Value>,
}

impl Policy {
    pub fn read() -> anyhow::Result<Self> {
        let read = |path: PathBuf| path.exists().then(|| config::json(&path));
        let (machine, own) = (Path::new(MACHINE_FOLDER), super::folder()?);
        let drop_ins =
            entries(&machine.join("managed-settings.d")).filter(|it| it.extension() == Some("json".as_ref()));
        let profiles = entries(PROFILES.as_ref()).chain([PROFILES.into()]).map(|folder| folder.join(PROFILE));
        let files = drop_ins.chain([machine.join("managed-settings.json")]).chain(profiles);
        Ok(Self {
            machine: files.filter_map(read).collect(),
            server: read(own.join("remote-settings.json")),
            limits: read(own.join("policy-limits.json")),
        })
    }

    /// Why a proxy would cost a policy, going by the files alone.
    pub fn conflict(&self, variables: &Variables<'_>) -> Option<&'static str> {
        let limits_something = |limits: &Value| {
            let mut restrictions = config::members(&limits["restrictions"]);
            !limits.is_object()
                || restrictions.any(|(_, it)| it["allowed"] != true)
                || config::items(&limits["compliance_taints"]).next().is_some()
        };
        let has_settings = |settings: &Value| settings.as_object().is_none_or(|it| !it.is_empty());
        let is_managed =
            self.server.as_ref().is_some_and(has_settings) || self.limits.as_ref().is_some_and(limits_something);
        if is_managed && variables.lead_to_anthropic() {
            return Some("your organisation's policy does not apply behind a proxy");
        }
        self.machine.iter().any(decides_route).then_some("this machine's managed settings may decide where requests go")
    }

    pub fn allows_tool(&self) -> bool {
        !Path::new(MACHINE_FOLDER).join("managed-mcp.json").exists() && !self.sets_any(&TOOL_KEYS)
    }

    pub fn allows_hook(&self) -> bool {
        !self.sets_any(&HOOK_KEYS)
    }

    /// Whether the model can count on `wring retrieve` in its shell, by the policy and by the user's own settings. A
    /// sandbox cannot reach the store.
    pub fn allows_retrieval_in_shell(&self) -> bool {
        let project = config::variable("CLAUDE_PROJECT_DIR").map(PathBuf::from).unwrap_or_default().join(".claude");
        let files = super::settings_file()
            .into_iter()
            .chain(["settings.json", "settings.local.json"].map(|name| project.join(name)));
        let own: Vec<_> = files.map(|file| config::json(&file)).filter(Value::is_object).collect();
        let blocks = |settings: &Value| {
            let rules = ["deny", "ask"].into_iter().flat_map(|list| config::items(&settings["permissions"][list]));
            !settings.is_object()
                || settings["sandbox"]["enabled"] == true
                || rules
                    .filter_map(Value::as_str)
                    .any(|rule| ["Bash", "Bash(*)"].contains(&rule) || rule.contains("wring"))
        };
        !self.sets_any(&["allowManagedPermissionRulesOnly"]) && !self.layers().chain(&own).any(blocks)
    }

    fn layers(&self) -> impl Iterator<Item = &Value> {
        self.machine.iter().chain(&self.server)
    }

    fn sets_any(&self, keys: &[&str]) -> bool {
        self.layers().any(|layer| keys.iter().any(|key| !layer[key].is_null() && layer[key] != false))
    }
}

/// What a proxy would cost the user of `program`. A copy on disk may be missing or old, so Claude Code is asked to look.
///
/// With `has_upstream` the user has named another host, and an API key is taken to be for that host.
pub fn risk(program: &OsStr, variables: &Variables<'_>, has_upstream: bool) -> anyhow::Result<Risk> {
    if let Some(reason) = Policy::read()?.conflict(variables) {
        return Ok(Risk::Now(reason));
    }
    if OWN_CONNECTION.iter().any(|name| variables.get(name).is_some()) {
        return Ok(Risk::Now(
            "Claude Code is set to connect in a way that a proxy cannot, such as with a client certificate",
        ));
    }
    if !variables.lead_to_anthropic() {
        return Ok(Risk::None);
    }
    let state = config::json(&super::state_file()?);
    let has_login = state["oauthAccount"].is_object()
        || state["primaryApiKey"].is_string()
        || super::folder()?.join(".credentials.json").exists()
        || config::folder("XDG_CONFIG_HOME", ".config")?.join("anthropic").exists()
        || ["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_CONFIG_DIR"].iter().any(|name| variables.get(name).is_some());
    let has_key = variables.get("ANTHROPIC_API_KEY").is_some();
    if has_login || (has_key && !has_upstream) {
        let risk = ask_claude(program, has_upstream);
        return Ok(Policy::read()?.conflict(variables).map_or(risk, Risk::Now));
    }
    let has_token = variables.get("ANTHROPIC_AUTH_TOKEN").is_some() || variables.0["apiKeyHelper"].is_string();
    Ok(match has_key || has_token || has_upstream || !may_log_in() {
        true => Risk::None,
        false => Risk::Now("you have yet to log in, and your organisation may have a policy"),
    })
}

/// `claude doctor` fetches the policy, saves it, and says what it found. An answer that we do not know is a doubt.
fn ask_claude(program: &OsStr, has_upstream: bool) -> Risk {
    let mut command = ask::command(program);
    if has_upstream {
        command.env_remove("ANTHROPIC_API_KEY");
    }
    // An earlier `wring install` may have put a base URL in its settings.
    command.arg(format!("--settings={}", json!({ "env": { BASE_URL: "https://api.anthropic.com" } })));
    command.arg("doctor").env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    let status =
        ask::answer(&mut command, "", |line| Some(line.split_once("Managed settings (remote):")?.1.to_owned()));
    let says = |words: &str| status.as_ref().is_some_and(|status| status.contains(words));
    if says("requires an Enterprise or Team subscription") || says("no usable credentials") {
        Risk::None
    } else if says("none configured") {
        Risk::Later
    } else {
        Risk::Now("`claude doctor` does not rule out a policy of your organisation's, which a proxy would turn off")
    }
}

fn decides_route(settings: &Value) -> bool {
    let is_route_key = |key: &String| ROUTE_WORDS.iter().any(|word| key.to_lowercase().contains(word));
    let is_route_variable = |name: &String| name.ends_with("_BASE_URL") || name.starts_with("CLAUDE_CODE_USE_");
    !settings.is_object()
        || config::members(settings).any(|(key, _)| is_route_key(key))
        || config::members(&settings["env"]).any(|(name, _)| is_route_variable(name))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
