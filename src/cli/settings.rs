//! The flags that every command shares, and what they open.

use std::path::PathBuf;

use anyhow::Context;
use bytesize::ByteSize;

use crate::Compressor;
use crate::bill::Prices;
use crate::ccr::store::{Redis, RedisUrl, Sqlite};
use crate::ccr::{Principal, Store};
use crate::engines::Registry;
use crate::graph::{Pipelines, Source};
use crate::ledger::{self, Database, Ledger};

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// The sidecar's Unix socket [default: wring.sock in the state directory]
    #[arg(long, global = true, env = "WRING_SOCKET", value_name = "PATH")]
    pub socket: Option<PathBuf>,
    /// Where the store is [default: $XDG_STATE_HOME/tokenwring, or ~/.local/state/tokenwring]
    #[arg(long, global = true, env = "WRING_STATE_DIR", value_name = "DIR")]
    pub state_dir: Option<PathBuf>,
    /// A Valkey or Redis server that replicas share, as redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS
    /// [default: a file in the state directory]
    #[arg(long, global = true, env = "WRING_STORE", hide_env_values = true, value_name = "URL")]
    pub store: Option<RedisUrl>,
    /// The most that the store's file may hold. When it is full, new text passes unchanged
    #[arg(long, global = true, env = "WRING_STORE_CAP", value_name = "SIZE", value_parser = size)]
    #[arg(default_value_t = ByteSize(Sqlite::DEFAULT_CAP))]
    pub store_cap: ByteSize,
    /// A built-in pipeline, a YAML file, or engines with commas between them [default: default]
    #[arg(long, global = true, env = "WRING_PIPELINE", value_name = "NAME|FILE")]
    pub pipeline: Option<String>,
    /// A YAML file of your own RTK filters; give the flag again, or use commas, for more [default: none]
    #[arg(long, global = true, env = "WRING_FILTERS", value_name = "FILE", value_delimiter = ',')]
    pub filters: Vec<PathBuf>,
    /// Also shorten tool results that come as user messages, from mini-swe-agent and Cline
    #[arg(long, global = true, env = "WRING_USER_RESULTS", value_parser = clap::builder::BoolishValueParser::new())]
    pub user_results: bool,
    /// Models' prices in LiteLLM's JSON format, which take precedence over the built-in list prices
    #[arg(long, global = true, env = "WRING_PRICES", value_name = "FILE")]
    pub prices: Option<PathBuf>,
    /// Whose originals and requests these are
    #[arg(long, global = true, env = "WRING_PRINCIPAL", value_name = "NAME", default_value = "local")]
    pub principal: Principal,
    /// The user gave `--principal` or its variable, and did not leave it at the default.
    #[arg(skip)]
    pub has_principal: bool,
    /// What to log on standard error: off, error, warn, info or debug
    #[arg(long, global = true, env = "WRING_LOG", value_name = "LEVEL", default_value = "info")]
    pub log: tracing::level_filters::LevelFilter,
}

impl Settings {
    pub fn state_dir(&self) -> anyhow::Result<PathBuf> {
        let xdg = || std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let base = || xdg().or_else(|| Some(std::env::home_dir()?.join(".local/state")));
        let default = || Some(base()?.join("tokenwring"));
        self.state_dir.clone().or_else(default).context("there is no home directory: give --state-dir")
    }

    pub fn socket(&self) -> anyhow::Result<PathBuf> {
        self.socket.clone().map_or_else(|| Ok(self.state_dir()?.join("wring.sock")), Ok)
    }

    pub fn source(&self) -> Source {
        self.pipeline.as_deref().map(Source::parse).unwrap_or_default()
    }

    pub fn registry(&self) -> anyhow::Result<Registry> {
        Ok(Registry::new(super::filters::load(&self.filters)?))
    }

    pub fn prices(&self) -> anyhow::Result<Prices> {
        self.prices.as_deref().map_or_else(|| Ok(Prices::default()), Prices::read)
    }

    pub fn store(&self) -> anyhow::Result<Box<dyn Store>> {
        Ok(match &self.store {
            Some(url) => Box::new(Redis::open(url)?),
            None => Box::new(Sqlite::open(&self.state_dir()?)?.with_cap(self.store_cap.0)),
        })
    }

    /// `None` if nothing has been counted yet.
    pub fn ledger(&self) -> anyhow::Result<Option<Database>> {
        let directory = ledger::directory(&self.state_dir()?);
        let opened = Database::open_existing(&directory);
        opened.with_context(|| format!("cannot read {} (move it away to start the counts afresh)", directory.display()))
    }

    /// For the commands that cover every principal unless the user names one.
    pub fn named_principal(&self) -> Option<&str> {
        self.has_principal.then_some(&self.principal)
    }

    pub fn compressor(&self) -> anyhow::Result<Compressor> {
        let ledger = Ledger::new(self.state_dir().ok().as_deref(), self.prices()?);
        // These two are most of a short command's time.
        let (pipelines, store) = std::thread::scope(|scope| {
            let pipelines = scope.spawn(|| anyhow::Ok(Pipelines::new(self.source(), self.registry()?)?));
            let store = self.store();
            (pipelines.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), store)
        });
        let mut compressor = Compressor::new(pipelines?, store?).with_ledger(ledger);
        compressor.user_results = self.user_results;
        Ok(compressor)
    }

    /// Whether the user asked for something that a running sidecar does not have.
    pub fn needs_own_engines(&self) -> bool {
        self.pipeline.is_some()
            || (self.store.is_some() && self.socket.is_none())
            || !self.filters.is_empty()
            || self.user_results
    }
}

fn size(text: &str) -> Result<ByteSize, &'static str> {
    let size = text.parse().ok().filter(|size| *size >= ByteSize::kib(64));
    size.ok_or("expected a size with a unit, such as 500MB or 4GiB, of 64KiB or more")
}
