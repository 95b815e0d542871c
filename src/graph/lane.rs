//! A running graph: its channels, and the way in and out.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::{Semaphore, mpsc};

use super::edge::{Inlet, Outlets};
use super::job::{Flight, Meeting, Parcel};
use super::plan::From;
use super::{Config, Draft, Invalid, Job, Plan, Settings};
use crate::block::Block;
use crate::engines::{Engine, Registry};

/// Work on more bytes than this takes long enough to be noticed by whatever waits behind it.
pub const BULK_BYTES: usize = 1 << 20;
/// Up to this many bytes, counting tokens beside the stages saves less than waking their thread costs.
const QUICK_BYTES: usize = 16 << 10;
/// The bytes of new text that one lane holds at once. A request that does not fit waits at the entry.
const ADMITTED_BYTES: usize = 64 << 20;
/// What a block weighs besides its text.
const BLOCK_BYTES: usize = 512;

/// A stage's thread has ended, or could not start.
#[derive(Debug, thiserror::Error)]
#[error("a stage of the pipeline is not running")]
pub struct Stopped;

/// A plan that runs. Its threads start on first use, and end once it is dropped and their work is done.
pub struct Graph {
    pub plan: Arc<Plan>,
    pub(super) settings: Arc<Settings>,
    /// Large requests have a second copy of the stages to themselves, so that small ones never queue behind them.
    lanes: [OnceLock<Lane>; 2],
    flights: AtomicUsize,
}

impl Graph {
    pub fn new(plan: Plan, registry: &Registry) -> Result<Self, Invalid> {
        let settings = Arc::new(Settings::new(&plan, &Config::new(), registry).map_err(Invalid)?);
        Ok(Self { plan: Arc::new(plan), settings, lanes: Default::default(), flights: AtomicUsize::new(0) })
    }

    /// Its engines, with a request's options over its own.
    pub fn settings(&self, config: &Config, registry: &Registry) -> Result<Arc<Settings>, Invalid> {
        if config.is_empty() {
            return Ok(self.settings.clone());
        }
        Settings::new(&self.plan, config, registry).map(Arc::new).map_err(|cause| Invalid(format!("config: {cause}")))
    }

    /// Has each engine [prepare](crate::engines::BlockEngine::prepare).
    pub fn prepare(&self) {
        for stage in 0..self.plan.stages.len() {
            if let Some(Engine::Block(engine)) = &self.settings.of(stage).engine {
                engine.prepare();
            }
        }
    }

    /// Whether any stage would work on a block.
    pub fn picks(&self, settings: &Settings, block: &Block) -> bool {
        (0..self.plan.stages.len()).any(|stage| settings.picks(&self.plan, stage, block))
    }

    /// Runs a job's blocks, from these drafts. Gives their last drafts in order, and the time that each stage worked.
    pub async fn run(&self, job: Job, drafts: Vec<Draft>) -> Result<(Vec<Draft>, Vec<Duration>), Stopped> {
        let bytes: usize = drafts.iter().map(|draft| draft.text.len() + BLOCK_BYTES).sum();
        let is_bulk = bytes > BULK_BYTES;
        let lane = self.lanes[usize::from(is_bulk)].get_or_init(|| Lane::new(&self.plan));
        let _admitted = lane.admission.acquire_many(bytes.min(ADMITTED_BYTES) as u32).await.map_err(|_| Stopped)?;

        let (blocks, ends) = (drafts.len(), self.plan.output.len());
        let (exit, mut arrivals) = mpsc::channel((blocks * ends).max(1));
        let flight = Arc::new(Flight::new(self.flights.fetch_add(1, Ordering::Relaxed), job, &self.plan, exit));
        // Counting beside the stages takes a second core. Bulk work leaves that to the other requests.
        let count = || drafts.iter().map(Draft::first_tokens).sum();
        let counted = is_bulk.then(count);
        for (slot, draft) in drafts.iter().cloned().enumerate() {
            lane.entry
                .send(Parcel { flight: flight.clone(), slot, draft }, blocks == 1 && bytes <= QUICK_BYTES)
                .await?;
        }
        let tokens = counted.unwrap_or_else(count);

        let mut meetings: Vec<Meeting> = std::iter::repeat_with(Meeting::default).take(blocks).collect();
        let mut done = vec![None; blocks];
        for _ in 0..blocks * ends {
            let (slot, draft) = arrivals.recv().await.ok_or(Stopped)?;
            done[slot] = meetings[slot].arrive(draft, ends);
        }
        for inlet in &lane.inlets {
            let [tokens_in, tokens_out] = flight.passed(inlet.stage, tokens);
            inlet.metrics.passed(tokens_in, tokens_out);
        }
        Ok((done.into_iter().collect::<Option<_>>().ok_or(Stopped)?, flight.durations()))
    }
}

struct Lane {
    admission: Semaphore,
    entry: Outlets,
    inlets: Vec<Arc<Inlet>>,
}

impl Lane {
    fn new(plan: &Arc<Plan>) -> Self {
        // From the last stage to the first, so that each finds those that read from it.
        let mut inlets: Vec<Option<Arc<Inlet>>> = vec![None; plan.stages.len()];
        let outlets = |from: From, inlets: &[Option<Arc<Inlet>>]| Outlets {
            stages: plan.readers(from).filter_map(|reader| inlets[reader].clone()).collect(),
            is_output: plan.output.contains(&from),
        };
        for stage in (0..plan.stages.len()).rev() {
            inlets[stage] = Some(Arc::new(Inlet::new(plan, stage, outlets(Some(stage), &inlets))));
        }
        let entry = outlets(None, &inlets);
        Self { admission: Semaphore::new(ADMITTED_BYTES), entry, inlets: inlets.into_iter().flatten().collect() }
    }
}
