//! An organisation's policy for Claude Code.
//!
//! Claude Code applies a policy from Anthropic's server only while it talks to Anthropic's own host, so a proxy would
//! switch that policy off. A policy in this machine's files still applies, but may forbid the proxy, the tool or hooks.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::files::{self, BASE_URL, Variables};
use super::limits;
use crate::agents::{ask, config};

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
const RULE_IS_LOST: &str = "your organisation's policy does not apply behind a proxy";

/// What a proxy would cost.
pub enum Risk {
    None,
    /// The account's organisation has no policy now, and may set one at any time.
    Later,
    /// A policy would be lost, or may be, for this reason.
    Now(&'static str),
}

/// What `claude doctor` says of the account that is in use.
#[derive(PartialEq)]
enum Account {
    /// A plan that no organisation can set a policy for.
    Personal,
    /// It has no credential with which it looks for a policy.
    None,
    /// Its organisation's policy has been fetched and saved, and has no settings in it.
    Organisation,
    /// Any other answer.
    Doubtful,
}

/// The policy that can be seen on this machine.
pub struct Policy {
    /// The administrator's files. One that cannot be read is `null`.
    machine: Vec<Value>,
    /// Claude Code's copies of what the server last sent. They may be left over from another login.
    server: Option<Value>,
    limits: Option<Value>,
}

impl Policy {
    pub fn read() -> anyhow::Result<Self> {
        let read = |path: PathBuf| path.exists().then(|| config::json(&path));
        let (machine, own) = (Path::new(MACHINE_FOLDER), files::folder()?);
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

    /// What a proxy would cost the user of `program`, and the policy that applies to that user. A copy on disk may be
    /// missing, old or another login's, so Claude Code is asked to look.
    ///
    /// With `has_upstream` the user has named another host, and an API key is taken to be for that host.
    pub fn assess(program: &OsStr, variables: &Variables<'_>, has_upstream: bool) -> anyhow::Result<(Risk, Self)> {
        let on_disk = Self::read()?;
        if on_disk.machine.iter().any(decides_route) {
            return Ok((Risk::Now("this machine's managed settings may decide where requests go"), on_disk));
        }
        if OWN_CONNECTION.iter().any(|name| variables.get(name).is_some()) {
            let reason =
                "Claude Code is set to connect in a way that a proxy cannot, such as with a client certificate";
            return Ok((Risk::Now(reason), on_disk));
        }
        if !variables.lead_to_anthropic() {
            return Ok((Risk::None, on_disk));
        }
        let has_key = variables.get("ANTHROPIC_API_KEY").is_some();
        let has_account = has_login(variables)? || (has_key && !has_upstream) || on_disk.has_rule_from_server();
        // On macOS a login is in the keychain, and may have left no trace in a file.
        let is_asked = has_account || cfg!(target_os = "macos");
        let answer = is_asked.then(|| ask_claude(program, has_upstream)).flatten();
        let account = answer.unwrap_or(if has_account { Account::Doubtful } else { Account::None });

        let policy = Self::read()?;
        let has_token = variables.get("ANTHROPIC_AUTH_TOKEN").is_some() || variables.0["apiKeyHelper"].is_string();
        let risk = match account {
            Account::Personal => return Ok((Risk::None, Self { server: None, limits: None, ..policy })),
            _ if policy.has_rule_from_server() => Risk::Now(RULE_IS_LOST),
            Account::Organisation => Risk::Later,
            Account::Doubtful => Risk::Now(
                "`claude doctor` does not rule out a policy of your organisation's, which a proxy would turn off",
            ),
            Account::None if has_key || has_token || has_upstream || !ask::may_log_in() => Risk::None,
            Account::None => Risk::Now("you have yet to log in, and your organisation may have a policy"),
        };
        Ok((risk, policy))
    }

    fn has_rule_from_server(&self) -> bool {
        let has_settings = |settings: &Value| settings.as_object().is_none_or(|it| !it.is_empty());
        self.server.as_ref().is_some_and(has_settings) || self.limits.as_ref().is_some_and(limits::has_rule)
    }

    pub fn allows_tool(&self) -> bool {
        !Path::new(MACHINE_FOLDER).join("managed-mcp.json").exists() && !self.sets_any(&TOOL_KEYS)
    }

    /// Why no hook would run, under this policy and with the user's own settings.
    pub fn obstacle_to_hook(&self, own: &Value) -> Option<&'static str> {
        match self.sets_any(&HOOK_KEYS) {
            true => Some("your organisation's policy does not allow hooks"),
            false => (own["disableAllHooks"] == true).then_some("your settings have `disableAllHooks`"),
        }
    }

    /// Whether the model can count on `wring retrieve` in its shell, by the policy and by the user's own settings. A
    /// sandbox cannot reach the store.
    pub fn allows_retrieval_in_shell(&self) -> bool {
        let own = files::settings_here();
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

/// Why Claude Code would lose a policy if another program ran it, as `npx`, a script or the Claude Agent SDK do. The
/// program may have nothing to do with it, so `claude` is asked only where the files show a rule, or `is_named`.
pub fn risk_inside_another_program(is_named: bool, has_upstream: bool) -> Option<&'static str> {
    let (variables, on_disk) = (Variables(&Value::Null), Policy::read().ok()?);
    let may_have_rule = on_disk.has_rule_from_server() || on_disk.machine.iter().any(decides_route);
    if !variables.lead_to_anthropic() || !(may_have_rule || is_named) {
        return None;
    }
    match Policy::assess("claude".as_ref(), &variables, has_upstream).ok()? {
        (Risk::Now(reason), _) => Some(reason),
        _ => None,
    }
}

fn has_login(variables: &Variables<'_>) -> anyhow::Result<bool> {
    let state = config::json(&files::state_file()?);
    Ok(state["oauthAccount"].is_object()
        || state["primaryApiKey"].is_string()
        || files::folder()?.join(".credentials.json").exists()
        || config::folder("XDG_CONFIG_HOME", ".config")?.join("anthropic").exists()
        || ["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_CONFIG_DIR"].iter().any(|name| variables.get(name).is_some()))
}

/// `claude doctor` fetches both parts of the policy, saves them, and has a line for each. `None` if it gives neither.
fn ask_claude(program: &OsStr, has_upstream: bool) -> Option<Account> {
    let mut command = ask::command(program);
    if has_upstream {
        command.env_remove("ANTHROPIC_API_KEY");
    }
    // An earlier `wring install` may have put a base URL in its settings.
    command.arg(format!("--settings={}", json!({ "env": { BASE_URL: "https://api.anthropic.com" } })));
    command.arg("doctor").env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    let (mut settings, mut limits) = (None, None);
    ask::answer(&mut command, "", |line| {
        let after = |label| line.split_once(label).map(|(_, status): (_, &str)| status.trim().to_owned());
        settings = settings.take().or(after("Managed settings (remote):"));
        limits = limits.take().or(after("Organization policy:"));
        (settings.is_some() && limits.is_some()).then_some(())
    });
    let settings = settings?;
    // Older versions have no line for the limits, which matters only where there may be some.
    let limits_say = |words| limits.as_ref().map(|status| status.starts_with(words));
    Some(if settings.contains("requires an Enterprise or Team") && limits_say("not applicable") != Some(false) {
        Account::Personal
    } else if settings.contains("no usable credentials") && limits_say("not fetched") != Some(false) {
        Account::None
    } else if settings.contains("none configured") && limits_say("Loaded from") == Some(true) {
        Account::Organisation
    } else {
        Account::Doubtful
    })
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
