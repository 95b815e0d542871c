//! Bringing a set-up into line with the settings file, after a change to that.
//!
//! The route stays as it is: it was chosen in the shell that ran `install`, whose variables this one may not have.

use super::add::shared_lever_note;
use super::own_files::OwnFiles;
use super::plan;
use crate::agents::client::Client;
use crate::agents::setup::{Compaction, Editor, Receipt};
use crate::agents::{stamp, unused};
use crate::disk;
use crate::settings::Settings;

/// Says what it did, and what is left for the user to do. A client that is not installed gives nothing.
pub fn follow(client: Client, settings: &Settings) -> anyhow::Result<Vec<String>> {
    let Some(receipt) = client.receipts()?.read()? else { return Ok(Vec::new()) };
    let settings = &settings.for_client(client.name())?.without_overrides()?;
    if receipt.needs_install(settings)? {
        return Ok(vec![format!("Run `{}` to apply it to the installed set-up.", receipt.command(client.name()))]);
    }
    let mut notes = unused::notes(Some(client.agent()), settings, receipt.port.is_some());
    notes.extend(shared_lever_note(settings).filter(|_| receipt.port.is_some()));
    if receipt.compact_at != settings.compact_at {
        set_compaction(client, &receipt, settings.compact_at, &mut notes)?;
    }
    if receipt.socket.as_ref().is_some_and(|socket| stamp::change_since_start(socket, settings).is_some()) {
        let files = OwnFiles::read(client.name())?;
        notes.push(match files.earlier_url().filter(|_| files.definition.before.is_some()) {
            Some(url) => files.start(&url, true).map(|()| format!("Restarted the service {}.", files.service.name))?,
            None => format!("Restart the sidecar to use it: {}", files.command()),
        });
    }
    Ok(notes)
}

fn set_compaction(
    client: Client,
    earlier: &Receipt,
    tokens: Option<u64>,
    notes: &mut Vec<String>,
) -> anyhow::Result<()> {
    let mut editor = Editor::undoing_levers(&earlier.changes)?;
    let mut receipt = Receipt { compact_at: tokens, ..earlier.clone() };
    if let Some(tokens) = tokens {
        let memory = &mut receipt.memory;
        client.agent().install_compaction(Compaction { tokens, editor: &mut editor, memory, notes })?;
    }
    editor.changed().try_for_each(|document| disk::check_writable(&document.path))?;
    plan::save(client, &editor, earlier, receipt)?;
    let title = client.agent().title();
    notes.extend(editor.changed().map(|it| format!("Edited {}. Restart {title} to use it.", it.path.display())));
    Ok(())
}
