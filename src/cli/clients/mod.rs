//! What we know of each agent client: where its settings are, and what a proxy would cost it.
//!
//! `wring wrap`, `wring install` and `wring doctor` all read a client through these modules, so that they agree.

pub mod ask;
pub mod claude;
pub mod codex;
pub mod config;
pub mod gemini;
pub mod opencode;

use std::ffi::OsStr;
use std::io::IsTerminal;
use std::path::Path;

use anyhow::Context;

use super::Settings;

/// The MCP server's name, from which clients make the tool's.
pub const SERVER: &str = "wring";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Client {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

impl Client {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Opencode];

    pub fn of(program: &OsStr) -> Option<Self> {
        Self::ALL.into_iter().find(|client| Path::new(program).file_stem() == Some(client.name().as_ref()))
    }

    /// The name of its program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
        }
    }
}

/// A command line of `wring` that a client is told to run, such as its MCP server.
pub struct OwnCommand {
    pub program: String,
    pub arguments: Vec<String>,
}

impl OwnCommand {
    pub fn new(subcommand: &[&str]) -> anyhow::Result<Self> {
        let arguments = subcommand.iter().map(|word| word.to_string()).collect();
        Ok(Self { program: utf8(&std::env::current_exe()?)?, arguments })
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

/// `NAME=PATH`, with a path that works from any folder.
pub fn path_flag(name: &str, path: &Path) -> anyhow::Result<String> {
    Ok(format!("{name}={}", utf8(&std::path::absolute(path)?)?))
}

/// Clients' settings are JSON or TOML, which cannot hold other paths.
pub fn utf8(path: &Path) -> anyhow::Result<String> {
    path.to_str().map(String::from).with_context(|| format!("{path:?} is not UTF-8"))
}

/// A client with no credential offers a login in a terminal, and nobody knows yet which organisation that will be.
fn may_log_in() -> bool {
    std::io::stdin().is_terminal()
}
