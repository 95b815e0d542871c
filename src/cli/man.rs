//! `wring man`

use std::path::PathBuf;

use anyhow::Context;

#[derive(clap::Args)]
pub struct Man {
    /// Where to write them, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Man {
    pub fn run(self, command_line: clap::Command) -> anyhow::Result<()> {
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(command_line, &self.folder))
            .with_context(|| format!("cannot write in {}", self.folder.display()))
    }
}
