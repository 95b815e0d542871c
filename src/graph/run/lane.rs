//! One copy of a graph's actors, with the way in and the way out.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::{Semaphore, mpsc, oneshot};

use super::channel::{Inlet, Outlets};
use super::draft::Draft;
use super::job::{Job, Run};
use super::join::Join;
use super::message::{BlockMessage, HistoryMessage, Message, Review, Stopped};
use super::stage::StageActor;
use super::workers::Workers;
use crate::actor;
use crate::engines::Past;
use crate::graph::spec::{Plan, Settings, Upstream};
use crate::telemetry::StageMetrics;

/// The bytes of new text that one lane holds at once. A request that does not fit waits at the entry.
const ADMITTED_BYTES: usize = 64 << 20;

pub(super) struct Lane {
    plan: Arc<Plan>,
    admission: Semaphore,
    entry: Outlets,
    /// One for each stage.
    inlets: Vec<Arc<Inlet>>,
    next_id: AtomicUsize,
}

impl Lane {
    pub fn new(plan: &Arc<Plan>) -> Self {
        // From the last stage to the first, so that each finds those that read from it.
        let mut inlets: Vec<Option<Arc<Inlet>>> = vec![None; plan.stages.len()];
        let outlets = |from: Upstream, inlets: &[Option<Arc<Inlet>>]| Outlets {
            stages: plan.readers(from).filter_map(|reader| inlets[reader].clone()).collect(),
            is_output: plan.output.contains(&from),
        };
        for stage in (0..plan.stages.len()).rev() {
            inlets[stage] = Some(Arc::new(inlet(plan, stage, outlets(Some(stage), &inlets))));
        }
        Self {
            plan: plan.clone(),
            admission: Semaphore::new(ADMITTED_BYTES),
            entry: outlets(None, &inlets),
            inlets: inlets.into_iter().flatten().collect(),
            next_id: AtomicUsize::new(0),
        }
    }

    /// Starts every actor now, and not with its first message.
    pub fn start(&self) {
        self.inlets.iter().for_each(|inlet| inlet.start());
    }

    pub async fn run(
        &self,
        job: Job,
        drafts: Vec<Draft>,
        bytes: usize,
    ) -> Result<(Vec<Draft>, Vec<Duration>), Stopped> {
        let _admitted = self.admission.acquire_many(bytes.min(ADMITTED_BYTES) as u32).await.map_err(|_| Stopped)?;
        let run = Arc::new(Run::new(self.next_id.fetch_add(1, Ordering::Relaxed), job, &self.plan));
        let (blocks, versions) = (drafts.len(), self.plan.output.len());
        // There is room for every version of every block, so a caller that is slow to read holds up no stage.
        let (exit, mut finished) = mpsc::channel((blocks * versions).max(1));
        for (slot, draft) in drafts.iter().cloned().enumerate() {
            self.entry.send(BlockMessage { run: run.clone(), slot, draft, exit: exit.clone() }).await?;
        }
        drop(exit);
        // The caller has nothing else to do while the stages work.
        let tokens = drafts.iter().map(Draft::first_tokens).sum();

        let mut joins: Vec<Join> = std::iter::repeat_with(Join::default).take(blocks).collect();
        let mut done = vec![None; blocks];
        for _ in 0..blocks * versions {
            let (slot, draft) = finished.recv().await.ok_or(Stopped)?;
            done[slot] = joins[slot].add(draft, versions);
        }
        for (stage, inlet) in self.inlets.iter().enumerate() {
            let [tokens_in, tokens_out] = run.tokens_through(stage, tokens);
            inlet.metrics.passed(tokens_in, tokens_out);
        }
        Ok((done.into_iter().collect::<Option<_>>().ok_or(Stopped)?, run.durations()))
    }

    pub async fn review(&self, stage: usize, settings: Arc<Settings>, past: Past) -> Result<Review, Stopped> {
        let (reply, review) = oneshot::channel();
        let message = Message::History(HistoryMessage { settings, past, reply });
        self.inlets[stage].enqueue(None, message).await?;
        review.await.map_err(|_| Stopped)
    }
}

fn inlet(plan: &Arc<Plan>, stage: usize, next: Outlets) -> Inlet {
    let metrics = StageMetrics::new(&plan.stages[stage].name, plan.stages[stage].engine.name);
    let spawn = {
        let (plan, next, metrics) = (plan.clone(), next.clone(), metrics.clone());
        move |mailbox| {
            actor::spawn(
                &plan.stages[stage].name,
                StageActor::new(&plan, stage, next.clone(), metrics.clone()),
                mailbox,
            )
        }
    };
    let spec = &plan.stages[stage].spec;
    Inlet::new(plan, stage, next, metrics, Workers::new(spec.workers, spec.capacity, spawn))
}
