//! The three places where a setting can be given, and which one wins.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::ArgMatches;

use super::file::{Entry, SettingsFile};
use super::key::Key;
use super::values::{LISTENERS, UPSTREAMS};

/// Where a value came from. A later one wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    File,
    ClientSection,
    Variable,
    Flag,
}

/// A value that the user gave, as text.
#[derive(Debug, Clone)]
pub struct Given {
    pub key: &'static Key,
    pub value: Vec<OsString>,
    pub origin: Origin,
    /// The flag, the variable, or the file and line.
    pub place: String,
    /// The section that it is in.
    client: Option<&'static str>,
}

/// Everything that the user gave, for every client.
#[derive(Debug, Clone)]
pub struct Sources {
    /// `None` where there is no home directory, as in some containers.
    pub path: Option<PathBuf>,
    /// Whether `--config` named the file, so that no variable had a say in which it is.
    pub is_named: bool,
    pub given: Vec<Given>,
}

impl Sources {
    pub fn read(matches: &ArgMatches, named: Option<&Path>) -> anyhow::Result<Self> {
        let path = SettingsFile::path_for(named).ok();
        // What we install names the usual file, which need not exist yet. Any other that is missing is a typing error.
        if let Some(path) = named.filter(|path| !path.ends_with("tokenwring/config.toml")) {
            ensure!(path.exists(), "--config: there is no file {}", path.display());
        }
        let mut given = Vec::new();
        if let Some(path) = &path {
            given.extend(SettingsFile::read(path)?.entries()?.into_iter().map(|entry| from_file(path, entry)));
        }
        for key in Key::all() {
            if let Some(one) = from_flag(key, matches).or_else(|| from_variable(key)) {
                key.check(&one.value).with_context(|| one.place.clone())?;
                given.push(one);
            }
        }
        Ok(Self { path, is_named: named.is_some(), given })
    }

    /// The winning value of each setting that has one.
    pub fn in_force(&self, client: Option<&str>) -> Vec<Given> {
        let applies = |given: &&Given| match given.origin {
            Origin::File => client.is_none() || given.key.heading() != LISTENERS,
            Origin::ClientSection => given.client == client,
            Origin::Variable | Origin::Flag => true,
        };
        let winner = |name: &str| {
            self.given.iter().filter(applies).filter(|given| given.key.name() == name).max_by_key(|given| given.origin)
        };
        // `--upstream` also wins over one provider's upstream in the file.
        let shared = winner("upstream").map(|given| given.origin);
        let is_outranked = |given: &Given| {
            given.key.heading() == UPSTREAMS && given.origin < Origin::Variable && Some(given.origin) < shared
        };
        Key::all().filter_map(|key| winner(key.name())).filter(|given| !is_outranked(given)).cloned().collect()
    }
}

fn from_file(path: &Path, Entry { client, key, value, line }: Entry) -> Given {
    let origin = if client.is_some() { Origin::ClientSection } else { Origin::File };
    Given { key, value, origin, place: format!("{}:{line}", path.display()), client }
}

/// An empty variable counts as unset.
fn from_variable(key: &'static Key) -> Option<Given> {
    let value = key.split(&std::env::var_os(key.variable()).filter(|text| !text.is_empty())?);
    Some(Given { key, value, origin: Origin::Variable, place: key.variable().display().to_string(), client: None })
}

/// So does an empty upstream, which is what `--upstream "$URL"` leaves when the shell has no such variable.
fn from_flag(key: &'static Key, matches: &ArgMatches) -> Option<Given> {
    let mut commands = std::iter::successors(Some(matches), |matches| Some(matches.subcommand()?.1));
    let value = commands.find_map(|matches| key.typed_in(matches))?;
    if key.heading() == UPSTREAMS && value == [""] {
        return None;
    }
    Some(Given { key, value, origin: Origin::Flag, place: format!("--{}", key.name()), client: None })
}
