//! All that one run of `install` or `uninstall` changes: worked out first, then shown, then carried out.
//!
//! A kill at any step leaves what the next run can undo. The receipt covers both the old edits and the new before a
//! client's file is written, and it is the last thing to be removed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use serde_json::Value;

use super::own_files::{OwnFile, OwnFiles};
use crate::agents::client::Client;
use crate::agents::config;
use crate::agents::keyed_url::KeyedUrl;
use crate::agents::setup::{Edit, Editor, Receipt};
use crate::disk;
use crate::settings::SettingsFile;
use crate::view::printable;

/// It starts as the removal of the set-up that is there. `install` then adds the new one, so running it twice is safe.
pub struct Plan {
    pub(super) client: Client,
    pub(super) earlier: Option<Receipt>,
    pub(super) editor: Editor,
    pub(super) files: OwnFiles,
    /// `None` in a plan to uninstall.
    pub(super) receipt: Option<Receipt>,
    pub(super) sidecar: Option<KeyedUrl>,
    /// The sidecar is running with other settings, or is another build.
    pub(super) is_stale: bool,
    /// Our settings file with this run's flags in it, and a line for each of them.
    pub(super) remembered: Option<(SettingsFile, Vec<String>)>,
    /// Entries of ours that were found by what they are, and not by the receipt.
    found: Vec<(PathBuf, Vec<String>)>,
    pub(super) notes: Vec<String>,
}

impl Plan {
    pub(super) fn undoing_receipt(client: Client) -> anyhow::Result<Self> {
        let earlier = client.receipts()?.read()?;
        Ok(Self {
            client,
            editor: Editor::undoing(&earlier.clone().unwrap_or_default().changes)?,
            earlier,
            files: OwnFiles::read(client.name())?,
            receipt: None,
            sidecar: None,
            is_stale: false,
            remembered: None,
            found: Vec::new(),
            notes: Vec::new(),
        })
    }

    pub fn to_uninstall(client: Client) -> anyhow::Result<Self> {
        let mut plan = Self::undoing_receipt(client)?;
        plan.found = remove_our_entries(client, &mut plan.editor)?;
        if plan.earlier.is_none() && !plan.found.is_empty() {
            plan.notes.push(
                "There is no receipt of this set-up. If it replaced a base URL of yours, set that again, and take out \
                 any setting for `compact-at`."
                    .into(),
            );
        }
        plan.check_writable()?;
        Ok(plan)
    }

    pub(super) fn check_writable(&self) -> anyhow::Result<()> {
        self.editor.changed().try_for_each(|document| disk::check_writable(&document.path))
    }

    /// What the user should know before agreeing.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A line for each file and setting. The user's own values are not shown, since they may be credentials.
    pub fn describe(&self) -> anyhow::Result<Vec<String>> {
        let mut lines = self.remembered.as_ref().map(|(_, lines)| lines.clone()).unwrap_or_default();
        for document in self.editor.changed() {
            lines.push(format!("Edit {}", document.path.display()));
            let is_here = |edit: &&Edit| edit.file == document.path;
            let is_redone = |old: &Edit| self.editor.edits().iter().any(|new| new.keys == old.keys);
            let earlier = self.earlier.iter().flat_map(|receipt| &receipt.changes.edits);
            lines.extend(earlier.filter(is_here).filter(|edit| !is_redone(edit)).map(describe_undoing));
            let found = self.found.iter().filter(|(file, _)| *file == document.path);
            lines.extend(found.map(|(_, keys)| format!("  remove {}", keys.join("."))));
            lines.extend(self.editor.edits().iter().filter(is_here).map(describe));
        }
        let verb = |is_kept| if is_kept { "Write" } else { "Remove" };
        for file in self.files.all().into_iter().filter(|file| file.has_changed()) {
            lines.push(format!("{} {}", verb(file.after.is_some()), file.path.display()));
        }
        let is_new = !lines.is_empty()
            || self.receipt.as_ref().map(|it| &it.settings) != self.earlier.as_ref().map(|it| &it.settings);
        for path in &self.client.receipts()?.0 {
            let changes = if self.receipt.is_some() { is_new || !path.exists() } else { path.exists() };
            if changes {
                lines.push(format!("{} {}", verb(self.receipt.is_some()), path.display()));
            }
        }
        let service = &self.files.service.name;
        match (&self.files.definition.before, &self.files.definition.after) {
            (None, Some(_)) => lines.push(format!("Start the service {service}")),
            (Some(_), Some(_)) if self.restarts() => lines.push(format!("Restart the service {service}")),
            (Some(_), None) => lines.push(format!("Stop the service {service}")),
            _ => {}
        }
        Ok(lines.iter().map(|line| printable(line).to_string()).collect())
    }

