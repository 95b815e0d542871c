//! `wring mcp`

use anyhow::bail;
use hyper::Method;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::agents::config::{self, variable};
use crate::agents::sidecar::{Sidecar, retrieval_route};
use crate::agents::{KeyedUrl, URL_FILE, URL_VARIABLE};
use crate::ccr::{Hash, Query};
use crate::ledger::Ledger;
use crate::server::mcp::{Mcp, Originals};
use crate::settings::Settings;

const BASE_URLS: [&str; 3] = ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"];
const STORE_FLAGS: [&str; 6] = ["--config", "--client", "--socket", "--state-dir", "--store", "--principal"];

/// Where a server that an agent has started looks for originals.
struct Sources {
    /// The proxy that the agent's requests go through, if the environment shows it.
    proxy: Option<KeyedUrl>,
    settings: Settings,
}

/// An agent outlives sidecars, so each call finds out afresh whether one is running.
impl Originals for Sources {
    async fn retrieve(&self, hash: Hash, query: &Query) -> anyhow::Result<String> {
        if let Some(proxy) = &self.proxy {
            match proxy.request(Method::GET, &retrieval_route(hash, query)?).await {
                Err(error) if error.is::<std::io::Error>() => {}
                answer => return answer,
            }
        }
        match Sidecar::open(&self.settings).await.inspect_err(|_| self.count_failure())?.retrieve(hash, query).await {
            // A sidecar's error arrives as text.
            Err(error) if error.to_string() == crate::Error::UnknownHash(hash).to_string() => bail!(
                "{error}. This server looked in {} as the principal `{}`. If the hash is right, tell the user to start \
                 `wring mcp` with the proxy's own --state-dir or --store, and with --principal set to the id of this \
                 agent's key; or to set {URL_VARIABLE} for it to http://HOST:PORT/wring/KEY/mcp",
                self.place()?,
                &*self.settings.principal,
            ),
            answer => answer,
        }
    }

    fn count_failure(&self) {
        if let Ok(state_dir) = self.settings.state_dir() {
            Ledger::open(&state_dir).failed_retrieval(&self.settings.principal);
        }
    }
}

impl Sources {
    fn place(&self) -> anyhow::Result<String> {
        Ok(match (&self.settings.socket, &self.settings.store) {
            (Some(socket), _) if socket.exists() => format!("the sidecar at {}", socket.display()),
            (_, Some(_)) => "the store that --store names".into(),
            _ => self.settings.state_dir()?.display().to_string(),
        })
    }
}

/// A flag on the command line wins over what the environment suggests.
fn agents_proxy() -> Option<KeyedUrl> {
    if std::env::args_os().any(|word| STORE_FLAGS.iter().any(|flag| word.to_string_lossy().starts_with(flag))) {
        return None;
    }
    // Under nested launches the innermost compresses, and its folder is the last.
    let path = variable("PATH").unwrap_or_default();
    let folders = path.rsplit(':').map(std::path::Path::new).filter(|folder| folder.is_absolute());
    let on_path = folders.map(|folder| config::text(&folder.join(URL_FILE)));
    let mut urls = variable(URL_VARIABLE).into_iter().chain(on_path).chain(BASE_URLS.into_iter().filter_map(variable));
    urls.find_map(|url| KeyedUrl::parse(&url))
}

pub fn run(settings: &Settings) -> anyhow::Result<()> {
    let settings = settings.for_mcp()?;
    let server = Mcp(Sources { proxy: agents_proxy(), settings });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    // A read of standard input cannot be cancelled, and the runtime would wait for it.
    runtime.shutdown_background();
    served
}
