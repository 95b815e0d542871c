//! What a caller chooses for one request, and what that comes to.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::block::Block;
use crate::ccr::Principal;
use crate::graph::{Config, Graph, Invalid, Job, JobEntry, Pipelines, Selection, Settings};
use crate::ledger::ConversationId;
use crate::record::Scope;
use crate::request::{Item, Request};

/// What a caller chooses for one request.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub principal: Principal,
    /// `None` is the compressor's own pipeline.
    pub pipeline: Option<Selection>,
    /// Stands in for the compressor's own pipelines, such as for one team. Like those, it can change while histories hold.
    pub pipelines: Option<Arc<Pipelines>>,
    pub config: Config,
    pub caller: Caller,
    pub mode: Mode,
    /// For the ledger.
    pub conversation: Option<ConversationId>,
    /// The provider will only count the request's tokens, which costs nothing, so no total takes it for a saving.
    pub is_count: bool,
    /// The time since this conversation's last request, for `age`. Without it, the record's own times tell.
    pub idle: Option<Duration>,
    /// For how long after a request something else may keep the provider's cache alive.
    pub kept_warm: Duration,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Caller {
    /// It can retrieve, and may bring a whole transcript, of which every result is compressed.
    #[default]
    Api,
    /// A model's client. A result that the model has answered and that has no record went upstream raw, and stays raw.
    /// Text is cut only if the request offers `ccrRetrieve`.
    Proxy,
}

/// How far a request may be changed. The last two are for the control arm of a trial.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Shorten,
    /// What was shortened before is sent the same, and nothing new is shortened.
    RepeatRecord,
    /// It goes as it came, and is only counted. That needs no store.
    LeaveAlone,
}

/// One request's options, resolved.
pub(super) struct Turn<'a> {
    pub options: &'a Options,
    pub graph: Arc<Graph>,
    pub settings: Arc<Settings>,
    /// The model can redeem a marker.
    pub may_cut: bool,
    /// Each text's way through the graph is to be shown. That takes several times the memory of the text.
    pub keeps_drafts: bool,
    pub started: Instant,
}

impl<'a> Turn<'a> {
    pub fn new(pipelines: &Pipelines, options: &'a Options) -> Result<Self, Invalid> {
        let started = Instant::now();
        let pipelines = options.pipelines.as_deref().unwrap_or(pipelines);
        let graph = pipelines.get(options.pipeline.as_ref())?;
        let settings = graph.settings(&options.config, &pipelines.registry)?;
        Ok(Self { options, graph, settings, may_cut: true, keeps_drafts: false, started })
    }

    pub fn for_request(self, request: &Request<'_>) -> Self {
        Self { may_cut: request.offers_retrieval || self.is_api(), ..self }
    }

    pub fn is_api(&self) -> bool {
        self.options.caller == Caller::Api
    }

    pub fn shortens(&self) -> bool {
        self.options.mode == Mode::Shorten
    }

    pub fn may_change(&self, item: &Item<'_>) -> bool {
        self.shortens() && !item.is_remote && item.access.may_change(self.is_api())
    }

    pub fn scope(&self) -> Scope {
        let Options { principal, pipeline, config, mode, .. } = self.options;
        if *mode == Mode::LeaveAlone {
            return Scope::unrecorded(principal.clone());
        }
        // `off` exists to repeat the sidecar's record, so it has none of its own.
        let pipeline = pipeline.as_ref().filter(|it| !matches!(it, Selection::Named(name) if name == "off"));
        let mut scope = Scope::new(principal.clone(), serde_json::json!([pipeline, config]));
        (scope.may_cut, scope.may_keep_shortened) = (self.may_cut, self.is_api());
        scope.has_stubs = self.settings.history_stage().is_some();
        scope
    }

    pub fn job(&self, blocks: Vec<Arc<Block>>, entries: Vec<JobEntry>) -> Job {
        let principal = self.options.principal.clone();
        Job { principal, may_cut: self.may_cut, settings: self.settings.clone(), blocks, entries }
    }
}
