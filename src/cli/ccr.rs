//! `wring ccr`
//!
//! It works on the store itself, which reaches every process that shares it, with or without a socket.

use std::cmp::Reverse;
use std::fmt::Write;
use std::io::IsTerminal;

use anyhow::{Context, ensure};
use bytesize::ByteSize;

use super::output::emit;
use crate::ccr::store::{self, Entry, Removal};
use crate::ccr::{Hash, LEASE, Principal, Store, StoreError};
use crate::ledger::Database;
use crate::settings::Settings;
use crate::view::{clipped, counted, printable};

const START_CHARS: usize = 60;

#[derive(clap::Args)]
pub struct Ccr {
    #[command(subcommand)]
    action: Action,
    /// Act for every principal, and not just that of --principal
    #[arg(long, global = true)]
    all: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the originals, latest first
    List,
    /// Remove originals, and the records that hold part of their text
    Delete {
        /// The 24 hex digits after `hash=` in a marker
        #[arg(required = true, value_name = "HASH")]
        hashes: Vec<Hash>,
    },
    /// Remove every original, the whole record of what was sent, and the trail of requests
    Purge {
        /// Do not ask first, even in a terminal
        #[arg(long, short)]
        yes: bool,
    },
}

impl Ccr {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let mut store = settings.store()?;
        let owner = (!self.all).then_some(&settings.principal);
        let name = owner.map(|owner| &**owner);
        let whose = owner.map_or("all principals".into(), |owner| format!("principal {}", &**owner));
        let place = format!("for {whose} in {}", store.name());
        match self.action {
            Action::List => list(store.as_mut(), owner, &place),
            Action::Delete { hashes } => {
                let removal = report(crate::record::delete(store.as_mut(), owner, &hashes), &place)?;
                forget(settings, |ledger| ledger.forget_originals(name, &hashes))?;
                let unknown = hashes.iter().filter(|hash| !removal.originals.contains(hash));
                let unknown: Vec<_> = unknown.map(Hash::to_string).collect();
                ensure!(
                    unknown.is_empty(),
                    "there is no original {} {place}: see `wring ccr list --all`",
                    unknown.join(", ")
                );
                Ok(())
            }
            Action::Purge { yes } => {
                ensure!(yes || is_confirmed(&place)?, "nothing was removed");
                report(store::purge(store.as_mut(), owner), &place)?;
                forget(settings, |ledger| ledger.forget_requests(name))?;
                if !self.all && !store.list(None)?.is_empty() {
                    eprintln!("The store still holds other originals, which `wring ccr purge --all` removes.");
                }
                Ok(())
            }
        }
    }
}

fn forget(settings: &Settings, remove: impl FnOnce(&mut Database) -> anyhow::Result<()>) -> anyhow::Result<()> {
    settings.ledger()?.as_mut().map_or(Ok(()), remove).context("cannot remove the same from the trail of `wring log`")
}

fn list(store: &mut dyn Store, owner: Option<&Principal>, place: &str) -> anyhow::Result<()> {
    let mut entries = store.list(owner).with_context(|| format!("cannot list originals {place}"))?;
    entries.sort_by_key(|entry| (Reverse(entry.shown_on), entry.hash));
    let width = entries.iter().map(|entry| entry.principal.len()).fold("principal".len(), usize::max);
    let mut table = format!("{:<24}  last shown  {:>10}  {:<width$}  start\n", "hash", "size", "principal");
    for Entry { hash, principal, bytes, shown_on, start } in &entries {
        let day = store::date_of(*shown_on);
        let (size, start) = (ByteSize(*bytes).to_string(), opening(start));
        writeln!(table, "{hash}  {day}  {size:>10}  {:<width$}  {start}", printable(principal))?;
    }
    if !entries.is_empty() {
        emit(table)?;
    }
    let bytes = ByteSize(entries.iter().map(|entry| entry.bytes).sum());
    eprintln!("{} ({bytes}) {place}", counted(entries.len(), "original"));
    Ok(())
}

/// The start of a text on one line, without its colours.
fn opening(start: &[u8]) -> String {
    let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(start)).to_string();
    clipped(&plain.split_whitespace().collect::<Vec<_>>().join(" "), START_CHARS).into_owned()
}

fn is_confirmed(place: &str) -> anyhow::Result<bool> {
    if !std::io::stdin().is_terminal() {
        return Ok(true);
    }
    eprint!("Remove everything {place}? Markers in open conversations will stop working. [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn report(outcome: Result<Removal, StoreError>, place: &str) -> anyhow::Result<Removal> {
    // By then no running process answers with what was removed.
    std::thread::sleep(LEASE);
    let removal = outcome.with_context(|| format!("cannot finish removing {place}"))?;
    let (originals, rows) = (counted(removal.originals.len(), "original"), counted(removal.rows.len(), "record"));
    emit(format!("Removed {originals} and {rows} {place}.\n"))?;
    Ok(removal)
}
