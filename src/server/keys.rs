//! The keys that open the TCP listener, and the principal of each.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, bail, ensure};
use foldhash::HashMap;
use sha2::{Digest, Sha256};
use tokio::signal::unix::{SignalKind, signal};

use crate::ccr::Principal;
use crate::text::without_bom;

const SHORTEST_KEY: usize = 16;

/// Keys are looked up by their digests, so the time that it takes says nothing about a key.
type Table = HashMap<[u8; 32], Principal>;

pub struct Keys {
    table: RwLock<Table>,
    file: Option<PathBuf>,
}

impl Keys {
    /// Reads a file with `ID KEY` on each line.
    pub fn read(file: &Path) -> anyhow::Result<Self> {
        let table = load(file)?;
        ensure!(!table.is_empty(), "{} has no keys: add a line with an id, a space and a key", file.display());
        Ok(Self { table: RwLock::new(table), file: Some(file.to_owned()) })
    }

    pub fn one(key: &str, principal: Principal) -> Self {
        Self { table: RwLock::new(Table::from_iter([(digest(key.as_bytes()), principal)])), file: None }
    }

    /// A file with no keys left revokes them all.
    fn reload(&self) -> anyhow::Result<()> {
        if let Some(table) = self.file.as_deref().map(load).transpose()? {
            *self.table.write().unwrap_or_else(PoisonError::into_inner) = table;
        }
        Ok(())
    }

    pub(super) fn principal(&self, key: &[u8]) -> Option<Principal> {
        self.table.read().unwrap_or_else(PoisonError::into_inner).get(&digest(key)).cloned()
    }
}

/// Reads the keys again on each SIGHUP, which is taken over at once. The future does the watching.
pub(super) fn watch(keys: Option<Arc<Keys>>) -> std::io::Result<impl Future<Output = ()>> {
    let mut hangups = signal(SignalKind::hangup())?;
    Ok(async move {
        while let (Some(keys), Some(())) = (&keys, hangups.recv().await) {
            match keys.reload() {
                Ok(()) => tracing::info!("reloaded the keys"),
                Err(error) => tracing::error!("keeping the old keys: {error:#}"),
            }
        }
    })
}

fn digest(key: &[u8]) -> [u8; 32] {
    Sha256::digest(key).into()
}

fn load(file: &Path) -> anyhow::Result<Table> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read the keys in {}", file.display()))?;
    let mut table = Table::default();
    for (number, line) in (1..).zip(without_bom(&text).lines()) {
        add(&mut table, line).with_context(|| format!("{}:{number}", file.display()))?;
    }
    Ok(table)
}

/// An error never quotes the line, which holds a key.
fn add(table: &mut Table, line: &str) -> anyhow::Result<()> {
    let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    let (id, key) = match words[..] {
        [] => return Ok(()),
        [id, key] => (id, key),
        _ => bail!("expected an id, a space and a key"),
    };
    ensure!(
        key.len() >= SHORTEST_KEY && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte)),
        "a key is at least {SHORTEST_KEY} letters, digits or any of `-_.~`: make one with `openssl rand -hex 24`"
    );
    ensure!(table.insert(digest(key.as_bytes()), id.parse()?).is_none(), "an earlier line has the same key");
    Ok(())
}
