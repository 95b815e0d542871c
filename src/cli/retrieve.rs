//! `wring retrieve`

use super::sidecar::Sidecar;
use super::{Settings, block_on, emit};
use crate::ccr::{Hash, Query};

#[derive(clap::Args)]
pub struct Retrieve {
    /// The 24 hex digits after `hash=` in a marker
    hash: Hash,
    #[command(flatten)]
    query: Query,
}

impl Retrieve {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let settings = Settings { pipeline: None, ..settings.clone() };
        emit(block_on(async { Sidecar::open(&settings).await?.retrieve(self.hash, &self.query).await })?)
    }
}
