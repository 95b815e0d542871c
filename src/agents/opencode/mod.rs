//! opencode.

mod files;
mod install;
mod wrap;

use std::path::PathBuf;

use serde_json::Value;

use super::agent::{Agent, Place, Resumed};
use super::launch::Launch;
use super::setup::{Compaction, Setup};
use super::wiring::Wiring;

pub struct Opencode;

impl Agent for Opencode {
    fn title(&self) -> &'static str {
        "opencode"
    }

    fn folder(&self) -> anyhow::Result<PathBuf> {
        files::folder()
    }

    fn files(&self) -> anyhow::Result<Vec<PathBuf>> {
        Ok(files::global_files()?.into())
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
        install::wiring()
    }
}
