//! Claude Code.

mod doctor;
mod files;
mod hook;
mod install;
mod limits;
mod policy;
mod wrap;

use std::path::PathBuf;

use futures_util::future::LocalBoxFuture;
use serde_json::Value;

pub use self::files::BASE_URL;
pub use self::policy::risk_inside_another_program;
use super::agent::{Agent, Hook, NO_API_KEY, Place, Resumed, Verdict};
use super::launch::Launch;
use super::setup::{Compaction, Editor, Setup};
use super::wiring::Wiring;
use crate::settings::Settings;

pub struct Claude;

impl Agent for Claude {
    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn folder(&self) -> anyhow::Result<PathBuf> {
        files::folder()
    }

    fn files(&self) -> anyhow::Result<Vec<PathBuf>> {
        Ok(vec![files::settings_file()?, files::state_file()?])
    }

    fn log_folders(&self) -> &'static [&'static str] {
        &["projects"]
    }

    fn route(&self, own: &mut Editor, settings: &Settings) -> anyhow::Result<Verdict> {
        install::route(own, settings)
    }

    fn lost_policy(&self, own: &mut Editor) -> anyhow::Result<Option<&'static str>> {
        doctor::lost_policy(own)
    }

    fn useless_levers(&self) -> Vec<(&'static str, &'static str)> {
        Vec::from_iter(files::uses_subscription().then_some(NO_API_KEY))
    }

    fn wrap(&self, launch: &mut Launch<'_>) -> anyhow::Result<()> {
        wrap::prepare(launch)
    }

    fn resumed(&self, launch: &Launch<'_>) -> Resumed {
        wrap::resumed(launch)
    }

    fn install(&self, setup: &mut Setup<'_>) -> anyhow::Result<()> {
        install::proxy(setup)
    }

    fn install_compaction(&self, compaction: Compaction<'_>) -> anyhow::Result<()> {
        install::compaction(compaction)
    }

    fn our_entries(&self, file: &Value) -> Vec<Place> {
        install::our_entries(file)
    }

    fn wiring(&self) -> anyhow::Result<Wiring> {
        doctor::wiring()
    }

    fn hook(&self) -> Option<&dyn Hook> {
        Some(self)
    }
}

impl Hook for Claude {
    fn install(&self, setup: &mut Setup<'_>) -> anyhow::Result<()> {
        install::hook(setup)
    }

    fn answer<'a>(&self, settings: &'a Settings, event: &'a str) -> LocalBoxFuture<'a, anyhow::Result<Option<Value>>> {
        Box::pin(hook::answer(settings, event))
    }
}
