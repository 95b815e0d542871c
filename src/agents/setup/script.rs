//! The sidecar that one client is pointed at: its port, key and upstreams, and the script that runs it.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::agents::command::{OwnCommand, path_flag};
use crate::agents::config::{self, variable};
use crate::agents::keyed_url::KeyedUrl;
use crate::server::KEY_PATH;
use crate::server::proxy::Provider;
use crate::settings::Settings;

const LISTEN: &str = "--listen=";
/// A service does not have the shell's variables, and needs these to reach the upstream.
const INHERITED: [&str; 14] = [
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
];

pub struct Script {
    settings: Settings,
    port: u16,
    key: String,
    socket: PathBuf,
    /// The base URL that the client had for each provider, unless our settings name an upstream. It is empty while
    /// nothing is pointed at the sidecar.
    routes: BTreeMap<&'static str, Option<String>>,
    variables: BTreeMap<&'static str, String>,
}

impl Script {
    pub fn new(settings: Settings, socket: PathBuf, port: u16, key: String) -> Self {
        let mut script = Self { settings, port, key, socket, routes: BTreeMap::new(), variables: BTreeMap::new() };
        script.inherit(variable);
        script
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
        let own_url = config::base_url(name, own)?;
        let has_version = own_url.map_or(provider == Provider::OpenAi, |url| url.has_version());
        self.routes
            .insert(provider.name(), own.filter(|_| self.settings.upstream(provider).is_none()).map(String::from));
        Ok(format!("{}/{}{}", self.url(), provider.name(), if has_version { "/v1" } else { "" }))
    }

    /// Whether our settings name the upstream of every provider that is pointed at the sidecar.
    pub fn has_named_upstreams(&self) -> bool {
        Provider::ALL.into_iter().all(|it| !self.has_route(it) || self.settings.upstream(it).is_some())
    }

    pub fn url(&self) -> String {
        format!("http://{}:{}{KEY_PATH}{}", Ipv4Addr::LOCALHOST, self.port, self.key)
    }

    pub fn mcp_server(&self) -> anyhow::Result<OwnCommand> {
        let mut server = OwnCommand::on_socket(&["mcp"], &self.socket, &self.settings)?;
        server.arguments.push(path_flag("--state-dir", &self.settings.state_dir()?)?);
        server.arguments.extend(self.settings.own_flags()?);
        Ok(server)
    }

    /// The sidecar takes all else from the settings file. URLs may hold credentials, so they are variables: other users
    /// can read a process's arguments.
    pub fn text(&self, keys_file: &Path) -> anyhow::Result<String> {
        std::os::unix::net::SocketAddr::from_pathname(&self.socket).with_context(|| {
            format!("{} is too long for a socket: choose a shorter --state-dir", self.socket.display())
        })?;
        let mut serve = OwnCommand::new(&["serve"])?;
        serve.arguments.extend([
            format!("{LISTEN}{}", self.port),
            path_flag("--keys-file", keys_file)?,
            path_flag("--socket", &self.socket)?,
            path_flag("--state-dir", &self.settings.state_dir()?)?,
        ]);
        serve.arguments.extend(self.settings.own_flags()?);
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

pub fn socket_of(client: &str, settings: &Settings) -> anyhow::Result<PathBuf> {
    Ok(std::path::absolute(settings.state_dir()?)?.join(format!("{client}.sock")))
}

/// The port in a script's text.
pub fn port_in(script: &str) -> Option<u16> {
    script.rsplit_once(LISTEN)?.1.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}

/// The lines of a script that name an upstream.
pub fn upstreams_in(script: &str) -> impl Iterator<Item = &str> {
    script.lines().filter(|line| line.contains("_UPSTREAM="))
}
