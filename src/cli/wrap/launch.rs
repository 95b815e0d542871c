//! What one launch changes for its program: variables, arguments, and the upstreams behind the URLs that it is given.

use std::ffi::{OsStr, OsString};
use std::net::SocketAddr;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;
use tempfile::TempDir;

use super::config::variable;
use crate::cli::Settings;
use crate::cli::hook::WRAPPED;
use crate::cli::upstreams::{Upstreams, base_url};
use crate::server::KEY_PATH;
use crate::server::proxy::{Environment, Provider, Upstream};

/// The MCP server's name, from which clients make the tool's.
pub const SERVER: &str = "wring";
/// A socket's path has at most 104 bytes on macOS, and the launch adds to its temporary folder's.
const LONGEST_TEMPORARY_FOLDER: usize = 70;

/// Other users can read a process's arguments, so the key goes only into variables and the private folder.
pub struct Launch<'a> {
    pub settings: &'a Settings,
    flags: &'a Upstreams,
    address: SocketAddr,
    pub key: String,
    pub folder: TempDir,
    pub arguments: Vec<OsString>,
    pub variables: Environment,
    pub upstreams: Vec<Upstream>,
    /// Proxy and certificate variables from the client's own settings.
    pub network: Environment,
    /// Runs when the program has ended.
    pub afterwards: Option<Box<dyn FnOnce() -> anyhow::Result<()>>>,
}

/// An option among the program's arguments.
pub struct Given {
    pub place: Range<usize>,
    pub value: String,
}

impl<'a> Launch<'a> {
    pub fn new(
        settings: &'a Settings,
        flags: &'a Upstreams,
        address: SocketAddr,
        key: String,
        arguments: Vec<OsString>,
    ) -> anyhow::Result<Self> {
        let parent = Some(std::env::temp_dir()).filter(|it| it.as_os_str().len() <= LONGEST_TEMPORARY_FOLDER);
        let folder = tempfile::Builder::new()
            .prefix("wring-")
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir_in(parent.unwrap_or("/tmp".into()))
            .context("cannot make a temporary folder: check TMPDIR")?;
        let (variables, upstreams, network, afterwards) = Default::default();
        let mut launch =
            Self { settings, flags, address, key, folder, arguments, variables, upstreams, network, afterwards };
        launch.set(WRAPPED, "1");
        launch.bypass_http_proxy(variable);
        Ok(launch)
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.push((name.into(), value.into()));
    }

    /// Sent through an HTTP proxy, a request for loopback would fail, and show it the key.
    pub fn bypass_http_proxy(&mut self, lookup: impl Fn(&str) -> Option<String>) {
        let either_case = |name: &str| lookup(name).or_else(|| lookup(&name.to_uppercase()));
        if ["http_proxy", "https_proxy", "all_proxy"].into_iter().any(|name| either_case(name).is_some()) {
            for name in ["no_proxy", "NO_PROXY"] {
                match lookup(name).or_else(|| either_case("no_proxy")) {
                    Some(hosts) if hosts == "*" => self.set(name, hosts),
                    Some(hosts) => self.set(name, format!("{hosts},127.0.0.1")),
                    None => self.set(name, "127.0.0.1"),
                }
            }
        }
    }

    /// Adds an upstream, and gives the base URL that leads to it. `own` is the user's value of the setting `name`.
    pub fn route(&mut self, provider: Provider, name: &str, own: Option<&str>) -> anyhow::Result<String> {
        let path = self.path_to(provider, name, own)?;
        Ok(format!("http://{}{KEY_PATH}{}{path}", self.address, self.key))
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

    /// The path ends in `/v1` where the URL that it stands for does, since some programs look for that.
    fn path_to(&mut self, provider: Provider, name: &str, own: Option<&str>) -> anyhow::Result<String> {
        let own = base_url(name, own)?;
        let has_version = own.as_ref().map_or(provider == Provider::OpenAi, |own| own.has_version());
        let mut upstream = Upstream::of(provider, self.flags.of(provider)?.or(own));
        if self.upstreams.iter().any(|other| other.name == upstream.name) {
            upstream.name = format!("{}-{}", upstream.name, self.upstreams.len());
        }
        let path = format!("/{}{}", upstream.name, if has_version { "/v1" } else { "" });
        self.upstreams.push(upstream);
        Ok(path)
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("wring.sock")
    }

    /// The program and the arguments of the MCP server. It asks this launch, so it needs none of the store's settings.
    pub fn mcp_server(&self) -> anyhow::Result<(String, Vec<String>)> {
        let text = |path: PathBuf| path.to_str().map(String::from).with_context(|| format!("{path:?} is not UTF-8"));
        let (socket, principal) = (text(self.socket())?, &*self.settings.principal);
        let arguments = vec!["mcp".into(), format!("--socket={socket}"), format!("--principal={principal}")];
        Ok((text(std::env::current_exe()?)?, arguments))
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

    /// Each use of an option that takes a value, as `--name value`, `--name=value` or `-nvalue`.
    pub fn given(&self, names: &[&str]) -> Vec<Given> {
        let read = |at: usize, argument: &str, name: &str| match argument.strip_prefix(name)? {
            "" => Some(Given { place: at..at + 2, value: self.arguments.get(at + 1)?.to_str()?.into() }),
            rest => {
                let value = rest.strip_prefix('=').or((!name.starts_with("--")).then_some(rest))?;
                Some(Given { place: at..at + 1, value: value.into() })
            }
        };
        self.options().filter_map(|(at, argument)| names.iter().find_map(|name| read(at, argument, name))).collect()
    }

    pub fn insert(&mut self, at: usize, arguments: impl IntoIterator<Item = String>) {
        self.arguments.splice(at..at, arguments.into_iter().map(OsString::from));
    }

    pub fn command(&self, program: &OsStr) -> Command {
        let mut command = Command::new(program);
        command.args(&self.arguments).envs(self.variables.iter().cloned());
        command
    }
}
