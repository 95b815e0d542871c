//! How a block gets from one stage to the next: over the stage's bounded channel, or past a stage that does not want it.

use std::sync::Arc;
use std::time::Instant;

use async_channel::TrySendError;

use super::message::{BlockMessage, Message, Stopped};
use super::workers::Workers;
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
    workers: Workers,
    next: Outlets,
    pub metrics: StageMetrics,
}

impl Inlet {
    pub fn new(plan: &Arc<Plan>, stage: usize, next: Outlets, metrics: StageMetrics, workers: Workers) -> Self {
        Self { plan: plan.clone(), stage, workers, next, metrics }
    }

    pub fn start(&self) {
        self.workers.start();
    }

    async fn send(&self, block: BlockMessage) -> Result<(), Stopped> {
        let run = &block.run;
        // A stage with several inputs has to choose among the versions, whether or not its engine wants the block.
        let is_join = self.plan.stages[self.stage].inputs.len() > 1;
        // All the versions of a block, and for a whole-request stage all the blocks, go to the same worker.
        let (is_wanted, key) = match run.job.settings.of(self.stage).needs_whole_request() {
            true => (run.is_active[self.stage], Some(run.id)),
            false => (run.picks(&self.plan, self.stage, block.slot), is_join.then_some(run.id + block.slot)),
        };
        if is_wanted || is_join {
            return self.enqueue(key, Message::Block(block)).await;
        }
        run.count_saved(self.stage, block.draft.saved(), block.draft.saved());
        self.next.send(block).await
    }

    /// Sends a message to the worker that `key` selects, or else to the first that is idle. It waits while the channel is full.
    pub async fn enqueue(&self, key: Option<usize>, message: Message) -> Result<(), Stopped> {
        let channel = self.workers.channel(key)?;
        match channel.try_send(Box::new(message)) {
            Ok(()) => {}
            Err(TrySendError::Closed(_)) => return Err(Stopped),
            Err(TrySendError::Full(message)) => {
                let started = Instant::now();
                channel.send(message).await.map_err(|_| Stopped)?;
                self.metrics.channel_wait.record(started.elapsed());
            }
        }
        self.metrics.channel_depth.increment(1);
        Ok(())
    }
}
