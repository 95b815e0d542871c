//! `wring install` and `wring uninstall`

use std::io::IsTerminal;

use anyhow::ensure;

use super::output::emit;
use crate::agents::Client;
use crate::agents::install::{self, Choices, Plan};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Install {
    #[command(flatten)]
    target: Target,
    /// For Claude Code: install the hook, which needs no proxy and no service
    #[arg(long, conflicts_with_all = ["port", "no_service"])]
    hook: bool,
    /// The sidecar's port on loopback [default: one from 8791 to 8794]
    #[arg(long)]
    port: Option<u16>,
    /// Write the script that runs the sidecar, but leave running it to you
    #[arg(long)]
    no_service: bool,
}

/// The client, and how to go about changing it. These are all of `uninstall`'s arguments.
#[derive(clap::Args)]
pub struct Target {
    client: Client,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before going ahead
    #[arg(long, short)]
    yes: bool,
}

impl Install {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let Self { target, hook, port, no_service } = self;
        let name = target.client.name();
        target.apply(
            &install::plan_to_install(target.client, settings, &Choices { hook, port, no_service })?,
            &format!("Restart {name} to use it. `wring doctor` checks it, and `wring uninstall {name}` undoes it."),
        )
    }
}

impl Target {
    pub fn uninstall(self) -> anyhow::Result<()> {
        self.apply(&Plan::to_uninstall(self.client)?, &format!("Restart {} if it is running.", self.client.name()))
    }

    fn apply(&self, plan: &Plan, afterwards: &str) -> anyhow::Result<()> {
        let changes = plan.describe()?;
        emit_lines(plan.notes())?;
        emit(if changes.is_empty() { "Nothing to change.".into() } else { changes.join("\n") } + "\n")?;
        if self.dry_run {
            return Ok(());
        }
        ensure!(changes.is_empty() || self.yes || is_confirmed()?, "nothing was changed");
        // Even with nothing to change, this starts a service that has stopped.
        emit_lines(&plan.carry_out()?)?;
        if changes.is_empty() { Ok(()) } else { emit(format!("Done. {afterwards}\n")) }
    }
}

/// After a change to the settings file, has these clients' set-ups follow it, and says what must be restarted.
pub fn follow(settings: &Settings, clients: &[&str]) -> anyhow::Result<()> {
    let mut failures = Vec::new();
    for client in Client::ALL.into_iter().filter(|client| clients.contains(&client.name())) {
        match install::follow(client, settings) {
            Ok(notes) => notes.iter().try_for_each(|note| emit(format!("{}: {note}\n", client.name())))?,
            Err(error) => failures.push(format!("{}: {error:#}", client.name())),
        }
    }
    ensure!(failures.is_empty(), "that is saved, but is not in force for {}", failures.join("; "));
    Ok(())
}

fn emit_lines(lines: &[String]) -> anyhow::Result<()> {
    lines.iter().try_for_each(|line| emit(format!("{line}\n")))
}

/// Asks in a terminal. A script has agreed by running the command.
fn is_confirmed() -> anyhow::Result<bool> {
    if !std::io::stdin().is_terminal() {
        return Ok(true);
    }
    emit("Go ahead? [y/N] ")?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
