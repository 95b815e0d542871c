//! `wring validate`

use std::path::{Path, PathBuf};

use super::output::emit;
use crate::engines::Registry;
use crate::graph::{Source, is_filter_file};
use crate::settings::{Settings, load_filters};

#[derive(clap::Args)]
pub struct Validate {
    /// The pipeline files, or filter files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Validate {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let registry = settings.registry()?;
        let mut faults = Vec::new();
        for file in self.files {
            match check(&file, &registry) {
                Ok(verdict) => emit(format!("{}: {verdict}\n", file.display()))?,
                Err(fault) => faults.push(format!("{fault:#}")),
            }
        }
        anyhow::ensure!(faults.is_empty(), faults.join("\nwring: "));
        Ok(())
    }
}

/// What to say of a valid file. Its warnings go to standard error.
fn check(file: &Path, registry: &Registry) -> anyhow::Result<String> {
    let document = std::fs::read_to_string(file).ok().and_then(|yaml| serde_saphyr::from_str(&yaml).ok());
    if document.as_ref().is_some_and(is_filter_file) {
        load_filters(&[file.to_owned()])?;
        return Ok("a valid filter file, for --filters. `wring filters test` runs its examples".into());
    }
    let plan = Source::File(file.to_owned()).plan(registry)?;
    let warnings = plan.warnings(registry);
    warnings.iter().for_each(|warning| eprintln!("wring: {}: warning: {warning}", file.display()));
    let stages: Vec<_> = plan.stages.iter().map(|stage| stage.name.as_str()).collect();
    let caveat = if warnings.is_empty() { "" } else { ", but see the warnings" };
    Ok(format!("valid, with stages [{}]{caveat}", stages.join(", ")))
}
