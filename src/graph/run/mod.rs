//! A pipeline as it runs: one actor for each worker of each stage, joined by bounded channels.
//!
//! [`Graph::run`] puts each block on the channels that leave the input (`lane`, `channel`). A stage's actor (`stage`)
//! applies its engine to the block's [`Draft`], and sends it on. The last stage sends it back to the caller.

mod channel;
mod draft;
mod job;
mod join;
mod lane;
mod message;
mod rendering;
mod stage;
mod verdict;
mod workers;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use self::draft::{Draft, Refusal, Step};
pub use self::job::{Content, Job, JobEntry};
use self::lane::Lane;
pub use self::message::{Review, Stopped};
pub use self::rendering::Rendering;
pub use self::verdict::Verdict;
use super::spec::{Config, Invalid, Plan, Settings};
use crate::block::Block;
use crate::engines::{Engine, Past, Registry};

/// Work on more bytes than this takes long enough to be noticed by whatever waits behind it.
pub const BULK_BYTES: usize = 1 << 20;
/// What a block weighs besides its text.
const BLOCK_BYTES: usize = 512;
const BYTES_PER_TOKEN: usize = 4;

/// A plan that runs. Its threads start on first use, and end once it is dropped and their work is done.
pub struct Graph {
    pub plan: Arc<Plan>,
    settings: Arc<Settings>,
    /// Large requests have a second copy of the actors to themselves, so that small ones never queue behind them.
    lanes: [OnceLock<Lane>; 2],
}

impl Graph {
    pub fn new(plan: Plan, registry: &Registry) -> Result<Self, Invalid> {
        let settings = Arc::new(Settings::new(&plan, &Config::new(), registry).map_err(Invalid)?);
        Ok(Self { plan: Arc::new(plan), settings, lanes: Default::default() })
    }

    /// Its engines, with a request's options over its own.
    pub fn settings(&self, config: &Config, registry: &Registry) -> Result<Arc<Settings>, Invalid> {
        if config.is_empty() {
            return Ok(self.settings.clone());
        }
        Settings::new(&self.plan, config, registry).map(Arc::new).map_err(|cause| Invalid(format!("config: {cause}")))
    }

    /// Starts the actors for ordinary requests, and has each engine [prepare](crate::engines::BlockEngine::prepare).
    pub fn prepare(&self) {
        self.lane(0).start();
        for stage in 0..self.plan.stages.len() {
            match &self.settings.of(stage).engine {
                Some(Engine::Part(engine)) => engine.prepare(),
                Some(Engine::Block(engine)) => engine.prepare(),
                _ => {}
            }
        }
    }

    /// Whether any stage would work on a block.
    pub fn picks(&self, settings: &Settings, block: &Block) -> bool {
        (0..self.plan.stages.len()).any(|stage| settings.picks(&self.plan, stage, block))
    }

    /// Runs a job's blocks, from these drafts. Gives their last drafts in order, and the time that each stage worked.
    pub async fn run(&self, job: Job, drafts: Vec<Draft>) -> Result<(Vec<Draft>, Vec<Duration>), Stopped> {
        let bytes = drafts.iter().map(|draft| draft.text.len() + BLOCK_BYTES).sum();
        self.lane(bytes).run(job, drafts, bytes).await
    }

    /// Asks the [history stage](Settings::history_stage) which results of a recorded request to replace. Without such a
    /// stage, none are.
    pub async fn review(&self, settings: &Arc<Settings>, past: Past) -> Result<Review, Stopped> {
        let Some(stage) = settings.history_stage() else { return Ok(Review::default()) };
        let bytes = past.sent.iter().map(|sent| sent.tokens * BYTES_PER_TOKEN).sum();
        self.lane(bytes).review(stage, settings.clone(), past).await
    }

    fn lane(&self, bytes: usize) -> &Lane {
        self.lanes[usize::from(bytes > BULK_BYTES)].get_or_init(|| Lane::new(&self.plan))
    }
}
