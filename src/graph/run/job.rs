//! One request's work, as it travels through a graph.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use crate::block::Block;
use crate::ccr::Principal;
use crate::engines::{Context, Shown};
use crate::graph::spec::{Plan, Settings};

/// A request's new blocks, with what whole-request stages need to know about the rest of it.
pub struct Job {
    pub principal: Principal,
    /// Whether the model can redeem a marker.
    pub may_cut: bool,
    pub settings: Arc<Settings>,
    pub blocks: Vec<Arc<Block>>,
    /// The request's calls and results, in order.
    pub entries: Vec<JobEntry>,
}

/// A call or a result.
pub struct JobEntry {
    pub content: Content,
    /// For a result, the entry of its call.
    pub call: Option<usize>,
    /// Whether later text may refer to it.
    pub stable: bool,
}

pub enum Content {
    /// It was sent before, or is a call.
    Sent(Arc<Shown>),
    /// It is this one of the job's blocks.
    New(usize),
}

/// A job while it is in a graph. Every message about one of its blocks holds this.
pub(super) struct Run {
    pub id: usize,
    pub job: Job,
    /// For each stage: whether it works on any block.
    pub is_active: Vec<bool>,
    totals: Vec<StageTotals>,
}

/// What one stage has done for a job.
#[derive(Default)]
struct StageTotals {
    nanoseconds: AtomicU64,
    /// The tokens that had been saved on the blocks as they entered.
    saved_before: AtomicUsize,
    saved_after: AtomicUsize,
}

impl Run {
    pub fn new(id: usize, job: Job, plan: &Plan) -> Self {
        let stages = 0..plan.stages.len();
        let is_active =
            stages.clone().map(|at| job.blocks.iter().any(|block| job.settings.picks(plan, at, block))).collect();
        Self { id, job, is_active, totals: stages.map(|_| StageTotals::default()).collect() }
    }

    /// Whether a stage works on the block in a slot.
    pub fn picks(&self, plan: &Plan, stage: usize, slot: usize) -> bool {
        self.job.settings.picks(plan, stage, &self.job.blocks[slot])
    }

    pub fn may_cut(&self, stage: usize) -> bool {
        self.job.may_cut && self.job.settings.of(stage).may_cut
    }

    pub fn context(&self, stage: usize, slot: usize) -> Context<'_> {
        Context { block: &self.job.blocks[slot], may_cut: self.may_cut(stage), principal: &self.job.principal }
    }

    pub fn count_time(&self, stage: usize, time: Duration) {
        self.totals[stage].nanoseconds.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
    }

    pub fn count_saved(&self, stage: usize, before: usize, after: usize) {
        self.totals[stage].saved_before.fetch_add(before, Ordering::Relaxed);
        self.totals[stage].saved_after.fetch_add(after, Ordering::Relaxed);
    }

    /// The tokens that entered and left a stage, of blocks that came with `tokens`.
    pub fn tokens_through(&self, stage: usize, tokens: usize) -> [usize; 2] {
        let StageTotals { saved_before, saved_after, .. } = &self.totals[stage];
        [saved_before, saved_after].map(|saved| tokens - saved.load(Ordering::Relaxed))
    }

    /// The time that each stage has worked on it.
    pub fn durations(&self) -> Vec<Duration> {
        self.totals.iter().map(|totals| Duration::from_nanos(totals.nanoseconds.load(Ordering::Relaxed))).collect()
    }
}
