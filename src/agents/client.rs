//! The clients that we know.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Route, Verdict};
use super::command::on_path;
use super::setup::{Editor, Receipts};
use super::{claude, codex, gemini, opencode};
use crate::settings::Settings;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Client {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

impl Client {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Opencode];

    pub fn of(program: &OsStr) -> Option<Self> {
        Self::ALL.into_iter().find(|client| Path::new(program).file_stem() == Some(client.name().as_ref()))
    }

    /// The name of its program, and of its section in the settings file.
    pub fn name(self) -> &'static str {
        crate::settings::CLIENTS[self as usize]
    }

    pub(super) fn agent(self) -> &'static dyn Agent {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Gemini => &gemini::Gemini,
            Self::Opencode => &opencode::Opencode,
        }
    }

    pub(super) fn receipts(self) -> anyhow::Result<Receipts> {
        Receipts::of(self.name(), &self.agent().folder()?)
    }

    /// The folders in which it keeps its logs, of those that exist.
    pub fn logs(self) -> Vec<PathBuf> {
        let Ok(folder) = self.agent().folder() else { return Vec::new() };
        self.agent().log_folders().iter().map(|name| folder.join(name)).filter(|path| path.is_dir()).collect()
    }

    /// The route that it has been installed with, or else the one that `wring install` would give it. To find that out
    /// the client may be run, which takes about a second. One that is not on this machine is taken to get the proxy.
    pub fn route(self, settings: &Settings) -> Route {
        let find = || match self.receipts()?.read()? {
            Some(receipt) if receipt.port.is_some() => Ok(Route::Proxy),
            Some(receipt) if receipt.has_hook() => Ok(Route::Hook),
            _ if on_path(self.name()).is_none() => Ok(Route::Proxy),
            _ => anyhow::Ok(match self.agent().route(&mut Editor::default(), &settings.for_client(self.name())?)? {
                Verdict::Proxy => Route::Proxy,
                Verdict::Hook(_) => Route::Hook,
                Verdict::Untouched(_) => Route::Untouched,
            }),
        };
        // What cannot be read cannot be installed into either.
        find().unwrap_or(Route::Untouched)
    }

    /// The reply to an event of its hook, or `None` to leave the result as it is.
    pub async fn answer_hook(self, settings: &Settings, event: &str) -> anyhow::Result<Option<serde_json::Value>> {
        match self.agent().hook() {
            Some(hook) => hook.answer(settings, event).await,
            None => Ok(None),
        }
    }
}