    /// The sidecar starts before the client is pointed at it, and stops after the client has let go of it. Gives what is
    /// left for the user to do.
    pub fn carry_out(&self) -> anyhow::Result<Vec<String>> {
        let receipts = self.client.receipts()?;
        ensure!(receipts.read()? == self.earlier, "the set-up has just been changed by something else: run this again");
        let own = self.files.all().map(|file| file.path.clone()).into_iter().chain([SettingsFile::path_for(None)?]);
        let files = self.clients_files()?.into_iter().chain(own).chain(receipts.0.clone());
        files.into_iter().try_for_each(|file| disk::clear_up(&file))?;

        self.remembered.iter().try_for_each(|(file, _)| file.save())?;
        let mut left_to_do =
            Vec::from_iter(self.sidecar.as_ref().map(|url| self.start_sidecar(url)).transpose()?.flatten());

        // The client may have saved its files since they were read, so the edits are made again on what is there now.
        let earlier = self.earlier.clone().unwrap_or_default();
        let mut editor = Editor::undoing(&earlier.changes)?;
        match &self.receipt {
            Some(receipt) => {
                self.editor.edits().iter().try_for_each(|edit| editor.apply(edit.clone()))?;
                save(self.client, &editor, &earlier, receipt.clone())?;
            }
            None => {
                remove_our_entries(self.client, &mut editor)?;
                editor.save()?;
                self.check_nothing_stays(&editor)?;
            }
        }
        left_to_do.extend(self.stop_sidecar()?);
        self.files.all().into_iter().try_for_each(OwnFile::save)?;
        if self.receipt.is_none() {
            receipts.write(None)?;
        }
        Ok(left_to_do)
    }

    /// The receipt's files may be others than today's, if a variable such as `CODEX_HOME` has changed.
    fn clients_files(&self) -> anyhow::Result<BTreeSet<PathBuf>> {
        let edited = self.earlier.iter().flat_map(|receipt| &receipt.changes.edits).map(|edit| edit.file.clone());
        Ok(edited.chain(self.client.agent().files()?).collect())
    }

    fn restarts(&self) -> bool {
        self.is_stale || self.files.have_changed()
    }

    fn start_sidecar(&self, url: &KeyedUrl) -> anyhow::Result<Option<String>> {
        let files = &self.files;
        files.all().into_iter().filter(|file| file.after.is_some()).try_for_each(OwnFile::save)?;
        if files.definition.after.is_none() {
            let is_outdated = self.restarts() && files.earlier_url().is_some_and(|earlier| earlier.answers());
            let what = if is_outdated { "Restart the sidecar" } else { "Keep the sidecar running yourself" };
            return Ok(Some(format!("{what}: {}", files.command())));
        }
        if files.definition.before.is_none() && files.earlier_url().is_some_and(|earlier| earlier.answers()) {
            self.put_files_back()?;
            bail!("the sidecar that you run yourself holds the service's port: stop it, or give --no-service");
        }
        let Err(error) = files.start(url, self.restarts()) else { return Ok(None) };
        // The manager may have enabled it, or may not be there at all.
        if files.definition.before.is_none() {
            let _ = files.service.stop();
        }
        self.put_files_back()?;
        if files.definition.before.is_some() {
            let _ = files.service.start(true);
        }
        Err(error.context(
            "the client was not changed, since the service cannot start (with --no-service you run the sidecar yourself)",
        ))
    }

    fn put_files_back(&self) -> anyhow::Result<()> {
        self.files.all().into_iter().try_for_each(|file| disk::write(&file.path, file.before.as_deref()))
    }

