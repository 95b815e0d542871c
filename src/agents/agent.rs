//! The trait behind which each client's folder stands.

use std::path::PathBuf;

use futures_util::future::LocalBoxFuture;
use serde_json::Value;

use super::launch::Launch;
use super::setup::{Compaction, Editor, Setup};
use super::wiring::Wiring;
use crate::settings::Settings;

pub const NOT_ANTHROPIC: (&str, &str) = ("add-cache-control", "it is for Anthropic's API");
pub const NO_API_KEY: (&str, &str) = ("keep-warm", "it needs an API key, and this is a subscription's login");

/// How a client's text reaches us.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Proxy,
    Hook,
    Untouched,
}

/// A route, with the reason why it is not the proxy.
pub enum Verdict {
    Proxy,
    Hook(&'static str),
    Untouched(&'static str),
}

/// The earlier conversation that a launch takes up.
pub enum Resumed {
    Nothing,
    /// With the session id that the client sends.
    Conversation(String),
    /// One that the user has yet to pick, or whose id we cannot tell.
    Unknown,
}

impl Resumed {
    pub fn of(id: Option<String>) -> Self {
        id.map_or(Self::Unknown, Self::Conversation)
    }
}

/// The keys that lead to a value in a settings file. A number is a place in a list.
pub type Place = Vec<String>;

pub trait Agent {
    /// What its makers call it.
    fn title(&self) -> &'static str;

    /// The folder of its own settings.
    fn folder(&self) -> anyhow::Result<PathBuf>;

    /// The files that [`install`](Self::install) may edit.
    fn files(&self) -> anyhow::Result<Vec<PathBuf>>;

    /// The folders, inside its own, that have logs which `wring replay` reads.
    fn log_folders(&self) -> &'static [&'static str] {
        &[]
    }

    /// The route that a permanent set-up may take under the organisation's policy. `own` has the client's settings as
    /// they are without us.
    fn route(&self, _own: &mut Editor, _settings: &Settings) -> anyhow::Result<Verdict> {
        Ok(Verdict::Proxy)
    }

    /// The rule of the organisation's that a permanent proxy, already in place, is overriding now.
    fn lost_policy(&self, _own: &mut Editor) -> anyhow::Result<Option<&'static str>> {
        Ok(None)
    }

    /// The levers of the proxy's that are known to do nothing for it, with the login that it has, and why.
    fn useless_levers(&self) -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }

    /// Points one launch at its proxy, and gives the model `ccrRetrieve`.
    fn wrap(&self, launch: &mut Launch<'_>) -> anyhow::Result<()>;

    fn resumed(&self, launch: &Launch<'_>) -> Resumed;

    /// Does what [`wrap`](Self::wrap) does for good, in the client's settings.
    fn install(&self, setup: &mut Setup<'_>) -> anyhow::Result<()>;

    fn install_compaction(&self, compaction: Compaction<'_>) -> anyhow::Result<()>;

    /// What `install` writes, recognised in one of the [`files`](Self::files) by what it is, in the order of the file.
    fn our_entries(&self, file: &Value) -> Vec<Place>;

    fn wiring(&self) -> anyhow::Result<Wiring>;

    fn hook(&self) -> Option<&dyn Hook> {
        None
    }
}

/// A client's way of handing us a tool's result with no proxy.
pub trait Hook {
    fn install(&self, setup: &mut Setup<'_>) -> anyhow::Result<()>;

    /// The reply to an event, or `None` to leave the result as it is.
    fn answer<'a>(&self, settings: &'a Settings, event: &'a str) -> LocalBoxFuture<'a, anyhow::Result<Option<Value>>>;
}

pub fn place(keys: &[&str]) -> Place {
    keys.iter().map(|key| key.to_string()).collect()
}

pub fn is_uuid(text: &str) -> bool {
    text.len() == 36 && text.chars().all(|character| character.is_ascii_hexdigit() || character == '-')
}
