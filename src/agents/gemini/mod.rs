//! Gemini CLI.

mod files;
mod install;
mod mirror;
mod view;
mod wrap;

use std::path::PathBuf;

use serde_json::Value;

use super::agent::{Agent, NOT_ANTHROPIC, Place, Resumed};
use super::launch::Launch;
use super::setup::{Compaction, Setup};
use super::wiring::Wiring;

pub struct Gemini;

impl Agent for Gemini {
    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn folder(&self) -> anyhow::Result<PathBuf> {
        Ok(files::home()?.join(".gemini"))
    }

    fn files(&self) -> anyhow::Result<Vec<PathBuf>> {
        Ok(vec![files::settings_file()?, files::own_env_file()?])
    }

    fn useless_levers(&self) -> Vec<(&'static str, &'static str)> {
        vec![NOT_ANTHROPIC, ("keep-warm", "Gemini states no lifetime that a read renews")]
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
        let share = files::compaction_share(compaction.tokens);
        compaction.set(&files::settings_file()?, &files::COMPACTION_SETTING, share)
    }

    fn our_entries(&self, file: &Value) -> Vec<Place> {
        install::our_entries(file)
    }

    fn wiring(&self) -> anyhow::Result<Wiring> {
        install::wiring()
    }
}
