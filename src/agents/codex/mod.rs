//! Codex.

mod doctor;
mod files;
mod install;
mod policy;
mod wrap;

use std::path::PathBuf;

use serde_json::Value;

use super::agent::{Agent, NO_API_KEY, NOT_ANTHROPIC, Place, Resumed, Verdict};
use super::launch::Launch;
use super::setup::{Compaction, Editor, Setup};
use super::wiring::Wiring;
use crate::settings::Settings;

pub struct Codex;

impl Agent for Codex {
    fn title(&self) -> &'static str {
        "Codex"
    }

    fn folder(&self) -> anyhow::Result<PathBuf> {
        files::folder()
    }

    fn files(&self) -> anyhow::Result<Vec<PathBuf>> {
        Ok(vec![files::settings_file()?])
    }

    fn log_folders(&self) -> &'static [&'static str] {
        &["sessions", "archived_sessions"]
    }

    fn route(&self, own: &mut Editor, _: &Settings) -> anyhow::Result<Verdict> {
        Ok(install::obstacle(own.value(&files::settings_file()?)?)?.map_or(Verdict::Proxy, Verdict::Untouched))
    }

    fn lost_policy(&self, own: &mut Editor) -> anyhow::Result<Option<&'static str>> {
        doctor::lost_policy(own)
    }

    fn useless_levers(&self) -> Vec<(&'static str, &'static str)> {
        [NOT_ANTHROPIC].into_iter().chain(files::uses_subscription().then_some(NO_API_KEY)).collect()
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

    fn install_compaction(&self, mut compaction: Compaction<'_>) -> anyhow::Result<()> {
        compaction.set(&files::settings_file()?, &[files::COMPACTION_SETTING], compaction.tokens)
    }

    fn our_entries(&self, file: &Value) -> Vec<Place> {
        install::our_entries(file)
    }

    fn wiring(&self) -> anyhow::Result<Wiring> {
        doctor::wiring()
    }
}
