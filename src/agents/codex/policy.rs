//! The route that an organisation gives Codex.
//!
//! A ChatGPT workspace may be tied to a region, and may send Codex settings that name a gateway. Those settings are
//! weaker than the user's own and than `-c`, so a base URL of ours would override them in silence.

use std::ffi::OsStr;
use std::path::Path;

use serde_json::{Value, json};

use super::files::{self, BACKEND_PATH, CHATGPT, MACHINE_FILE, ModelProvider};
use crate::agents::ask;
use crate::agents::config::{self, variable};

/// An administrator's files that may move the login to the keychain, or decide the route.
const MANAGED_FILES: [&str; 3] = [
    "/etc/codex/managed_config.toml",
    "/etc/codex/requirements.toml",
    "/Library/Managed Preferences/com.openai.codex.plist",
];
/// The kinds of layer that we read from the files ourselves, or that are our own question's.
const LOCAL_LAYERS: [&str; 5] = ["system", "user", "project", "sessionFlags", "packagedDefaults"];
const WORKSPACE_LAYER: &str = "enterpriseManaged";

/// Where Codex would send its requests without us.
#[derive(PartialEq)]
pub enum Destination {
    /// To the base URL in its settings, or to OpenAI's API.
    BaseUrl,
    /// To ChatGPT's global backend.
    ChatGpt,
    /// Somewhere that a proxy cannot follow, for this reason.
    Fixed(&'static str),
}

pub struct Assessment {
    /// The machine's, the workspace's and the user's, merged as Codex would.
    pub settings: Value,
    pub destination: Destination,
    /// The workspace's settings choose the provider or its base URL, and may choose another tomorrow.
    pub is_workspaces_choice: bool,
}

/// `own` has the user's settings.
pub fn assess(program: &OsStr, own: Value) -> anyhow::Result<Assessment> {
    let machine = config::toml(MACHINE_FILE.as_ref());
    let local = config::layered([machine.clone(), own.clone()]);
    let login = config::json(&files::folder()?.join("auth.json"));
    let is_api_key = login["OPENAI_API_KEY"].is_string() && login["tokens"].is_null();
    let may_have_workspace = (login.is_object() && !is_api_key)
        || local["cli_auth_credentials_store"].as_str().is_some_and(|store| store != "file")
        || variable("CODEX_ACCESS_TOKEN").is_some();
    let is_asked = may_have_workspace || MANAGED_FILES.iter().any(|file| Path::new(file).exists());
    let answer = is_asked.then(|| Answer::of(program, &local));

    let workspace = config::layered(answer.iter().flat_map(|it| it.layers(|kind| kind == WORKSPACE_LAYER)));
    let settings = config::layered([machine, workspace.clone(), own.clone()]);
    let provider = ModelProvider::of(&settings);
    let is_workspaces = |keys: &[&str]| !config::at(&workspace, keys).is_null() && config::at(&own, keys).is_null();
    let is_workspaces_choice =
        is_workspaces(&provider.url_setting()) || (!provider.is_built_in() && is_workspaces(&["model_provider"]));

    // Codex routes by workspace only on a base URL of ChatGPT's own, which a proxy's is not.
    let is_chatgpts = |url: &str| url.starts_with("https:") && url.trim_end_matches('/').ends_with(BACKEND_PATH);
    let follows_login = provider.uses_login() && provider.base_url().is_none_or(is_chatgpts);
    let without_login = || match is_api_key || files::has_key_variable() || !ask::may_log_in() {
        true => Destination::BaseUrl,
        false => Destination::Fixed("you have yet to log in, and your workspace may be tied to a region"),
    };
    let destination = match &answer {
        Some(answer) if !answer.config["layers"].is_array() => {
            Destination::Fixed("Codex could not load your workspace's settings, which may name a gateway")
        }
        Some(answer) if answer.pins(&provider) => Destination::Fixed("your administrator has fixed its provider"),
        _ if !provider.can_be_proxied() => {
            Destination::Fixed("this provider cannot be proxied without a table of its own in `model_providers`")
        }
        _ if !follows_login => Destination::BaseUrl,
        _ => answer.and_then(|answer| answer.workspace_route()).unwrap_or_else(without_login),
    };
    Ok(Assessment { settings, destination, is_workspaces_choice })
}

/// What Codex's app server says. It looks the workspace up as Codex itself does before a request.
struct Answer {
    account: Value,
    config: Value,
    requirements: Value,
}

impl Answer {
    fn of(program: &OsStr, settings: &Value) -> Self {
        let mut command = ask::command(program);
        command.args(["app-server", "-c", "model_provider=openai"]);
        for name in ["chatgpt_base_url", "cli_auth_credentials_store"] {
            if let Some(value) = settings.get(name) {
                command.args(["-c", &format!("{name}={value}")]);
            }
        }
        let hello = json!({ "clientInfo": ask::client_info(), "capabilities": { "experimentalApi": true } });
        let messages = [
            json!({ "id": 1, "method": "initialize", "params": hello }),
            json!({ "method": "initialized" }),
            json!({ "id": 2, "method": "account/read", "params": {} }),
            json!({ "id": 3, "method": "config/read", "params": { "includeLayers": true } }),
            json!({ "id": 4, "method": "configRequirements/read" }),
        ];
        let [_, account, config, requirements] = ask::call(&mut command, &messages);
        Self { account, config, requirements: requirements["requirements"].clone() }
    }

    /// The settings of some kinds of layer, weakest first.
    fn layers(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Value> {
        let layers = self.config["layers"].as_array().into_iter().flatten().rev();
        let wanted = layers.filter(|layer| is_wanted(layer["name"]["type"].as_str().unwrap_or_default()));
        wanted.map(|layer| layer["config"].clone()).collect()
    }

    /// Whether a requirement, or a layer that may be stronger than ours, decides where the provider's requests go.
    fn pins(&self, provider: &ModelProvider<'_>) -> bool {
        let others = config::layered(self.layers(|kind| kind != WORKSPACE_LAYER && !LOCAL_LAYERS.contains(&kind)));
        let required = [&self.requirements["modelProvider"], &self.requirements["modelProviders"][provider.id]];
        let managed = [&others["model_provider"], config::at(&others, &provider.url_setting())];
        required.into_iter().chain(managed).any(|value| !value.is_null())
    }

    /// `None` if nobody is logged in.
    fn workspace_route(&self) -> Option<Destination> {
        let routing = &self.account["workspaceRouting"];
        let is_global = routing["backendOrigin"] == CHATGPT && routing["accountRoutingOverride"] == "NO_CONSTRAINT";
        Some(match self.account.get("account") {
            None => Destination::Fixed("Codex could not look up your workspace, which may be tied to a region"),
            Some(Value::Null) => return None,
            Some(_) if is_global => Destination::ChatGpt,
            Some(_) if routing.is_null() => Destination::BaseUrl,
            Some(_) => {
                Destination::Fixed("your ChatGPT workspace has a route of its own, which Codex drops behind a proxy")
            }
        })
    }
}
