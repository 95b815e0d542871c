//! The sidecar that one client is pointed at: its port, key and upstreams, and the script that runs it.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::cli::clients::config::variable;
use crate::cli::clients::{Client, OwnCommand, path_flag};
use crate::cli::keyed_url::KeyedUrl;
use crate::cli::{Settings, upstreams};
use crate::server::KEY_PATH;
use crate::server::proxy::Provider;

/// Each client has a port of its own from here on, so one whose service is stopped is not given away.
const FIRST_PORT: u16 = 8791;
/// Only the script's lines that set an upstream have this in them.
pub const UPSTREAM_ASSIGNMENT: &str = "_UPSTREAM=";
/// A service does not have the shell's variables, and needs these to reach the upstream and the store.
const INHERITED: [&str; 15] = [
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "https_proxy",
    "http_proxy",
    "all_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "CODEX_CA_CERTIFICATE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "WRING_STORE",
];

pub struct Sidecar<'a> {
    pub settings: &'a Settings,
    pub port: u16,
    pub key: String,
    /// The value of `--upstream`.
    pub upstream: Option<&'a str>,
    socket: PathBuf,
    /// Each provider's base URL, or `None` for its own host. Empty while nothing is pointed at the sidecar.
    routes: BTreeMap<&'static str, Option<String>>,
    variables: BTreeMap<&'static str, String>,
}

impl<'a> Sidecar<'a> {
    pub fn new(
        settings: &'a Settings,
        client: Client,
        port: u16,
        key: String,
        upstream: Option<&'a str>,
    ) -> anyhow::Result<Self> {
        let socket = std::path::absolute(settings.state_dir()?)?.join(format!("{}.sock", client.name()));
        let mut sidecar =
            Self { settings, port, key, upstream, socket, routes: BTreeMap::new(), variables: BTreeMap::new() };
        sidecar.inherit(variable);
        Ok(sidecar)
    }

    /// Takes over the proxy and certificate variables that `lookup` has.
    pub fn inherit(&mut self, lookup: impl Fn(&str) -> Option<String>) {
        self.variables.extend(INHERITED.into_iter().filter_map(|name| Some((name, lookup(name)?))));
    }

    pub fn is_used(&self) -> bool {
        !self.routes.is_empty()
    }

    pub fn has_route(&self, provider: Provider) -> bool {
        self.routes.contains_key(provider.name())
    }

    /// Makes `own`, the user's value of the setting `name`, the provider's upstream. Gives the URL to put in its place.
    pub fn route(&mut self, provider: Provider, name: &str, own: Option<&str>) -> anyhow::Result<String> {
        ensure!(
            own.and_then(KeyedUrl::parse).is_none(),
            "{name} already points at a tokenwring that `wring install` did not set up: remove that setting first"
        );
        let own_url = upstreams::base_url(name, own)?;
        let has_version = own_url.map_or(provider == Provider::OpenAi, |url| url.has_version());
        self.routes.insert(provider.name(), self.upstream.or(own).map(String::from));
        Ok(format!("{}/{}{}", self.url(), provider.name(), if has_version { "/v1" } else { "" }))
    }

    pub fn url(&self) -> String {
        format!("http://{}:{}{KEY_PATH}{}", Ipv4Addr::LOCALHOST, self.port, self.key)
    }

    pub fn mcp_server(&self) -> anyhow::Result<OwnCommand> {
        let mut server = OwnCommand::on_socket(&["mcp"], &self.socket, self.settings)?;
        server.arguments.push(path_flag("--state-dir", &self.settings.state_dir()?)?);
        Ok(server)
    }

    /// URLs may hold credentials, so they are variables: other users can read a process's arguments.
    pub fn script(&self, keys_file: &Path) -> anyhow::Result<String> {
        std::os::unix::net::SocketAddr::from_pathname(&self.socket).with_context(|| {
            format!("{} is too long for a socket: choose a shorter --state-dir", self.socket.display())
        })?;
        let mut serve = OwnCommand::new(&["serve"])?;
        serve.arguments.extend([
            format!("--listen={}", self.port),
            path_flag("--keys-file", keys_file)?,
            path_flag("--socket", &self.socket)?,
            path_flag("--state-dir", &self.settings.state_dir()?)?,
        ]);
        serve.arguments.extend(engine_flags(self.settings)?);
        let upstreams = self
            .routes
            .iter()
            .filter_map(|(provider, url)| Some((format!("WRING_{}_UPSTREAM", provider.to_uppercase()), url.as_ref()?)));
        let mut script =
            "#!/bin/sh\n# Written by `wring install`, which replaces it when it is run again.\n".to_owned();
        for (name, value) in self.variables.iter().map(|(name, value)| (name.to_string(), value)).chain(upstreams) {
            script += &format!("export {name}={}\n", shlex::try_quote(value)?);
        }
        Ok(script + &format!("exec {}\n", serve.for_shell()?))
    }
}

/// The client's usual port, or if that is taken any free one.
pub fn choose_port(client: Client, asked: Option<u16>) -> anyhow::Result<u16> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = match asked {
        Some(port) => bind(port).with_context(|| format!("cannot listen on port {port}: choose another --port"))?,
        None => bind(FIRST_PORT + client as u16).or_else(|_| bind(0))?,
    };
    Ok(listener.local_addr()?.port())
}

/// The settings that decide what is shortened, how it is priced and how much is kept, as flags that work from any folder.
pub fn engine_flags(settings: &Settings) -> anyhow::Result<Vec<String>> {
    let mut flags = Vec::new();
    match (settings.source(), &settings.pipeline) {
        (crate::graph::Source::File(path), _) => flags.push(path_flag("--pipeline", &path)?),
        (_, name) => flags.extend(name.as_ref().map(|name| format!("--pipeline={name}"))),
    }
    for file in &settings.filters {
        flags.push(path_flag("--filters", file)?);
    }
    if let Some(file) = &settings.prices {
        flags.push(path_flag("--prices", file)?);
    }
    flags.extend(settings.user_results.then(|| "--user-results".into()));
    if settings.store_cap.0 != crate::ccr::store::Sqlite::DEFAULT_CAP {
        flags.push(format!("--store-cap={}", settings.store_cap.0));
    }
    Ok(flags)
}
