//! What the settings lead to: the folders, the store, the pipeline and the upstreams.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::key::home;
use super::resolved::Settings;
use super::sources::Origin;
use crate::Compressor;
use crate::bill::Prices;
use crate::ccr::Store;
use crate::ccr::store::{Redis, Sqlite};
use crate::engines::Registry;
use crate::engines::rtk::Catalogue;
use crate::graph::{Pipelines, Source};
use crate::ledger::{self, Database, Ledger};
use crate::server::proxy::{BaseUrl, Caching, Provider, Upstream};

impl Settings {
    pub fn state_dir(&self) -> anyhow::Result<PathBuf> {
        let xdg = || std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let base = || xdg().or_else(|| Some(home()?.join(".local/state")));
        let default = || Some(base()?.join("tokenwring"));
        self.state_dir.clone().or_else(default).context("there is no home directory: give --state-dir")
    }

    pub fn socket(&self) -> anyhow::Result<PathBuf> {
        self.socket.clone().map_or_else(|| Ok(self.state_dir()?.join("wring.sock")), Ok)
    }

    pub fn source(&self) -> Source {
        self.pipeline.as_deref().map(Source::parse).unwrap_or_default()
    }

    /// The engines. Nothing runs without them, so this is where a program that a project could have chosen is refused.
    pub fn registry(&self) -> anyhow::Result<Registry> {
        let registry = Registry::new(load_filters(&self.filters)?);
        if !self.is_users_own("pipeline")?
            && let Ok(plan) = self.source().plan(&registry)
        {
            ensure!(
                plan.stages.iter().all(|stage| !stage.engine.runs_program),
                "the pipeline `{}` runs a program, and the current project could have chosen it: \
                 name it with --pipeline, or with `wring config set pipeline FILE` (for a hook, `wring install` too)",
                plan.name
            );
        }
        Ok(registry)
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
        self.origin("principal").map(|_| &*self.principal)
    }

    pub fn compressor(&self) -> anyhow::Result<Compressor> {
        let start = if self.store.is_some() { Ledger::of_replica } else { Ledger::new };
        let ledger = start(self.state_dir().ok().as_deref(), self.prices()?);
        // These two are most of a short command's time.
        let (pipelines, store) = std::thread::scope(|scope| {
            let pipelines = scope.spawn(|| anyhow::Ok(Pipelines::new(self.source(), self.registry()?)?));
            let store = self.store();
            (pipelines.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), store)
        });
        let compressor = Compressor::new(pipelines?, store?).with_ledger(ledger);
        Ok(compressor.with_user_results(self.user_results).with_fail_open(self.fail_open))
    }

    /// Whether the user asked for something that a running sidecar may not have. A sidecar that a flag or a variable
    /// points at wins over the file.
    pub fn needs_own_engines(&self) -> bool {
        let weakest = if self.origin("socket") >= Some(Origin::Variable) { Origin::Variable } else { Origin::File };
        let is_asked = |name| self.given(name).is_some_and(|it| it.origin >= weakest && !it.key.is_off(&it.value));
        ["pipeline", "filters", "user-results"].into_iter().any(is_asked)
            || (self.store.is_some() && self.socket.is_none())
    }

    pub fn caching(&self) -> Caching {
        Caching { add_cache_control: self.add_cache_control, keep_warm: self.keep_warm, long_waits: self.long_waits }
    }

    /// `None` if the user has named none for this provider.
    pub fn upstream(&self, provider: Provider) -> Option<BaseUrl> {
        let own = match provider {
            Provider::Anthropic => &self.anthropic_upstream,
            Provider::OpenAi => &self.openai_upstream,
            Provider::Gemini => &self.gemini_upstream,
            Provider::Ollama => &self.ollama_upstream,
        };
        own.as_ref().or(self.upstream.as_ref()).cloned()
    }

    /// What a sidecar serves: the providers that have a host of their own, or were given one.
    pub fn upstreams(&self) -> Vec<Upstream> {
        let bases = Provider::ALL.into_iter().map(|provider| (provider, self.upstream(provider)));
        let served = bases.filter(|(provider, base)| base.is_some() || provider.is_hosted());
        served.map(|(provider, base)| Upstream::of(provider, base)).collect()
    }
}

/// The built-in filters, and then those of each file.
pub fn load_filters(files: &[PathBuf]) -> anyhow::Result<Catalogue> {
    let mut catalogue = Catalogue::builtin();
    for file in files {
        let (name, yaml) = read_filter_file(file)?;
        catalogue.add(&name, &yaml)?;
    }
    Ok(catalogue)
}

/// A file's name and text.
pub fn read_filter_file(file: &Path) -> anyhow::Result<(String, String)> {
    let name = file.display().to_string();
    let yaml = std::fs::read_to_string(file).with_context(|| format!("cannot read the filter file {name}"))?;
    Ok((name, yaml))
}
