//! What `install` did, so that it can be undone.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::editor::Changes;
use crate::disk;
use crate::settings::{Key, Settings, UPSTREAMS, config_folder};

/// Later releases must still read it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Receipt {
    /// The sidecar's, if there is one.
    pub port: Option<u16>,
    #[serde(flatten)]
    pub changes: Changes,
    /// The flags that make the same kind of set-up again, such as `--hook`.
    pub flags: Vec<String>,
    /// The sidecar's socket.
    pub socket: Option<PathBuf>,
    /// What [`digest`](Self::digest) gave.
    pub settings: Option<String>,
    pub compact_at: Option<u64>,
    pub memory: Map<String, Value>,
}

impl Receipt {
    pub fn has_hook(&self) -> bool {
        self.port.is_none() && self.changes.edits.iter().any(|edit| !edit.is_lever)
    }

    /// The command that makes this set-up again.
    pub fn command(&self, client: &str) -> String {
        ["wring", "install", client]
            .into_iter()
            .chain(self.flags.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Whether only another `install` can bring the set-up into line with the settings file.
    pub fn needs_install(&self, settings: &Settings) -> anyhow::Result<bool> {
        Ok(self.settings != Some(Self::digest(&settings.without_overrides()?)))
    }

    /// Stands for the settings that decide a route, or that are written into the script and the client's files.
    pub fn digest(settings: &Settings) -> String {
        let is_written = |key: &&Key| key.heading() == UPSTREAMS || ["state-dir", "principal"].contains(&key.name());
        let values = Key::all().filter(is_written).filter_map(|key| {
            let value = settings.given(key.name()).filter(|given| !key.is_off(&given.value))?;
            Some((key.name(), key.anchored(&value.value, ".".as_ref()).ok()))
        });
        hex::encode(&Sha256::digest(format!("{:?}", values.collect::<Vec<_>>()))[..8])
    }
}

/// The receipt has the only record of the user's own base URL. So it is kept twice: in our folder, and in the client's.
pub struct Receipts(pub [PathBuf; 2]);

impl Receipts {
    pub fn of(client: &str, its_folder: &Path) -> anyhow::Result<Self> {
        Ok(Self([config_folder()?.join(format!("{client}.json")), its_folder.join(".tokenwring-receipt")]))
    }

    /// The first that can be read.
    pub fn read(&self) -> anyhow::Result<Option<Receipt>> {
        let [own, copy] = self.0.each_ref().map(|path| {
            let receipt = disk::read(path)?.as_deref().map(serde_json::from_str::<Receipt>).transpose();
            receipt.with_context(|| format!("{} is broken (remove it, and run `wring uninstall`)", path.display()))
        });
        match (own, copy) {
            (Ok(Some(receipt)), _) | (_, Ok(Some(receipt))) => Ok(Some(receipt)),
            (own, copy) => own.and(copy),
        }
    }

    /// With `None`, removes both.
    pub fn write(&self, receipt: Option<&Receipt>) -> anyhow::Result<()> {
        let text = receipt.map(serde_json::to_string_pretty).transpose()?.map(|text| text + "\n");
        self.0.iter().try_for_each(|path| disk::write(path, text.as_deref()))
    }
}
