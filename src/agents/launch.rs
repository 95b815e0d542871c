//! What one launch changes for its program: variables, arguments, and the upstreams behind the URLs that it is given.

use std::ffi::{OsStr, OsString};
use std::net::SocketAddr;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;
use tempfile::TempDir;

use super::command::OwnCommand;
use super::config::{self, variable};
use crate::server::KEY_PATH;
use crate::server::proxy::{BaseUrl, Environment, Provider, Upstream};
use crate::settings::Settings;

/// `wring wrap` sets this for a program whose requests go through its proxy.
pub const WRAPPED: &str = "WRING_WRAPPED";
/// A socket's path has at most 104 bytes on macOS, and the launch adds to its temporary folder's.
const LONGEST_TEMPORARY_FOLDER: usize = 70;

/// Other users can read a process's arguments, so the key goes only into variables and the private folder.
pub struct Launch<'a> {
    pub settings: &'a Settings,
    address: SocketAddr,
    pub key: String,
    pub folder: TempDir,
    pub program: &'a OsStr,
    pub arguments: Vec<OsString>,
    /// The size of context, in tokens, at which the client is to compact.
    pub compact_at: Option<u64>,
    pub variables: Environment,
    pub upstreams: Vec<Upstream>,
    /// Proxy and certificate variables from the client's own settings.
    pub network: Environment,
    /// What the user is told before the program starts.
    pub notes: Vec<String>,
    /// Runs when the program has ended, and gives more notes.
    pub afterwards: Option<Box<dyn FnOnce() -> anyhow::Result<Vec<String>>>>,
}

/// An option among the program's arguments.
pub struct GivenOption {
    /// Its indexes in the arguments.
    pub range: Range<usize>,
    pub value: String,
}

impl<'a> Launch<'a> {
    pub fn new(
        settings: &'a Settings,
        address: SocketAddr,
        key: String,
        program: &'a OsStr,
        arguments: &[OsString],
    ) -> anyhow::Result<Self> {
        let parent = Some(std::env::temp_dir()).filter(|it| it.as_os_str().len() <= LONGEST_TEMPORARY_FOLDER);
        let folder = tempfile::Builder::new()
            .prefix("wring-")
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir_in(parent.unwrap_or("/tmp".into()))
            .context("cannot make a temporary folder: check TMPDIR")?;
        let (variables, upstreams, network, notes, afterwards) = Default::default();
        let arguments = arguments.to_vec();
        let mut launch = Self {
            settings,
            address,
            key,
            folder,
            program,
            arguments,
            variables,
            upstreams,
            network,
            notes,
            afterwards,
            compact_at: settings.compact_at,
        };
        launch.set(WRAPPED, "1");
        launch.bypass_http_proxy(variable);
        Ok(launch)
    }

