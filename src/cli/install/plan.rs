//! All that one run of `install` or `uninstall` changes: worked out first, then shown, then carried out.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use hyper::Method;
use serde::{Deserialize, Serialize};

use super::disk;
use super::edits::{Edit, Editor};
use super::service::Service;
use super::sidecar::{Sidecar, UPSTREAM_ASSIGNMENT};
use crate::cli::clients::{Client, config};
use crate::cli::keyed_url::KeyedUrl;
use crate::cli::{block_on, emit};
use crate::view::printable;

const TIME_TO_START: Duration = Duration::from_secs(10);

/// What `install` did, so that it can be undone.
#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    pub port: Option<u16>,
    edits: Vec<Edit>,
}

/// A file that is wholly ours. `None` is no file.
struct OwnFile {
    path: PathBuf,
    before: Option<String>,
    after: Option<String>,
}

impl OwnFile {
    fn read(path: PathBuf) -> anyhow::Result<Self> {
        Ok(Self { before: disk::read(&path)?, after: None, path })
    }

    fn has_changed(&self) -> bool {
        self.before != self.after
    }

    fn save(&self) -> anyhow::Result<()> {
        if self.has_changed() { disk::write(&self.path, self.after.as_deref()) } else { Ok(()) }
    }
}

/// It starts as the removal of the set-up that is there. `install` then adds the new one, so running it twice is safe.
pub struct Plan {
    pub editor: Editor,
    pub earlier: Receipt,
    service: Service,
    keys: OwnFile,
    script: OwnFile,
    definition: OwnFile,
    receipt: OwnFile,
    sidecar: Option<KeyedUrl>,
}

impl Plan {
    pub fn to_remove(client: Client) -> anyhow::Result<Self> {
        let (name, service) = (client.name(), Service::of(client)?);
        let folder = config::folder("XDG_CONFIG_HOME", ".config")?.join("tokenwring");
        let receipt = OwnFile::read(folder.join(format!("{name}.json")))?;
        let earlier = receipt.before.as_deref().map(serde_json::from_str::<Receipt>).transpose();
        let earlier = earlier.with_context(|| format!("{} is broken", receipt.path.display()))?.unwrap_or_default();
        Ok(Self {
            editor: Editor::undoing(&earlier.edits)?,
            earlier,
            keys: OwnFile::read(folder.join(format!("{name}.keys")))?,
            script: OwnFile::read(folder.join(format!("serve-{name}.sh")))?,
            definition: OwnFile::read(service.file.clone())?,
            service,
            receipt,
            sidecar: None,
        })
    }

    pub fn earlier_key(&self) -> Option<String> {
        Some(self.keys.before.as_ref()?.split_whitespace().nth(1)?.into())
    }

    /// The lines of the earlier script that name an upstream.
    pub fn earlier_upstreams(&self) -> impl Iterator<Item = &str> {
        self.script.before.iter().flat_map(|script| script.lines()).filter(|line| line.contains(UPSTREAM_ASSIGNMENT))
    }

    /// Adds the files that go with the edits made so far.
    pub fn add(&mut self, sidecar: &Sidecar<'_>, with_service: bool) -> anyhow::Result<()> {
        if sidecar.is_used() {
            self.keys.after = Some(format!("{} {}\n", &*sidecar.settings.principal, sidecar.key));
            let script = sidecar.script(&self.keys.path)?;
            // The earlier upstream may have come from a flag or a variable that the user has not given this time.
            ensure!(
                sidecar.upstream.is_some() || self.earlier_upstreams().all(|old| script.lines().any(|new| new == old)),
                "this would change the upstream in {}: give --upstream, or run `wring uninstall` first",
                self.script.path.display()
            );
            self.script.after = Some(script);
            self.definition.after = with_service.then(|| self.service.definition(&self.script.path)).transpose()?;
            self.sidecar = KeyedUrl::parse(&sidecar.url());
        }
        let receipt = Receipt { port: sidecar.is_used().then_some(sidecar.port), edits: self.editor.edits.clone() };
        self.receipt.after = Some(serde_json::to_string_pretty(&receipt)? + "\n");
        Ok(())
    }

