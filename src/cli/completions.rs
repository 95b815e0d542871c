//! `wring completions`

use clap_complete::Shell;

use super::output::emit;

#[derive(clap::Args)]
pub struct Completions {
    /// The shell to write them for
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command_line: clap::Command) -> anyhow::Result<()> {
        // The generator panics if it cannot write, as to a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command_line, "wring", &mut script);
        emit(script)
    }
}
