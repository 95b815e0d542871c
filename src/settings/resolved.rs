//! The settings in force for one command, and for one client if it has one.

use std::ffi::OsStr;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use clap::ArgMatches;
use sha2::{Digest, Sha256};

use super::file::{SettingsFile, client_named};
use super::key::{self, Key};
use super::sources::{Given, Origin, Sources};
use super::values::{COMMON, LEVERS, LISTENERS, SET_IN_CLIENT, Values};

/// How a client's text reaches us.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Proxy,
    Hook,
}

/// It dereferences to the [`Values`].
#[derive(Clone)]
pub struct Settings {
    sources: Arc<Sources>,
    client: Option<&'static str>,
    in_force: Vec<Given>,
    values: Values,
    /// The process was started by a client, so the project that is open may have set its variables.
    has_project_variables: bool,
}

impl Deref for Settings {
    type Target = Values;

    fn deref(&self) -> &Values {
        &self.values
    }
}

impl Settings {
    /// Reads the flags in `matches`, the variables and the file, and checks every value.
    pub fn load(matches: &ArgMatches, file: Option<&Path>, client: Option<&str>) -> anyhow::Result<Self> {
        Self::resolve(Sources::read(matches, file)?.into(), client.map(client_named).transpose()?)
    }

    fn resolve(sources: Arc<Sources>, client: Option<&'static str>) -> anyhow::Result<Self> {
        let in_force = sources.in_force(client);
        let values = key::typed(in_force.iter().map(|given| (given.key, &*given.value)))?;
        Ok(Self { sources, client, in_force, values, has_project_variables: false })
    }

    /// The same, with that client's section of the file.
    pub fn for_client(&self, client: &str) -> anyhow::Result<Self> {
        Self::resolve(self.sources.clone(), Some(client_named(client)?))
    }

    /// The file alone, as a service sees it.
    pub fn without_overrides(&self) -> anyhow::Result<Self> {
        self.keeping(|given| given.origin < Origin::Variable)
    }

    fn keeping(&self, is_kept: impl Fn(&Given) -> bool) -> anyhow::Result<Self> {
        let mut sources = Sources::clone(&self.sources);
        sources.given.retain(is_kept);
        Self::resolve(sources.into(), self.client)
    }

    /// Retrieval runs no engine, so it needs no pipeline and starts no program.
    pub fn for_retrieval(&self) -> Self {
        let mut settings = self.clone();
        settings.in_force.retain(|given| !["pipeline", "filters"].contains(&given.key.name()));
        (settings.values.pipeline, settings.values.filters) = (None, Vec::new());
        settings
    }

    /// An MCP server has its client's variables, as a hook does. One that we installed, and so gave
    /// `--config`, takes no store from them.
    pub fn for_mcp(&self) -> anyhow::Result<Self> {
        let is_suspect = |given: &Given| given.origin == Origin::Variable && given.key.name() == "store";
        Ok(self.keeping(|given| !(self.sources.is_named && is_suspect(given)))?.for_retrieval())
    }

    /// For a hook, which a client starts with variables that a project's own files can set, `HOME` and
    /// `XDG_CONFIG_HOME` among them. So a server to send text to, or a program to run, must come from a flag or from
    /// the file that `--config` names.
    pub fn for_hook(&self, client: &str) -> anyhow::Result<Self> {
        let settings = Self { has_project_variables: true, ..self.for_client(client)? };
        ensure!(
            settings.is_users_own("store")?,
            "a project can set a hook's variables, so they cannot choose its store: \
             run `wring config set store URL`, and `wring install {client} --hook`"
        );
        Ok(settings)
    }

    /// Whether the setting's value is one that the current folder had no say in.
    pub(super) fn is_users_own(&self, name: &str) -> anyhow::Result<bool> {
        let Some(given) = self.given(name) else { return Ok(true) };
        if !self.has_project_variables {
            return Ok(
                given.origin != Origin::Variable || given.key.anchored(&given.value, "/".as_ref())? == given.value
            );
        }
        let is_named = self.sources.is_named;
        let own =
            self.keeping(|given| given.origin == Origin::Flag || (is_named && given.origin < Origin::Variable))?;
        Ok(own.raw(name) == self.raw(name))
    }

