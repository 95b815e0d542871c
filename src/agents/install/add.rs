//! Working out a new set-up: its route, its sidecar and its levers.

use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, bail, ensure};

use super::plan::Plan;
use crate::agents::agent::Verdict;
use crate::agents::client::Client;
use crate::agents::keyed_url::{self, KeyedUrl};
use crate::agents::setup::{Compaction, Receipt, Script, Setup, socket_of, upstreams_in};
use crate::agents::{stamp, unused};
use crate::graph::Pipelines;
use crate::settings::Settings;

/// Each client has a port of its own from here on, so one whose service is stopped is not given away.
const FIRST_PORT: u16 = 8791;

/// What the user has asked for, besides settings.
pub struct Choices {
    pub hook: bool,
    pub port: Option<u16>,
    pub no_service: bool,
}

pub fn plan(client: Client, settings: &Settings, choices: &Choices) -> anyhow::Result<Plan> {
    let (name, agent) = (client.name(), client.agent());
    let settings = &settings.for_client(name)?;
    // A mistake in these would otherwise show only in the service's log.
    Pipelines::new(settings.source(), settings.registry()?)?;
    settings.prices()?;

    let mut plan = Plan::undoing_receipt(client)?;
    let earlier = plan.earlier.clone().unwrap_or_default();
    let port = match plan.files.earlier_port().or(earlier.port).filter(|port| choices.port.is_none_or(|it| it == *port))
    {
        Some(port) => port,
        None => choose_port(client, choices.port)?,
    };
    let key = plan.files.earlier_key().map_or_else(keyed_url::new_key, |key| Ok(key.into()))?;
    let socket = socket_of(name, settings)?;
    let script = Script::new(settings.clone(), socket.clone(), port, key.clone());
    let mut setup = Setup { settings, editor: &mut plan.editor, script, notes: Vec::new() };
    take_route(client, &mut setup, choices.hook)?;
    let Setup { script, notes, .. } = setup;
    plan.notes = notes;

    let flags = [("--hook", choices.hook), ("--no-service", choices.no_service)];
    let mut receipt = Receipt {
        flags: flags.into_iter().filter(|(_, is_given)| *is_given).map(|(flag, _)| flag.into()).collect(),
        settings: Some(Receipt::digest(settings)),
        compact_at: settings.compact_at,
        memory: earlier.memory,
        ..Receipt::default()
    };
    if let Some(tokens) = settings.compact_at {
        let (editor, memory, notes) = (&mut plan.editor, &mut receipt.memory, &mut plan.notes);
        agent.install_compaction(Compaction { tokens, editor, memory, notes })?;
    }
    let (file, remembered) = settings.to_remember()?;
    if script.is_used() {
        add_sidecar(&mut plan, &script, format!("{} {key}\n", &*settings.principal), choices)?;
        plan.is_stale = !remembered.is_empty() || stamp::change_since_start(&socket, settings).is_some();
        (receipt.port, receipt.socket) = (Some(port), Some(socket));
    }
    plan.notes.extend(shared_lever_note(settings).filter(|_| script.is_used()));
    plan.notes.extend(unused::notes(Some(agent), settings, script.is_used()));
    (plan.receipt, plan.remembered) = (Some(receipt), Some((file, remembered)));
    plan.check_writable()?;
    Ok(plan)
}

pub(super) fn shared_lever_note(settings: &Settings) -> Option<String> {
    let note = "Both arms of the holdout get an installed compact-at, so the trial will not measure that lever.";
    (settings.holdout.is_some() && settings.compact_at.is_some()).then(|| note.into())
}

fn take_route(client: Client, setup: &mut Setup<'_>, wants_hook: bool) -> anyhow::Result<()> {
    let agent = client.agent();
    if !wants_hook {
        match agent.route(setup.editor, setup.settings)? {
            Verdict::Proxy => return agent.install(setup),
            Verdict::Hook(reason) => setup.notes.push(format!("Using the hook in place of the proxy: {reason}.")),
            Verdict::Untouched(reason) if setup.settings.compact_at.is_some() => {
                setup.notes.push(format!("Setting only compact-at, and no proxy: {reason}."));
                return Ok(());
            }
            Verdict::Untouched(reason) => bail!("{} is left untouched: {reason}", agent.title()),
        }
    }
    let hook = agent.hook().context("only Claude Code has a hook: leave out --hook")?;
    ensure!(
        setup.settings.holdout.is_none(),
        "the hook sees no bill, so it cannot have a holdout: give `--holdout off`, or use `wring wrap`{}",
        setup.notes.iter().map(|note| format!("\n{note}")).collect::<String>()
    );
    hook.install(setup)
}

fn add_sidecar(plan: &mut Plan, script: &Script, keys: String, choices: &Choices) -> anyhow::Result<()> {
    let files = &mut plan.files;
    let text = script.text(&files.keys.path)?;
    // The earlier upstream may have come from a variable that this shell does not have.
    let is_kept = |old: &str| upstreams_in(&text).any(|new| new == old);
    ensure!(
        script.has_named_upstreams() || upstreams_in(files.script.before.as_deref().unwrap_or_default()).all(is_kept),
        "this would change the upstream in {}: give --upstream, or run `wring uninstall` first",
        files.script.path.display()
    );
    (files.keys.after, files.script.after) = (Some(keys), Some(text));
    files.definition.after = (!choices.no_service).then(|| files.service.definition(&files.script.path)).transpose()?;
    plan.sidecar = KeyedUrl::parse(&script.url());
    Ok(())
}

/// The client's usual port, or if that is taken any free one.
fn choose_port(client: Client, asked: Option<u16>) -> anyhow::Result<u16> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = match asked {
        Some(port) => bind(port).with_context(|| format!("cannot listen on port {port}: choose another --port"))?,
        None => bind(FIRST_PORT + client as u16).or_else(|_| bind(0))?,
    };
    Ok(listener.local_addr()?.port())
}
