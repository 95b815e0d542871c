//! `wring hook claude`

use super::input;
use super::output::emit;
use super::runtime::block_on;
use crate::agents::Client;
use crate::settings::Settings;

#[derive(clap::Subcommand)]
pub enum Hook {
    /// Claude Code's PostToolUse hook: reads the event on standard input, and prints a shorter result or nothing
    Claude,
}

impl Hook {
    /// It always succeeds. With no output the agent goes on with the result as it was.
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        if let Err(error) = answer(Client::Claude, settings) {
            tracing::warn!("the result passes unchanged: {error:#}");
        }
        Ok(())
    }
}

/// A bad command line usually exits with 2, but Claude Code shows the model the error of a hook that does. So it is 1.
pub fn exit_on_usage(error: &clap::Error) -> ! {
    let arguments: Vec<_> = std::env::args_os().collect();
    if error.use_stderr() && arguments.windows(2).any(|words| words == ["hook", "claude"]) {
        let _ = error.print();
        std::process::exit(1);
    }
    error.exit()
}

fn answer(client: Client, settings: &Settings) -> anyhow::Result<()> {
    let event = input::read(&mut input::open(None)?)?;
    let reply = block_on(client.answer_hook(settings, input::text(&event)?))?;
    reply.map_or(Ok(()), |reply| emit(format!("{reply}\n")))
}
