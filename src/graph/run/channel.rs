//! How a block gets from one stage to the next: over the stage's bounded channel, or past a stage that does not want it.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tokio::sync::mpsc;
use tokio::sync::mpsc::error::TrySendError;

use super::message::{BlockMessage, Message, Stopped};
use crate::graph::spec::Plan;
use crate::telemetry::StageMetrics;

/// The edges that leave a stage, or the input.
#[derive(Clone)]
pub(super) struct Outlets {
    pub stages: Vec<Arc<Inlet>>,
    pub is_output: bool,
}

impl Outlets {
    /// Puts a block on every edge. A full channel makes this wait; nothing is dropped.
    pub async fn send(&self, block: BlockMessage) -> Result<(), Stopped> {
        if self.is_output {
            // The exit has room for every block, so this fails only when the caller has gone.
            let _ = block.exit.try_send((block.slot, block.draft.clone()));
        }
        for (inlet, block) in self.stages.iter().zip(std::iter::repeat_n(block, self.stages.len())) {
            Box::pin(inlet.send(block)).await?;
        }
        Ok(())
    }
}

/// The way into a stage.
pub(super) struct Inlet {
    plan: Arc<Plan>,
    stage: usize,
    /// Each worker's channel. Its actor starts with the first message, so a short command pays only for those it uses.
    workers: Vec<OnceLock<mpsc::Sender<Message>>>,
    start_worker: Box<dyn Fn() -> mpsc::Sender<Message> + Send + Sync>,
    next: Outlets,
    pub metrics: StageMetrics,
}

impl Inlet {
    pub fn new(
        plan: &Arc<Plan>,
        stage: usize,
        next: Outlets,
        metrics: StageMetrics,
        start_worker: impl Fn() -> mpsc::Sender<Message> + Send + Sync + 'static,
    ) -> Self {
        let workers = vec![OnceLock::new(); plan.stages[stage].spec.workers];
        Self { plan: plan.clone(), stage, workers, start_worker: Box::new(start_worker), next, metrics }
    }

    pub fn start(&self) {
        self.workers.iter().for_each(|worker| _ = worker.get_or_init(&self.start_worker));
    }

    async fn send(&self, block: BlockMessage) -> Result<(), Stopped> {
        let run = &block.run;
        // All the versions of a block, and for a whole-request stage all the blocks, go to the same worker.
        let (is_wanted, key) = match run.job.settings.of(self.stage).needs_whole_request() {
            true => (run.is_active[self.stage], run.id),
            false => (run.picks(&self.plan, self.stage, block.slot), run.id + block.slot),
        };
        // A stage with several inputs has to choose among the versions, whether or not its engine wants the block.
        if is_wanted || self.plan.stages[self.stage].inputs.len() > 1 {
            return self.enqueue(key, Message::Block(block)).await;
        }
        run.count_saved(self.stage, block.draft.saved(), block.draft.saved());
        self.next.send(block).await
    }

    /// Sends a message to the worker that `key` selects, and waits while its channel is full.
    pub async fn enqueue(&self, key: usize, message: Message) -> Result<(), Stopped> {
        let channel = self.workers[key % self.workers.len()].get_or_init(&self.start_worker);
        let permit = match channel.try_reserve() {
            Ok(permit) => permit,
            Err(TrySendError::Closed(())) => return Err(Stopped),
            Err(TrySendError::Full(())) => {
                let started = Instant::now();
                let permit = channel.reserve().await.map_err(|_| Stopped)?;
                self.metrics.channel_wait.record(started.elapsed());
                permit
            }
        };
        self.metrics.channel_depth.increment(1);
        permit.send(message);
        Ok(())
    }
}
