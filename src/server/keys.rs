//! The keys that open the TCP listener, with the principal and the policy of each.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, bail, ensure};
use foldhash::HashMap;
use sha2::{Digest, Sha256};
use tokio::signal::unix::{SignalKind, signal};

use super::policy::{Policy, PolicyReader};
use crate::ccr::Principal;
use crate::engines::Registry;
use crate::text::without_bom;

const SHORTEST_KEY: usize = 16;

/// Keys are looked up by their digests, so a lookup's timing reveals nothing about a key.
type Table = HashMap<[u8; 32], Holder>;

/// Who has a key, and what applies to their requests.
#[derive(Clone)]
pub(super) struct Holder {
    pub principal: Principal,
    pub policy: Policy,
}

pub struct Keys {
    table: RwLock<Table>,
    /// The file, and the engines that its pipelines may name.
    source: Option<(PathBuf, Registry)>,
}

impl Keys {
    /// Reads a file with `ID KEY [SETTING=VALUE]...` on each line.
    pub fn read(file: &Path, registry: &Registry) -> anyhow::Result<Self> {
        let table = load(file, registry)?;
        ensure!(!table.is_empty(), "{} has no keys: add a line with an id, a space and a key", file.display());
        Ok(Self { table: RwLock::new(table), source: Some((file.to_owned(), registry.clone())) })
    }

    pub fn one(key: &str, principal: Principal) -> Self {
        let holder = Holder { principal, policy: Policy::default() };
        Self { table: RwLock::new(Table::from_iter([(digest(key.as_bytes()), holder)])), source: None }
    }

    /// A file with no keys left revokes them all.
    fn reload(&self) -> anyhow::Result<()> {
        if let Some((file, registry)) = &self.source {
            let mut loaded = load(file, registry)?;
            let mut table = self.table.write().unwrap_or_else(PoisonError::into_inner);
            for (digest, old) in table.drain() {
                match loaded.get_mut(&digest).filter(|new| new.principal == old.principal) {
                    Some(new) => new.policy.revoked = old.policy.revoked,
                    None => old.policy.revoked.cancel(),
                }
            }
            *table = loaded;
        }
        Ok(())
    }

    pub(super) fn holder(&self, key: &[u8]) -> Option<Holder> {
        self.table.read().unwrap_or_else(PoisonError::into_inner).get(&digest(key)).cloned()
    }
}

/// Installs a SIGHUP handler now, and gives the future that reads the keys again on each signal.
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

fn load(file: &Path, registry: &Registry) -> anyhow::Result<Table> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read the keys in {}", file.display()))?;
    let (mut table, mut policies) = (Table::default(), PolicyReader::new(file, registry));
    for (number, line) in (1..).zip(without_bom(&text).lines()) {
        add(&mut table, line, &mut policies).with_context(|| format!("{}:{number}", file.display()))?;
    }
    Ok(table)
}

/// An error never quotes the line, which holds a key.
fn add(table: &mut Table, line: &str, policies: &mut PolicyReader<'_>) -> anyhow::Result<()> {
    let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    let (id, key, settings) = match &words[..] {
        [] => return Ok(()),
        [id, key, settings @ ..] => (id, key, settings),
        _ => bail!("expected an id, a space and a key"),
    };
    ensure!(
        key.len() >= SHORTEST_KEY && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte)),
        "a key is at least {SHORTEST_KEY} letters, digits or any of `-_.~`: make one with `openssl rand -hex 24`"
    );
    let holder = Holder { principal: id.parse()?, policy: policies.read(settings)? };
    ensure!(table.insert(digest(key.as_bytes()), holder).is_none(), "an earlier line has the same key");
    Ok(())
}
