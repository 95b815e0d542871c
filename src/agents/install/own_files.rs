//! The files that make a client's sidecar: its key, its script and its service. They are wholly ours.

use std::path::PathBuf;
use std::time::Duration;

use super::service::{Service, wait_until};
use crate::agents::keyed_url::KeyedUrl;
use crate::agents::setup::port_in;
use crate::disk;
use crate::server::KEY_PATH;
use crate::settings::config_folder;

const TIME_TO_START: Duration = Duration::from_secs(10);

/// `None` is no file.
pub struct OwnFile {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl OwnFile {
    fn read(path: PathBuf) -> anyhow::Result<Self> {
        Ok(Self { before: disk::read(&path)?, after: None, path })
    }

    pub fn has_changed(&self) -> bool {
        self.before != self.after
    }

    pub fn save(&self) -> anyhow::Result<()> {
        if self.has_changed() { disk::write(&self.path, self.after.as_deref()) } else { Ok(()) }
    }
}

pub struct OwnFiles {
    pub service: Service,
    pub keys: OwnFile,
    pub script: OwnFile,
    pub definition: OwnFile,
}

impl OwnFiles {
    /// Each is to be removed, until it is given a text.
    pub fn read(client: &str) -> anyhow::Result<Self> {
        let (folder, service) = (config_folder()?, Service::of(client)?);
        Ok(Self {
            keys: OwnFile::read(folder.join(format!("{client}.keys")))?,
            script: OwnFile::read(folder.join(format!("serve-{client}.sh")))?,
            definition: OwnFile::read(service.file.clone())?,
            service,
        })
    }

    pub fn all(&self) -> [&OwnFile; 3] {
        [&self.keys, &self.script, &self.definition]
    }

    pub fn have_changed(&self) -> bool {
        self.all().into_iter().any(OwnFile::has_changed)
    }

    pub fn earlier_key(&self) -> Option<&str> {
        self.keys.before.as_ref()?.split_whitespace().nth(1)
    }

    pub fn earlier_port(&self) -> Option<u16> {
        port_in(self.script.before.as_ref()?)
    }

    pub fn earlier_url(&self) -> Option<KeyedUrl> {
        KeyedUrl::parse(&format!("http://127.0.0.1:{}{KEY_PATH}{}", self.earlier_port()?, self.earlier_key()?))
    }

    /// The command for a user who has no service manager.
    pub fn command(&self) -> String {
        format!("sh {}", self.script.path.display())
    }

    /// Starts the service, or restarts it, and waits until its sidecar answers at `url`.
    pub fn start(&self, url: &KeyedUrl, restarts: bool) -> anyhow::Result<()> {
        self.service.start(restarts)?;
        let answers = wait_until(TIME_TO_START, || url.answers());
        anyhow::ensure!(answers, "its sidecar does not answer at {}: `{}` shows why", url.address, self.command());
        Ok(())
    }
}
