//! `wring graph`

use super::output::emit;
use crate::graph::Source;
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Graph {
    /// A built-in pipeline or a YAML file [default: that of --pipeline]
    #[arg(value_name = "NAME|FILE")]
    which: Option<String>,
}

impl Graph {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let source = self.which.as_deref().map_or_else(|| settings.source(), Source::parse);
        emit(source.plan(&settings.registry()?)?.mermaid())
    }
}
