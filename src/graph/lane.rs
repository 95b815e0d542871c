//! A running graph: its channels, and the way in and out.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{Semaphore, mpsc};

use super::job::{Flight, Meeting, Parcel};
use super::plan::From;
use super::stage::Worker;
use super::{Config, Draft, Invalid, Job, Plan, Settings};
use crate::actor;
use crate::block::Block;
use crate::engines::{Engine, Registry};
use crate::telemetry::StageMetrics;

/// Work on more bytes than this takes long enough to be noticed by whatever waits behind it.
pub const BULK_BYTES: usize = 1 << 20;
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
            lane.entry.send(Parcel { flight: flight.clone(), slot, draft }).await?;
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
        for (stage, planned) in plan.stages.iter().enumerate().rev() {
            inlets[stage] = Some(Arc::new(Inlet {
                plan: plan.clone(),
                stage,
                workers: (0..planned.spec.workers).map(|_| OnceLock::new()).collect(),
                next: outlets(Some(stage), &inlets),
                metrics: StageMetrics::new(&planned.name, planned.engine.name),
            }));
        }
        let entry = outlets(None, &inlets);
        Self { admission: Semaphore::new(ADMITTED_BYTES), entry, inlets: inlets.into_iter().flatten().collect() }
    }
}

/// The edges that leave a stage.
#[derive(Clone)]
pub(super) struct Outlets {
    stages: Vec<Arc<Inlet>>,
    is_output: bool,
}

impl Outlets {
    /// Puts a parcel on every edge. A full channel makes this wait; nothing is dropped.
    pub async fn send(&self, parcel: Parcel) -> Result<(), Stopped> {
        if self.is_output {
            // The exit has room for every parcel, so this fails only when the caller has gone.
            let _ = parcel.flight.exit.try_send((parcel.slot, parcel.draft.clone()));
        }
        for inlet in &self.stages {
            Box::pin(inlet.send(parcel.clone())).await?;
        }
        Ok(())
    }
}

/// The way into a stage.
struct Inlet {
    plan: Arc<Plan>,
    stage: usize,
    workers: Vec<OnceLock<mpsc::Sender<Parcel>>>,
    next: Outlets,
    metrics: StageMetrics,
}

impl Inlet {
    async fn send(&self, parcel: Parcel) -> Result<(), Stopped> {
        let (flight, planned) = (&parcel.flight, &self.plan.stages[self.stage]);
        // All the versions of a block, and for a whole-request stage all the blocks, go to the same worker.
        let (has_work, turn) = match flight.job.settings.of(self.stage).engine {
            Some(Engine::Request(_)) => (flight.active[self.stage], flight.id),
            _ => (
                flight.job.settings.picks(&self.plan, self.stage, &flight.job.blocks[parcel.slot]),
                flight.id + parcel.slot,
            ),
        };
        // Waking a thread costs more than most engines do, so a block that would only pass through is passed on here.
        if !has_work && planned.inputs.len() == 1 {
            flight.pass(self.stage, parcel.draft.saved(), parcel.draft.saved());
            return self.next.send(parcel).await;
        }
        let worker = self.workers[turn % self.workers.len()].get_or_init(|| {
            let worker = Worker::new(self.plan.clone(), self.stage, self.next.clone(), self.metrics.clone());
            actor::spawn(&planned.name, planned.spec.capacity, worker)
        });
        let room = match worker.try_reserve() {
            Ok(room) => room,
            Err(TrySendError::Closed(())) => return Err(Stopped),
            Err(TrySendError::Full(())) => {
                let started = Instant::now();
                let room = worker.reserve().await.map_err(|_| Stopped)?;
                self.metrics.channel_wait.record(started.elapsed());
                room
            }
        };
        self.metrics.channel_depth.increment(1);
        room.send(parcel);
        Ok(())
    }
}
