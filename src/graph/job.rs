//! One request's work, as it travels through a graph.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::mpsc;

use super::{Draft, Plan, Settings};
use crate::block::Block;
use crate::ccr::Principal;
use crate::engines::{Context, Shown};

/// A request's new blocks, with what whole-request stages need to know about the rest of it.
pub struct Job {
    pub principal: Principal,
    /// Whether the model can redeem a marker.
    pub may_cut: bool,
    pub settings: Arc<Settings>,
    pub blocks: Vec<Arc<Block>>,
    /// The request's calls and results, in order.
    pub places: Vec<Place>,
}

/// A call or a result.
pub struct Place {
    pub work: Work,
    /// For a result, the place of its call.
    pub call: Option<usize>,
    /// Whether later text may refer to it.
    pub stable: bool,
}

pub enum Work {
    /// It was sent before, or is a call.
    Settled(Arc<Shown>),
    /// It is this one of the job's blocks.
    New(usize),
}

/// A job while it is in a graph.
pub(super) struct Flight {
    pub id: usize,
    pub job: Job,
    /// For each stage: whether it works on any block.
    pub active: Vec<bool>,
    tallies: Vec<Tally>,
    /// It has room for every parcel, so a caller that is slow to read holds up no stage.
    pub exit: mpsc::Sender<(usize, Draft)>,
}

/// What one stage has done for a job.
#[derive(Default)]
struct Tally {
    nanoseconds: AtomicU64,
    /// The tokens that had been saved on the blocks as they entered, and as they left.
    saved: [AtomicUsize; 2],
}

/// One block on one edge.
#[derive(Clone)]
pub(super) struct Parcel {
    pub flight: Arc<Flight>,
    /// Its index in the job's blocks.
    pub slot: usize,
    pub draft: Draft,
}

impl Flight {
    pub fn new(id: usize, job: Job, plan: &Plan, exit: mpsc::Sender<(usize, Draft)>) -> Self {
        let stages = 0..plan.stages.len();
        let active =
            stages.clone().map(|at| job.blocks.iter().any(|block| job.settings.picks(plan, at, block))).collect();
        Self { id, job, active, tallies: stages.map(|_| Tally::default()).collect(), exit }
    }

    /// Its caller has gone.
    pub fn is_abandoned(&self) -> bool {
        self.exit.is_closed()
    }

    pub fn may_cut(&self, stage: usize) -> bool {
        self.job.may_cut && self.job.settings.of(stage).may_cut
    }

    pub fn context(&self, stage: usize, slot: usize) -> Context<'_> {
        Context { block: &self.job.blocks[slot], may_cut: self.may_cut(stage), principal: &self.job.principal }
    }

    pub fn spend(&self, stage: usize, time: Duration) {
        self.tallies[stage].nanoseconds.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
    }

    pub fn pass(&self, stage: usize, saved_before: usize, saved_after: usize) {
        self.tallies[stage].saved[0].fetch_add(saved_before, Ordering::Relaxed);
        self.tallies[stage].saved[1].fetch_add(saved_after, Ordering::Relaxed);
    }

    /// The tokens that entered and left a stage, of blocks that came with `tokens`.
    pub fn passed(&self, stage: usize, tokens: usize) -> [usize; 2] {
        self.tallies[stage].saved.each_ref().map(|saved| tokens - saved.load(Ordering::Relaxed))
    }

    /// The time that each stage has worked on it.
    pub fn durations(&self) -> Vec<Duration> {
        self.tallies.iter().map(|tally| Duration::from_nanos(tally.nanoseconds.load(Ordering::Relaxed))).collect()
    }
}

/// The versions of one block, as they arrive where branches meet.
#[derive(Default)]
pub(super) struct Meeting {
    best: Option<Draft>,
    arrived: usize,
}

impl Meeting {
    /// Gives the smallest version when this is the last of `expected`.
    pub fn arrive(&mut self, draft: Draft, expected: usize) -> Option<Draft> {
        self.arrived += 1;
        self.best = Some(match self.best.take() {
            Some(best) => best.smaller(draft),
            None => draft,
        });
        self.best.take_if(|_| self.arrived == expected)
    }
}
