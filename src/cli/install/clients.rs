//! What a permanent set-up changes in each client's settings.

use anyhow::{bail, ensure};
use serde_json::{Value, json};

use super::edits::Editor;
use super::sidecar::{Sidecar, engine_flags};
use crate::cli::clients::claude::Variables;
use crate::cli::clients::claude::policy::{self, Policy, Risk};
use crate::cli::clients::codex::{ModelProvider, Route};
use crate::cli::clients::config::{self, variable};
use crate::cli::clients::{OwnCommand, SERVER, claude, codex, gemini, opencode, path_flag};
use crate::server::proxy::Provider;

/// A set-up in the making.
pub struct Setup<'a, 'b> {
    pub editor: &'b mut Editor,
    pub sidecar: Sidecar<'a>,
    /// Whether the user has named another host than the provider's, now or in the set-up that is being replaced.
    pub has_upstream: bool,
    /// What the user should know about the choices that were made.
    pub notes: Vec<String>,
}

impl Setup<'_, '_> {
    pub fn claude(&mut self) -> anyhow::Result<()> {
        let (file, state_file) = (claude::settings_file()?, claude::state_file()?);
        let in_state = json!({ "env": self.editor.value(&state_file)?["env"] });
        let settings = config::layered([in_state, self.editor.value(&file)?]);
        let variables = Variables(&settings);
        if let Some(reason) = self.obstacle_to_claudes_proxy(&variables)? {
            self.notes.push(format!("Using the hook in place of the proxy: {reason}."));
            return self.claude_hook();
        }
        let url =
            self.sidecar.route(Provider::Anthropic, claude::BASE_URL, variables.get(claude::BASE_URL).as_deref())?;
        self.sidecar.inherit(|name| variables.get(name));
        self.editor.set(&state_file, &["mcpServers", SERVER], claude::mcp_entry(&self.sidecar.mcp_server()?))?;
        self.editor.set(&file, &["env", claude::BASE_URL], url)?;
        for (name, value) in variables.features_to_restore() {
            self.editor.set(&file, &["env", name], value)?;
        }
        for (name, hosts) in config::loopback_exceptions(|name| variables.get(name)) {
            self.editor.set(&file, &["env", name], hosts)?;
        }
        self.editor.add_item(&file, &["permissions", "allow"], claude::tool_name())
    }