    pub fn client(&self) -> Option<&'static str> {
        self.client
    }

    /// The settings file, which need not exist.
    pub fn file(&self) -> anyhow::Result<&Path> {
        self.sources.path.as_deref().context("there is no home directory: set XDG_CONFIG_HOME")
    }

    /// `None` for a setting that is at its default.
    pub fn given(&self, name: &str) -> Option<&Given> {
        self.in_force.iter().find(|given| given.key.name() == name)
    }

    pub fn origin(&self, name: &str) -> Option<Origin> {
        Some(self.given(name)?.origin)
    }

    /// The value as it was written, with any credential in it.
    pub fn raw(&self, name: &str) -> Option<&OsStr> {
        Some(self.given(name)?.value.first()?)
    }

    /// The flags with which a command that we install or launch reads the same file, for the same client.
    pub fn own_flags(&self) -> anyhow::Result<Vec<String>> {
        let file = self.file()?;
        let file = file.to_str().with_context(|| format!("{file:?} is not UTF-8"))?;
        Ok([format!("--config={file}")].into_iter().chain(self.client.map(|it| format!("--client={it}"))).collect())
    }

    /// A sentence for each setting that is on, but can do nothing for this client by this route.
    pub fn unused(&self, route: Route) -> Vec<String> {
        let cause = |given: &Given| match given.key.only_for() {
            // At the top of the file, such a lever is meant for the clients that have it.
            Some(clients) if self.client.is_none_or(|client| !clients.contains(&client)) => {
                (given.origin != Origin::File).then(|| format!("it is only for {}", clients.join(", ")))
            }
            _ if route == Route::Proxy || given.key.heading() == COMMON => None,
            _ => (!SET_IN_CLIENT.contains(&given.key.name())).then(|| "it needs the proxy".into()),
        };
        let on = self.in_force.iter().filter(|given| !given.key.is_off(&given.value));
        on.filter_map(|it| Some(format!("{} ({}) does nothing here: {}", it.key.name(), it.place, cause(it)?)))
            .collect()
    }

    /// The file with this command's flags and variables put in the client's section, and a line for each change.
    pub fn to_remember(&self) -> anyhow::Result<(SettingsFile, Vec<String>)> {
        let (mut file, saved) = (SettingsFile::read(self.file()?)?, self.without_overrides()?);
        let mut changes = Vec::new();
        for Given { key, value, .. } in self.in_force.iter().filter(|given| given.origin >= Origin::Variable) {
            let value = key.anchored(value, ".".as_ref())?;
            let is_saved = saved.given(key.name()).is_some_and(|saved| saved.value == value);
            let is_for_client = key.only_for().zip(self.client).is_none_or(|(clients, it)| clients.contains(&it));
            // A log level is for one run, and an installed sidecar has listeners of its own.
            if !is_saved && is_for_client && key.name() != "log" && key.heading() != LISTENERS {
                file.set(self.client, key, &value)?;
                let section = self.client.map(|client| format!("{client}.")).unwrap_or_default();
                changes.push(format!("{}: set {section}{} to {}", file.path().display(), key.name(), key.show(&value)));
            }
        }
        Ok((file, changes))
    }

    /// A digest of the values that decide what a sidecar does with a request, to tell whether a running one has them.
    pub fn fingerprint(&self) -> String {
        let matters = |key: &Key| match key.heading() {
            LISTENERS => false,
            LEVERS => !SET_IN_CLIENT.contains(&key.name()),
            _ => !["socket", "state-dir", "log"].contains(&key.name()),
        };
        let values = self.in_force.iter().filter(|given| matters(given.key) && !given.key.is_off(&given.value));
        let values: Vec<_> = values.map(|given| (given.key.name(), &given.value)).collect();
        hex::encode(&Sha256::digest(format!("{values:?}"))[..8])
    }
}