    /// Leaves the program's environment as it was, and tells the user what happens instead and why.
    pub fn skip_proxy(&mut self, instead: &str, reason: &str) {
        self.variables.clear();
        // With no proxy there is no trial, and so no control to keep the lever from.
        self.compact_at = self.settings.compact_at;
        let has_upstream = Provider::ALL.into_iter().any(|provider| self.has_upstream(provider));
        let unused = if has_upstream { " (so the upstream that you named is not used)" } else { "" };
        self.note(format!("{instead}: {reason}{unused}"));
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Whether the user has named the provider's upstream.
    pub fn has_upstream(&self, provider: Provider) -> bool {
        self.settings.upstream(provider).is_some()
    }

    pub fn keyed_url(&self, path: &str) -> String {
        format!("http://{}{KEY_PATH}{}{path}", self.address, self.key)
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.push((name.into(), value.into()));
    }

    pub fn bypass_http_proxy(&mut self, lookup: impl Fn(&str) -> Option<String>) {
        config::loopback_exceptions(lookup).into_iter().for_each(|(name, hosts)| self.set(name, hosts));
    }

    /// Adds an upstream, and gives the base URL that leads to it. `own` is the user's value of the setting `name`.
    pub fn route(&mut self, provider: Provider, name: &str, own: Option<&str>) -> anyhow::Result<String> {
        let path = self.path_to(provider, name, own)?;
        Ok(self.keyed_url(&path))
    }

    /// The same, for a client that sends the key in a header.
    pub fn route_without_key(&mut self, provider: Provider, name: &str, own: Option<&str>) -> anyhow::Result<String> {
        let path = self.path_to(provider, name, own)?;
        Ok(format!("http://{}{path}", self.address))
    }

    /// Points a base-URL variable at the proxy.
    pub fn redirect(&mut self, provider: Provider, name: &str, own: Option<String>) -> anyhow::Result<()> {
        let url = self.route(provider, name, own.as_deref())?;
        self.set(name, url);
        Ok(())
    }

    /// The same for another company's host that speaks OpenAI's API. Its key must not go to `--openai-upstream`, so only
    /// an upstream that all providers share takes its place.
    pub fn redirect_other_host(&mut self, name: &str, own: &str) -> anyhow::Result<()> {
        let (openai, anthropic) =
            (self.settings.upstream(Provider::OpenAi), self.settings.upstream(Provider::Anthropic));
        let shared = openai.filter(|url| Some(url) == anthropic.as_ref());
        let path = self.add_upstream(Provider::OpenAi, shared, config::base_url(name, Some(own))?);
        self.set(name, self.keyed_url(&path));
        Ok(())
    }

    /// Serves the upstream that was added last under a longer prefix too.
    pub fn also_serve_last_under(&mut self, path: &str) {
        if let Some(mut upstream) = self.upstreams.last().cloned() {
            upstream.name += path;
            // The first prefix that matches wins.
            self.upstreams.insert(self.upstreams.len() - 1, upstream);
        }
    }

    fn path_to(&mut self, provider: Provider, name: &str, own: Option<&str>) -> anyhow::Result<String> {
        Ok(self.add_upstream(provider, self.settings.upstream(provider), config::base_url(name, own)?))
    }

    /// Gives the path that leads to it. That ends in `/v1` where the program's own URL does, since some look for that.
    fn add_upstream(&mut self, provider: Provider, chosen: Option<BaseUrl>, own: Option<BaseUrl>) -> String {
        let has_version = own.as_ref().map_or(provider == Provider::OpenAi, |own| own.has_version());
        let mut upstream = Upstream::for_program(provider, chosen, own);
        if self.upstreams.iter().any(|other| other.name == upstream.name) {
            upstream.name = format!("{}-{}", upstream.name, self.upstreams.len());
        }
        let path = format!("/{}{}", upstream.name, if has_version { "/v1" } else { "" });
        self.upstreams.push(upstream);
        path
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("wring.sock")
    }

    pub fn mcp_server(&self) -> anyhow::Result<OwnCommand> {
        OwnCommand::on_socket(&["mcp"], &self.socket(), self.settings)
    }

    fn options(&self) -> impl Iterator<Item = (usize, &str)> {
        self.arguments
            .iter()
            .map(|argument| argument.to_str().unwrap_or_default())
            .take_while(|it| *it != "--")
            .enumerate()
    }

    pub fn has_flag(&self, names: &[&str]) -> bool {
        self.options().any(|(_, argument)| names.contains(&argument))
    }

    /// Whether an option is there, with or without a value.
    pub fn has_option(&self, names: &[&str]) -> bool {
        self.has_flag(names) || !self.given(names).is_empty()
    }

    /// Each use of an option that takes a value, as `--name value`, `--name=value` or `-nvalue`.
    pub fn given(&self, names: &[&str]) -> Vec<GivenOption> {
        let read = |at: usize, argument: &str, name: &str| match argument.strip_prefix(name)? {
            "" => Some(GivenOption { range: at..at + 2, value: self.arguments.get(at + 1)?.to_str()?.into() }),
            rest => {
                let value = rest.strip_prefix('=').or((!name.starts_with("--")).then_some(rest))?;
                Some(GivenOption { range: at..at + 1, value: value.into() })
            }
        };
        self.options().filter_map(|(at, argument)| names.iter().find_map(|name| read(at, argument, name))).collect()
    }

    pub fn insert(&mut self, at: usize, arguments: impl IntoIterator<Item = String>) {
        self.arguments.splice(at..at, arguments.into_iter().map(OsString::from));
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(self.program);
        command.args(&self.arguments).envs(self.variables.iter().cloned());
        command
    }
}