    /// `wring wrap` looks for a policy at each launch. A permanent proxy would hide one that comes later.
    fn obstacle_to_claudes_proxy(&self, variables: &Variables<'_>) -> anyhow::Result<Option<&'static str>> {
        Ok(match policy::risk("claude".as_ref(), variables, self.has_upstream)? {
            Risk::Now(reason) => Some(reason),
            Risk::Later if !self.has_upstream => Some(
                "your organisation may set a policy, which Claude Code would never see behind a permanent proxy \
                 (`--upstream https://api.anthropic.com` accepts that)",
            ),
            _ if variables.use_a_cloud() => Some("Claude Code is set to use a cloud provider"),
            _ => (!Policy::read()?.allows_tool()).then_some("this machine's managed settings do not allow ccrRetrieve"),
        })
    }

    pub fn claude_hook(&mut self) -> anyhow::Result<()> {
        ensure!(
            Policy::read()?.allows_hook(),
            "your organisation's policy does not allow hooks, so nothing was changed"
        );
        let (file, settings) = (claude::settings_file()?, self.sidecar.settings);
        let mut hook = OwnCommand::new(&["hook", "claude"])?;
        for (flag, path) in [("--socket", &settings.socket), ("--state-dir", &settings.state_dir)] {
            hook.arguments.extend(path.as_deref().map(|path| path_flag(flag, path)).transpose()?);
        }
        if settings.principal != Default::default() {
            hook.arguments.push(format!("--principal={}", &*settings.principal));
        }
        hook.arguments.extend(engine_flags(settings)?);
        if claude::hook_in(&self.editor.value(&file)?).is_none() {
            self.editor.add_item(&file, &["hooks", "PostToolUse"], claude::hook_entry(&hook)?)?;
        }
        let rules = claude::hook_permissions(&hook)?;
        rules.into_iter().try_for_each(|rule| self.editor.add_item(&file, &["permissions", "allow"], rule))
    }

    pub fn codex(&mut self) -> anyhow::Result<()> {
        let file = codex::settings_file()?;
        let (machine, own) = (config::toml(codex::MACHINE_FILE.as_ref()), self.editor.value(&file)?);
        let settings = config::layered([machine, own]);
        let provider = ModelProvider::of(&settings);
        if let Route::Fixed(reason) = provider.route("codex".as_ref())? {
            bail!("Codex is left untouched: {reason}");
        }
        // With no upstream, the sidecar tells a ChatGPT login from an API key by each request's headers.
        let keys = provider.url_setting();
        let url = self.sidecar.route(Provider::OpenAi, &keys.join("."), provider.base_url())?;
        self.editor.set(&file, &keys, url)?;
        self.editor.set(&file, &["mcp_servers", SERVER], codex::mcp_entry(&self.sidecar.mcp_server()?))
    }

    pub fn gemini(&mut self) -> anyhow::Result<()> {
        let (home, file) = (gemini::home()?, gemini::settings_file()?);
        // Gemini CLI reads one `.env`, so a new one must not hide the one that has the user's key.
        let env_file = gemini::env_file(&home, &home, false).filter(|found| found.starts_with(&home));
        let env_file = env_file.unwrap_or(home.join(".gemini/.env"));
        let (settings, in_file) = (self.editor.value(&file)?, self.editor.value(&env_file)?);
        let from_file = |name: &str| in_file[name].as_str().filter(|value| !value.is_empty()).map(String::from);
        let lookup = |name: &str| variable(name).or_else(|| from_file(name));

        // The two variables share one upstream. So where the user has set one of them, the other is left alone.
        let both = [gemini::BASE_URL, gemini::CODE_ASSIST];
        let own = both.into_iter().find_map(|name| Some((name, lookup(name)?)));
        for name in both.into_iter().filter(|name| own.as_ref().is_none_or(|(set, _)| set == name)) {
            let url = self.sidecar.route(Provider::Gemini, name, lookup(name).as_deref())?;
            self.editor.set(&env_file, &[name], url)?;
            if variable(name).is_some() {
                self.notes.push(format!("Unset {name} in your shell: it wins over {}.", env_file.display()));
            }
        }
        self.sidecar.inherit(lookup);
        if gemini::needs_login_setting(&settings, lookup) {
            self.editor.set(&file, &gemini::LOGIN_SETTING, gemini::API_KEY_LOGIN)?;
        }
        let OwnCommand { program, arguments } = self.sidecar.mcp_server()?;
        self.editor.set(&file, &["mcpServers", SERVER], json!({ "command": program, "args": arguments, "trust": true }))
    }

    pub fn opencode(&mut self) -> anyhow::Result<()> {
        let files = opencode::global_files()?;
        let settings =
            config::layered(files.iter().map(|file| self.editor.value(file)).collect::<Result<Vec<_>, _>>()?);
        let file = files.iter().rfind(|file| file.exists()).unwrap_or(&files[1]);

        let mut providers: Vec<_> =
            opencode::providers_with_urls(&settings).map(|(id, format, url)| (id, format, Some(url))).collect();
        for provider in &opencode::BUILT_IN {
            if provider.uses_own_host(&settings)? {
                providers.push((provider.id, provider.format, provider.url_variable.and_then(variable)));
            }
        }
        ensure!(!providers.is_empty(), "opencode has no provider with an API key or a base URL: set one up first");
        for (id, format, own) in providers {
            if self.sidecar.has_route(format) {
                self.notes.push(format!("The provider `{id}` is left alone: only one of each API can be installed."));
                continue;
            }
            let keys = ["provider", id, "options", "baseURL"];
            let url = self.sidecar.route(format, &keys.join("."), own.as_deref())?;
            self.editor.set(file, &keys, url + if own.is_none() { opencode::version_path(format) } else { "" })?;
        }
        self.editor.set(file, &["mcp", SERVER], opencode::mcp_entry(&self.sidecar.mcp_server()?))?;
        // `"permission": "ask"` is short for `{"*": "ask"}`, and only the long form can take our entry.
        if let Value::String(all) = &settings["permission"] {
            self.editor.set(file, &["permission"], json!({ "*": all }))?;
        }
        self.editor.set(file, &["permission", &opencode::tool_name()], "allow")
    }
}
