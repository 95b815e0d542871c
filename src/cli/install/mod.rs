//! `wring install` and `wring uninstall`: a permanent set-up for one client, with a sidecar of its own.

mod clients;
mod disk;
mod document;
mod edits;
mod plan;
mod service;
mod sidecar;

use anyhow::ensure;

use self::clients::Setup;
use self::plan::Plan;
use self::sidecar::Sidecar;
use super::clients::Client;
use super::clients::config::variable;
use super::{Settings, emit, keyed_url, upstreams};
use crate::graph::Pipelines;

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
    /// Where the sidecar sends requests [default: the client's own base URL, or the provider's host]
    #[arg(long, env = "WRING_UPSTREAM", hide_env_values = true, value_name = "URL")]
    upstream: Option<String>,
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
        let client = self.target.client;
        ensure!(!self.hook || client == Client::Claude, "only Claude Code has a hook: leave out --hook");
        ensure!(
            settings.store.is_none() || variable("WRING_STORE").is_some(),
            "give the store in WRING_STORE: as a flag, its password would be visible to other users"
        );
        // A mistake in these would otherwise show only in the service's log.
        upstreams::base_url("--upstream", self.upstream.as_deref())?;
        Pipelines::new(settings.source(), settings.registry()?)?;

        let mut plan = Plan::to_remove(client)?;
        let kept_port = plan.earlier.port.filter(|port| self.port.is_none_or(|asked| asked == *port));
        let port = kept_port.map_or_else(|| sidecar::choose_port(client, self.port), Ok)?;
        let key = plan.earlier_key().map_or_else(keyed_url::new_key, Ok)?;
        let sidecar =
            Sidecar::new(settings, client, port, key, self.upstream.as_deref().filter(|url| !url.is_empty()))?;
        let has_upstream = sidecar.upstream.is_some() || plan.earlier_upstreams().next().is_some();
        let mut setup = Setup { editor: &mut plan.editor, sidecar, has_upstream, notes: Vec::new() };
        match client {
            Client::Claude if self.hook => setup.claude_hook()?,
            Client::Claude => setup.claude()?,
            Client::Codex => setup.codex()?,
            Client::Gemini => setup.gemini()?,
            Client::Opencode => setup.opencode()?,
        }
        let Setup { sidecar, notes, .. } = setup;
        plan.add(&sidecar, !self.no_service)?;
        notes.into_iter().try_for_each(|note| emit(note + "\n"))?;
        let name = client.name();
        self.target.apply(
            &plan,
            &format!("Restart {name} to use it. `wring doctor` checks it, and `wring uninstall {name}` undoes it."),
        )
    }
}

impl Target {
    pub fn uninstall(self) -> anyhow::Result<()> {
        self.apply(&Plan::to_remove(self.client)?, &format!("Restart {} if it is running.", self.client.name()))
    }

    fn apply(&self, plan: &Plan, afterwards: &str) -> anyhow::Result<()> {
        let changes = plan.describe();
        emit(if changes.is_empty() { "Nothing to change.".into() } else { changes.join("\n") } + "\n")?;
        if self.dry_run {
            return Ok(());
        }
        ensure!(changes.is_empty() || self.yes || plan::is_confirmed()?, "nothing was changed");
        // Even with nothing to change, this starts a service that has stopped.
        plan.carry_out()?;
        if changes.is_empty() { Ok(()) } else { emit(format!("Done. {afterwards}\n")) }
    }
}