    fn stop_sidecar(&self) -> anyhow::Result<Option<String>> {
        let files = &self.files;
        let still_runs = || files.earlier_url().is_some_and(|url| url.answers());
        if files.definition.before.is_some() && files.definition.after.is_none() {
            // With no manager to ask, a sidecar that does not answer is as good as stopped.
            let stopped = files.service.stop().or_else(|error| if still_runs() { Err(error) } else { Ok(()) });
            stopped.with_context(|| format!("the service {} is still running", files.service.name))?;
            // launchd keeps the sidecar's log beside its script.
            disk::write(&files.script.path.with_added_extension("log"), None)?;
            return Ok(None);
        }
        Ok((files.script.after.is_none() && still_runs())
            .then(|| format!("Stop the sidecar that `{}` runs.", files.command())))
    }

    /// The user may have copied our URL to a place that we do not know how to mend. Its sidecar must then stay.
    fn check_nothing_stays(&self, saved: &Editor) -> anyhow::Result<()> {
        let urls = self.earlier.iter().flat_map(|it| &it.changes.edits).filter_map(|it| KeyedUrl::in_value(&it.value));
        let keys: Vec<_> =
            urls.map(|url| url.key().to_owned()).chain(self.files.earlier_key().map(Into::into)).collect();
        for file in self.clients_files()?.iter().filter(|file| !saved.is_restored(file)) {
            let settings = Editor::default().value(file)?;
            let entry = self.client.agent().our_entries(&settings).first().map(|keys| keys.join("."));
            if let Some(place) = entry.or_else(|| place_with_key(&settings, &keys)) {
                let (file, place) = (file.display(), printable(&place));
                bail!("{file}: `{place}` still uses tokenwring, so its sidecar stays: remove that, and run this again");
            }
        }
        Ok(())
    }
}

/// Writes the client's files, between a receipt that undoes them whether or not they were written and the final one.
pub(super) fn save(client: Client, editor: &Editor, earlier: &Receipt, receipt: Receipt) -> anyhow::Result<()> {
    let (receipts, changes) = (client.receipts()?, editor.changes()?);
    if editor.changed().next().is_some() {
        // With no digest of the settings, it asks for another `install` if it is ever read.
        let both = earlier.changes.clone().and(&changes);
        receipts.write(Some(&Receipt { changes: both, settings: None, ..receipt.clone() }))?;
        editor.save()?;
    }
    receipts.write(Some(&Receipt { changes, ..receipt }))
}

/// Removes the entries that the receipt did not account for, and gives their places. A file that is back to the user's
/// own bytes has none of ours.
fn remove_our_entries(client: Client, editor: &mut Editor) -> anyhow::Result<Vec<(PathBuf, Vec<String>)>> {
    let mut found = Vec::new();
    for file in client.agent().files()? {
        let entries = client.agent().our_entries(&editor.value(&file)?);
        // From the end, so that places in a list stay right.
        for keys in entries.into_iter().rev() {
            if !editor.is_restored(&file) {
                editor.remove(&file, &keys)?;
                found.push((file.clone(), keys));
            }
        }
    }
    Ok(found)
}

fn place_with_key(value: &Value, keys: &[String]) -> Option<String> {
    let items = config::items(value).enumerate().map(|(place, item)| (place.to_string(), item));
    items.chain(config::members(value).map(|(name, member)| (name.clone(), member))).find_map(|(name, inner)| {
        match KeyedUrl::in_value(inner) {
            Some(url) => keys.iter().any(|key| key == url.key()).then_some(name),
            None => Some(format!("{name}.{}", place_with_key(inner, keys)?)),
        }
    })
}

fn describe(edit: &Edit) -> String {
    let (name, value) = (edit.keys.join("."), edit.value.to_string());
    let value = KeyedUrl::in_value(&edit.value).map_or(value.clone(), |url| value.replace(url.key(), "KEY"));
    if edit.is_item { format!("  add {value} to {name}") } else { format!("  set {name} to {value}") }
}

fn describe_undoing(edit: &Edit) -> String {
    let name = edit.keys.join(".");
    match (edit.is_item, edit.previous.is_null()) {
        (true, _) => format!("  remove {} from {name}", edit.value),
        (false, true) => format!("  remove {name}"),
        (false, false) => format!("  restore {name}"),
    }
}