    /// A line for each file and setting. The user's own values are not shown, since they may be credentials.
    pub fn describe(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for document in self.editor.changed() {
            lines.push(format!("Edit {}", document.path.display()));
            let is_here = |edit: &&Edit| edit.file == document.path;
            let is_redone = |old: &Edit| self.editor.edits.iter().any(|new| new.keys == old.keys);
            for edit in self.earlier.edits.iter().filter(is_here).filter(|edit| !is_redone(edit)) {
                let (name, value) = (edit.keys.join("."), &edit.value);
                lines.push(match (edit.is_item, edit.previous.is_null()) {
                    (true, _) => format!("  remove {value} from {name}"),
                    (false, true) => format!("  remove {name}"),
                    (false, false) => format!("  restore {name}"),
                });
            }
            for edit in self.editor.edits.iter().filter(is_here) {
                let (name, value) = (edit.keys.join("."), edit.value.to_string());
                let value = self.sidecar.as_ref().map_or(value.clone(), |url| url.hide_key(&value));
                lines.push(if edit.is_item {
                    format!("  add {value} to {name}")
                } else {
                    format!("  set {name} to {value}")
                });
            }
        }
        for file in self.sidecar_files().into_iter().chain([&self.receipt]).filter(|file| file.has_changed()) {
            lines.push(format!("{} {}", if file.after.is_some() { "Write" } else { "Remove" }, file.path.display()));
        }
        match (&self.definition.before, &self.definition.after) {
            (_, Some(_)) if self.sidecar_has_changed() => {
                lines.push(format!("Start the service {}", self.service.name))
            }
            (Some(_), None) => lines.push(format!("Stop the service {}", self.service.name)),
            _ => {}
        }
        lines.iter().map(|line| printable(line).to_string()).collect()
    }

    /// The sidecar starts before the client is pointed at it, and stops after the client has let go of it.
    pub fn carry_out(&self) -> anyhow::Result<()> {
        if self.sidecar.is_some() {
            self.start_sidecar()?;
        }
        // With a receipt on disk, `uninstall` can clear up after a failure below.
        if self.receipt.after.is_some() {
            self.receipt.save()?;
        }
        // The client may have saved its files since they were read, so the edits are made again on what is there now.
        let mut editor = Editor::undoing(&self.earlier.edits)?;
        self.editor.edits.iter().try_for_each(|edit| editor.redo(edit))?;
        editor.save()?;
        if self.definition.before.is_some() && self.definition.after.is_none() {
            self.service.stop().unwrap_or_else(|error| tracing::warn!("the service may still be running: {error:#}"));
        }
        self.sidecar_files().into_iter().chain([&self.receipt]).try_for_each(OwnFile::save)
    }

    fn start_sidecar(&self) -> anyhow::Result<()> {
        self.sidecar_files().into_iter().filter(|file| file.after.is_some()).try_for_each(OwnFile::save)?;
        if self.definition.after.is_none() {
            return emit(format!("Keep the sidecar running yourself: sh {}\n", self.script.path.display()));
        }
        if let Err(error) = self.service.start(self.sidecar_has_changed()) {
            if self.definition.before.is_none() {
                // It may have been enabled, or the manager may not be there at all.
                let _ = self.service.stop();
            }
            self.sidecar_files().into_iter().try_for_each(|file| disk::write(&file.path, file.before.as_deref()))?;
            return Err(error.context(
                "nothing was changed, since the service cannot start (with --no-service you run the sidecar yourself)",
            ));
        }
        if !self.sidecar.as_ref().is_some_and(answers_soon) {
            tracing::warn!("the sidecar does not answer yet: check it with `wring doctor`");
        }
        Ok(())
    }

    fn sidecar_files(&self) -> [&OwnFile; 3] {
        [&self.keys, &self.script, &self.definition]
    }

    fn sidecar_has_changed(&self) -> bool {
        self.sidecar_files().into_iter().any(OwnFile::has_changed)
    }
}

fn answers_soon(sidecar: &KeyedUrl) -> bool {
    let poll = async {
        while sidecar.request(Method::GET, "/healthz").await.is_err() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    block_on(async { Ok(tokio::time::timeout(TIME_TO_START, poll).await?) }).is_ok()
}

/// Asks in a terminal. A script has agreed by running the command.
pub fn is_confirmed() -> anyhow::Result<bool> {
    if !std::io::stdin().is_terminal() {
        return Ok(true);
    }
    emit("Go ahead? [y/N] ")?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
