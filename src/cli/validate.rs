//! `wring validate`

use std::path::PathBuf;

use super::{Settings, emit};
use crate::graph::Source;

#[derive(clap::Args)]
pub struct Validate {
    /// The pipeline files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Validate {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let registry = settings.registry()?;
        let mut faults = Vec::new();
        for file in self.files {
            match Source::File(file.clone()).plan(&registry) {
                Ok(plan) => {
                    let stages: Vec<_> = plan.stages.iter().map(|stage| stage.name.as_str()).collect();
                    emit(format!("{}: valid, with stages [{}]\n", file.display(), stages.join(", ")))?;
                }
                Err(fault) => faults.push(fault.to_string()),
            }
        }
        anyhow::ensure!(faults.is_empty(), faults.join("\nwring: "));
        Ok(())
    }
}
