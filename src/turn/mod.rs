//! The main job: a request goes in, and the same request with shorter tool results comes out.
//!
//! A turn walks the request and finds most of it in memory (`history`), looks the rest up in the record (`recall`),
//! sends what is new through the graph (`decide`), commits once (`settle`), and splices.

mod decide;
mod envelope;
mod history;
mod inspect;
mod memo;
mod recall;
mod retire;
mod settle;
mod stats;
mod unknown;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytestring::ByteString;
pub use envelope::TextRequest;
pub use inspect::{Inspection, Trace};
pub use stats::{EngineStats, Figures, Stats, Sum, Totals, percent};

use self::memo::Memo;
use crate::block::{Block, SHELL};
use crate::ccr::store::{Batch, Sqlite};
use crate::ccr::{Ccr, Hash, Principal, Query, QueryError, Record, Store, StoreError};
use crate::engines::Registry;
use crate::graph::{Config, Draft, Graph, Invalid, Job, Pipelines, Place, Selection, Settings, Source, Stopped, Work};
use crate::json::{self, Document};
use crate::ledger::Ledger;
use crate::request::{self, Item, Request, UnknownFormat};
use crate::{telemetry, tokens};

/// The most texts, calls and results in one request. Anthropic takes 100,000 messages.
pub const MAX_BLOCKS: usize = 200_000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the request is not JSON: {0}")]
    Json(#[from] json::Error),
    #[error(transparent)]
    Format(#[from] UnknownFormat),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("the request has {0} blocks, and the limit is {MAX_BLOCKS}")]
    TooManyBlocks(usize),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error("no original has hash {0}: check the marker's 24 digits, the principal and the store")]
    UnknownHash(Hash),
    /// Without the record there is no telling what was sent before, and a guess could break the history.
    #[error("the store cannot be read, so try again: {0}")]
    Store(#[from] StoreError),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// What a caller chooses for one request.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub principal: Principal,
    /// `None` is the compressor's own pipeline.
    pub pipeline: Option<Selection>,
    pub config: Config,
    pub caller: Caller,
    /// The provider will only count the request's tokens, which costs nothing, so no total takes it for a saving.
    pub is_count: bool,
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

#[derive(Debug, Clone)]
pub struct Compressed {
    /// The request's JSON, or the text.
    pub body: String,
    /// Whether anything changed.
    pub compressed: bool,
    pub stats: Stats,
}

/// A pipeline over a store. Share one between requests: it remembers what it has sent.
pub struct Compressor {
    pub pipelines: Pipelines,
    pub ccr: Ccr,
    pub totals: Totals,
    pub ledger: Ledger,
    memo: Arc<Memo>,
}

/// A request's choices, resolved.
struct Run<'a> {
    options: &'a Options,
    graph: Arc<Graph>,
    settings: Arc<Settings>,
    may_cut: bool,
    started: Instant,
}

impl Compressor {
    pub fn new(pipelines: Pipelines, store: Box<dyn Store>) -> Self {
        let memo = Arc::new(Memo::new());
        let ccr = Ccr::start(store, memo.clone());
        Self { pipelines, ccr, totals: Totals::default(), ledger: Ledger::default(), memo }
    }

    /// The default pipeline, over the store in a directory.
    pub fn open(state_dir: &Path) -> Result<Self, Error> {
        Ok(Self::new(Pipelines::new(Source::default(), Registry::default())?, Box::new(Sqlite::open(state_dir)?)))
    }

    /// A pipeline over a store that ends with it.
    pub fn in_memory(source: Source, registry: Registry) -> Result<Self, Error> {
        Ok(Self::new(Pipelines::new(source, registry)?, Box::new(Sqlite::in_memory()?)))
    }

    /// For a process that stays: starts the ledger's thread, and builds on another what the first
    /// requests would otherwise wait for.
    pub fn warm_up(&self) {
        self.ledger.stay();
        let graph = self.pipelines.default();
        // Without the thread, each part is built on first use.
        let _ = std::thread::Builder::new().name("wring-warm-up".into()).spawn(move || {
            tokens::prepare();
            graph.prepare();
        });
    }

    /// Counts what it saves, for `wring stats`.
    pub fn with_ledger(self, ledger: Ledger) -> Self {
        Self { ledger, ..self }
    }

    /// Compresses a provider's request. Bytes outside the changed strings stay as they are.
    pub async fn compress(&self, body: &str, options: &Options) -> Result<Compressed, Error> {
        let document = Document::parse(body)?;
        let span = document.root().span();
        let mut compressed = self.compress_value(document.root(), options, body[..span.start].into()).await?;
        compressed.body.push_str(&body[span.end..]);
        Ok(compressed)
    }

    /// [`compress`](Self::compress), for a caller that has already read `request` from `body`.
    pub async fn compress_request(
        &self,
        body: json::Value<'_>,
        request: &Request<'_>,
        options: &Options,
    ) -> Result<Compressed, Error> {
        self.compress_after(String::new(), body, request, options).await
    }

    async fn compress_value(
        &self,
        body: json::Value<'_>,
        options: &Options,
        opening: String,
    ) -> Result<Compressed, Error> {
        self.compress_after(opening, body, &Request::read(body)?, options).await
    }

    /// The reply's body is `opening` and then the request.
    async fn compress_after(
        &self,
        opening: String,
        body: json::Value<'_>,
        request: &Request<'_>,
        options: &Options,
    ) -> Result<Compressed, Error> {
        let mut run = self.begin(options)?;
        if request.items.len() > MAX_BLOCKS {
            return Err(Error::TooManyBlocks(request.items.len()));
        }
        run.may_cut = request.offers_retrieval || options.caller == Caller::Api;
        let (mut history, mut durations) = self.settle(request, &run).await?;
        let notes = retire::apply(&mut history, &run, &self.ccr, &mut durations).await?;

        let replacements: Vec<_> = history.replacements().collect();
        let mut stats = Stats { notes, ..Stats::of(history.records(), &run.graph.plan, &durations) };
        let (compressed, body) = (!replacements.is_empty(), request::splice(opening, body, replacements));
        self.finish(&run, &mut stats, history.new_results());
        Ok(Compressed { body, compressed, stats })
    }

    /// Compresses one text that is not part of a request. What it cuts is stored, but nothing is recorded.
    pub async fn compress_text(&self, request: &TextRequest, options: &Options) -> Result<Compressed, Error> {
        let run = self.begin(options)?;
        let (block, text) = request.block();
        let (mut draft, durations) = self.draft(&run, block.clone(), text.clone()).await?;
        let originals = draft.originals().cloned().collect();
        let batch = Batch { principal: options.principal.clone(), originals, ..Batch::default() };
        if !batch.is_empty() && self.ccr.commit(batch).await.is_err() {
            draft = Draft::new(&block, text);
        }
        let record = decide::record(&draft, &run.graph.plan);
        let mut stats = Stats::of([&record], &run.graph.plan, &durations);
        self.finish(&run, &mut stats, [(request.tool.as_deref().unwrap_or(SHELL), &record)].into_iter());
        Ok(Compressed { body: draft.text.to_string(), compressed: !draft.steps.is_empty(), stats })
    }

    /// Sends one block through the graph, by itself.
    async fn draft(&self, run: &Run<'_>, block: Arc<Block>, text: ByteString) -> Result<(Draft, Vec<Duration>), Error> {
        let draft = Draft::new(&block, text);
        let job = run.job(vec![block], vec![Place { work: Work::New(0), call: None, stable: true }]);
        let (mut drafts, durations) = run.graph.run(job, vec![draft]).await?;
        Ok((drafts.remove(0), durations))
    }

    /// An original, or the part of it that a query asks for.
    pub async fn retrieve(&self, principal: &Principal, hash: Hash, query: &Query) -> Result<String, Error> {
        let original = self.ccr.original(principal, hash).await?.ok_or(Error::UnknownHash(hash))?;
        let query = query.clone();
        let answer = crate::aside(original.len(), async move {
            query.apply(&original).map(|text| (tokens::count(&text), String::from(text)))
        });
        let (tokens, text) = answer.await?;
        self.ledger.retrieval(hash, tokens);
        telemetry::retrieved(tokens);
        Ok(text)
    }

    fn begin<'a>(&self, options: &'a Options) -> Result<Run<'a>, Invalid> {
        let started = Instant::now();
        let graph = self.pipelines.get(options.pipeline.as_ref())?;
        let settings = graph.settings(&options.config, &self.pipelines.registry)?;
        Ok(Run { options, graph, settings, may_cut: true, started })
    }

    fn finish<'a>(&self, run: &Run<'_>, stats: &mut Stats, new: impl Iterator<Item = (&'a str, &'a Record)>) {
        let time = run.started.elapsed();
        stats.total.took(time);
        self.ledger.results(new);
        if run.options.is_count {
            return;
        }
        let Figures { original_tokens, compressed_tokens, .. } = stats.total;
        self.ledger.request(original_tokens, original_tokens - compressed_tokens);
        self.totals.add(&stats.total);
        telemetry::compressed(original_tokens, compressed_tokens, time);
    }
}

impl Run<'_> {
    fn may_change(&self, item: &Item<'_>) -> bool {
        !item.is_remote && item.access.may_change(self.options.caller == Caller::Api)
    }

    fn job(&self, blocks: Vec<Arc<Block>>, places: Vec<Place>) -> Job {
        let principal = self.options.principal.clone();
        Job { principal, may_cut: self.may_cut, settings: self.settings.clone(), blocks, places }
    }
}
