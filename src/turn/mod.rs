//! The main job: a request goes in, and the same request with shorter tool results comes out.
//!
//! A turn has five steps:
//!
//! 1. **Find** the texts, calls and results in the request's bytes ([`Request::read`]).
//! 2. **Recall** how they were sent before (the [`record`](crate::record)).
//! 3. **Run** the new ones through the graph (`run`), and ask its `age` stage, if it has one, about the old ones (`age`).
//! 4. **Commit** the decisions and the originals.
//! 5. **Splice** the changed strings into the request ([`request::splice`]).

mod age;
mod changes;
mod envelope;
mod fail_open;
mod finish;
mod inspect;
mod options;
mod run;
mod stats;
mod text;

use std::path::Path;

pub use self::inspect::{Inspection, Trace};
use self::options::Turn;
pub use self::options::{Caller, Mode, Options};
use self::run::Work;
pub use self::stats::{EngineStats, Figures, Stats};
pub use self::text::TextRequest;
use crate::blocking::spawn_if_large;
use crate::ccr::store::{Fault, Race, Sqlite};
use crate::ccr::{Ccr, Hash, Principal, Query, QueryError, Store, StoreError};
use crate::engines::Registry;
use crate::graph::{Invalid, Pipelines, Source, Stopped};
use crate::json::{self, Tree};
use crate::ledger::{Arm, Changes, ConversationId, Ledger, Purpose};
use crate::record::{Group, History, Recorder, Slot};
use crate::request::{self, Request, UnknownFormat};
use crate::{telemetry, tokens};

/// How often a turn is tried while other writers commit first. Each lost race decides at least one more text, and a
/// second in a row is already rare.
const ATTEMPTS: usize = 16;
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

#[derive(Debug, Clone)]
pub struct Compressed {
    /// The request's JSON, or the text.
    pub body: String,
    /// Whether anything changed.
    pub compressed: bool,
    /// It is as it came because the store could not be read. See [`Compressor::with_fail_open`].
    pub failed_open: bool,
    pub stats: Stats,
    /// For [`Caller::Proxy`], which puts them in a ledger entry with the provider's usage. Otherwise empty.
    pub changes: Changes,
}

/// A pipeline over a store. Share one between requests: it remembers what it has sent.
pub struct Compressor {
    pipelines: Pipelines,
    recorder: Recorder,
    ledger: Ledger,
    user_results: bool,
    fails_open: bool,
}

impl Compressor {
    pub fn new(pipelines: Pipelines, store: Box<dyn Store>) -> Self {
        let recorder = Recorder::start(store);
        Self { pipelines, recorder, ledger: Ledger::default(), user_results: false, fails_open: false }
    }

    /// The default pipeline, over the store in a directory.
    pub fn open(state_dir: &Path) -> Result<Self, Error> {
        Ok(Self::new(Pipelines::new(Source::default(), Registry::default())?, Box::new(Sqlite::open(state_dir)?)))
    }

    /// A pipeline over a store that ends with it.
    pub fn in_memory(source: Source, registry: Registry) -> Result<Self, Error> {
        Ok(Self::new(Pipelines::new(source, registry)?, Box::new(Sqlite::in_memory()?)))
    }

