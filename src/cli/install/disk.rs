//! Reading, replacing and removing whole files.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

use anyhow::Context;

use crate::server::KEY_PATH;

/// `None` if there is no such file.
pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Replaces a file in one step, through any link to it, or with `None` removes it. A file keeps its permissions, unless
/// it is new or holds a key: then only its owner may read it.
pub fn write(path: &Path, text: Option<&str>) -> anyhow::Result<()> {
    let Some(text) = text else {
        return match fs::remove_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => other.with_context(|| format!("cannot remove {}", path.display())),
        };
    };
    replace(&fs::canonicalize(path).unwrap_or(path.into()), text)
        .with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    let folder = path.parent().context("it is a folder")?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let kept = fs::metadata(path).ok().filter(|_| !text.contains(KEY_PATH)).map(|metadata| metadata.permissions());
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(kept.unwrap_or(Permissions::from_mode(0o600)))?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
