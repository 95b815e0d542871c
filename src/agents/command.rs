//! Command lines of `wring` that a client or a service is told to run.

use std::path::{Path, PathBuf};

use anyhow::Context;
use rustix::fs::{Access, access};
use serde_json::Value;

use super::config;
use crate::settings::Settings;

/// The MCP server's name, from which clients make the tool's.
pub const SERVER: &str = "wring";

pub struct OwnCommand {
    pub program: String,
    pub arguments: Vec<String>,
}

impl OwnCommand {
    pub fn new(subcommand: &[&str]) -> anyhow::Result<Self> {
        let arguments = subcommand.iter().map(|word| word.to_string()).collect();
        Ok(Self { program: utf8(&own_program()?)?, arguments })
    }

    /// As a client of the sidecar at `socket`, which needs none of the store's settings.
    pub fn on_socket(subcommand: &[&str], socket: &Path, settings: &Settings) -> anyhow::Result<Self> {
        let mut command = Self::new(subcommand)?;
        command.arguments.extend([path_flag("--socket", socket)?, format!("--principal={}", &*settings.principal)]);
        Ok(command)
    }

    pub fn words(&self) -> Vec<&str> {
        std::iter::once(&self.program).chain(&self.arguments).map(String::as_str).collect()
    }

    pub fn for_shell(&self) -> anyhow::Result<String> {
        Ok(shlex::try_join(self.words())?)
    }
}

/// This program, by the path that it was started with if that still leads to it. A package manager's link outlives an
/// upgrade, and the versioned file behind it does not.
pub fn own_program() -> anyhow::Result<PathBuf> {
    let real = std::env::current_exe()?.canonicalize()?;
    let named = std::env::args_os().next().and_then(on_path).filter(|path| path.is_absolute());
    Ok(named.filter(|path| path.canonicalize().is_ok_and(|it| it == real)).unwrap_or(real))
}

pub fn on_path(program: impl AsRef<Path>) -> Option<PathBuf> {
    // Joined to a directory, an absolute path stays as it is.
    let directories = std::env::var_os("PATH").unwrap_or_default();
    let mut paths = std::env::split_paths(&directories).map(|directory| directory.join(&program));
    paths.find(|path| path.is_file() && access(path, Access::EXEC_OK).is_ok())
}

/// The words of an MCP server's entry. opencode's `command` is a list, and the other clients have a `command` and `args`.
pub fn words_of(server: &Value) -> Vec<&str> {
    let words = [&server["command"]].into_iter().chain(config::items(&server["command"]));
    words.chain(config::items(&server["args"])).filter_map(Value::as_str).collect()
}

/// Whether an MCP server's entry is one that `wring install` wrote: no other names a client's own socket.
pub fn is_installed_server(server: &Value, client: &str) -> bool {
    let (words, socket) = (words_of(server), format!("/{client}.sock"));
    words.contains(&"mcp") && words.iter().any(|word| word.starts_with("--socket=") && word.ends_with(&socket))
}

/// `NAME=PATH`, with a path that works from any folder.
pub fn path_flag(name: &str, path: &Path) -> anyhow::Result<String> {
    Ok(format!("{name}={}", utf8(&std::path::absolute(path)?)?))
}

/// Clients' settings are JSON or TOML, which cannot hold other paths.
pub fn utf8(path: &Path) -> anyhow::Result<String> {
    path.to_str().map(String::from).with_context(|| format!("{path:?} is not UTF-8"))
}