    /// For a process that stays: builds on another thread what the first requests would otherwise wait for.
    pub fn warm_up(&self) {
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

    /// Whether it also shortens [results that come as user messages](Request::with_user_results).
    pub fn with_user_results(self, user_results: bool) -> Self {
        Self { user_results, ..self }
    }

    /// Whether a request that needs the store is given back as it came while the store cannot be read. That changes a
    /// history that was shortened, and so loses its cache. One with signed thinking is still an error.
    pub fn with_fail_open(self, fails_open: bool) -> Self {
        Self { fails_open, ..self }
    }

    pub fn pipelines(&self) -> &Pipelines {
        &self.pipelines
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn ccr(&self) -> &Ccr {
        self.recorder.ccr()
    }

    pub(crate) fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    pub(crate) fn user_results(&self) -> bool {
        self.user_results
    }

    pub(crate) fn fails_open(&self) -> bool {
        self.fails_open
    }

    /// The arm of a trial that a conversation is in, by the id that its caller or its client sends.
    pub async fn recorded_arm(&self, principal: &Principal, conversation: &str) -> Result<Option<Arm>, Error> {
        Ok(match self.recorder.group(principal, ConversationId::new(conversation).as_str()).await? {
            Some(Group::Control { .. }) => Some(Arm::Control),
            Some(Group::Treated { .. }) => Some(Arm::Treated),
            Some(Group::Neither) | None => None,
        })
    }

    /// Compresses a provider's request. Bytes outside the changed strings stay as they are.
    pub async fn compress(&self, body: &str, options: &Options) -> Result<Compressed, Error> {
        let tree = Tree::parse(body)?;
        let span = tree.root().span();
        let request = Request::read(tree.root())?.with_user_results(self.user_results);
        let mut compressed = self.compress_after(body[..span.start].into(), tree.root(), &request, options).await?;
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

    /// The reply's body is `opening` and then the request.
    async fn compress_after(
        &self,
        opening: String,
        body: json::Value<'_>,
        request: &Request<'_>,
        options: &Options,
    ) -> Result<Compressed, Error> {
        let turn = Turn::new(&self.pipelines, options)?.for_request(request);
        let (history, work) = match self.decide(request, &turn).await {
            Err(Error::Store(error)) => return self.without_store(opening, body, request, options, error),
            decided => decided?,
        };
        let rewrote_warm_cache = history.has_new_stubs() && work.cache_may_be_warm;
        let changes = Changes { rewrote_warm_cache, ..changes::of(&history, body) };
        let replacements: Vec<_> = history.replacements().collect();
        let (compressed, body) = (!replacements.is_empty(), request::splice(opening, body, replacements));
        let mut stats = Stats { notes: work.notes, ..Stats::of(history.records(), &turn.graph.plan, &work.durations) };
        let changes = self.finish(&turn, Purpose::Generate, &mut stats, changes);
        Ok(Compressed { body, compressed, failed_open: false, stats, changes })
    }

    /// Recalls, runs and commits: gives every item the form in which it is sent, once the store agrees.
    async fn decide<'a>(&self, request: &'a Request<'a>, turn: &Turn<'_>) -> Result<(History<'a>, Work), Error> {
        if request.items.len() > MAX_BLOCKS {
            return Err(Error::TooManyBlocks(request.items.len()));
        }
        let _expected = self.ccr().expect_commit();
        let mut history = self.recorder.recall(request, turn.scope()).await?;
        for _ in 0..ATTEMPTS {
            if let Some(error) = &history.outage {
                // The pipeline may have shortened what someone said on an earlier turn, and only the store knows.
                let mut undecided = history.slots.iter().filter_map(Slot::undecided);
                if undecided.any(|text| turn.graph.picks(&turn.settings, &text.block)) {
                    return Err(error.clone().into());
                }
            }
            let mut work = run::run(&mut history, turn).await?;
            age::age(&mut history, turn, &mut work).await?;
            if self.recorder.commit(&mut history).await? == Race::Won {
                return Ok((history, work));
            }
        }
        Err(Fault::Unwritable.because("other writers keep deciding this conversation first").into())
    }

    /// An original, or the part of it that a query asks for.
    pub async fn retrieve(&self, principal: &Principal, hash: Hash, query: &Query) -> Result<String, Error> {
        if hash.is_probe() {
            return Ok(self.ccr().original(principal, hash).await?.ok_or(Error::UnknownHash(hash))?.to_string());
        }
        self.query_original(principal, hash, query).await.inspect_err(|_| self.ledger.failed_retrieval(principal))
    }

    async fn query_original(&self, principal: &Principal, hash: Hash, query: &Query) -> Result<String, Error> {
        let original = self.ccr().original(principal, hash).await?.ok_or(Error::UnknownHash(hash))?;
        let query = query.clone();
        let answer = spawn_if_large(original.len(), async move {
            query.apply(&original).map(|text| (tokens::count(&text), String::from(text)))
        });
        let (tokens, text) = answer.await?;
        self.ledger.retrieval(principal, hash, tokens);
        telemetry::retrieved(tokens);
        Ok(text)
    }
}
