//! The actor that runs a stage.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use actix::{Actor, AsyncContext, StreamHandler, WrapFuture};
use foldhash::HashMap;

use super::edge::Outlets;
use super::job::{Flight, Meeting, Parcel};
use super::{Plan, Work};
use crate::engines::{Conversation, Engine, Entry, RequestEngine, Shown};
use crate::telemetry::StageMetrics;

/// The actor. A sender that finds its worker idle may use it in its place.
pub(super) struct Desk {
    pub worker: Arc<Mutex<Worker>>,
    pub next: Outlets,
    pub metrics: StageMetrics,
}

pub(super) struct Worker {
    plan: Arc<Plan>,
    stage: usize,
    metrics: StageMetrics,
    /// Requests of which more is to come. What the entry has admitted bounds it.
    waiting: HashMap<usize, Waiting>,
}

struct Waiting {
    flight: Arc<Flight>,
    /// By slot: blocks that have not yet come in on every input.
    meetings: HashMap<usize, Meeting>,
    /// A whole-request stage's blocks so far.
    gathered: Vec<Parcel>,
}

impl Actor for Desk {
    type Context = actix::Context<Self>;
}

impl StreamHandler<Parcel> for Desk {
    fn handle(&mut self, parcel: Parcel, context: &mut Self::Context) {
        self.metrics.channel_depth.decrement(1);
        let parcels = self.worker.lock().unwrap_or_else(PoisonError::into_inner).take(parcel);
        // The actor takes nothing more until this is sent, so a full channel further on fills this one too.
        let next = self.next.clone();
        let forward = async move {
            if let Err(error) = next.send_all(parcels).await {
                tracing::error!("{error}");
            }
        };
        context.wait(forward.into_actor(self));
    }
}

impl Worker {
    pub fn new(plan: Arc<Plan>, stage: usize, metrics: StageMetrics) -> Self {
        Self { plan, stage, metrics, waiting: HashMap::default() }
    }

    /// Works on the parcels that this one completes, and gives them.
    pub fn take(&mut self, parcel: Parcel) -> Vec<Parcel> {
        let flight = parcel.flight.clone();
        let mut parcels = self.collect(parcel);
        if parcels.is_empty() {
            return parcels;
        }
        let started = Instant::now();
        let saved = |parcels: &[Parcel]| parcels.iter().map(|parcel| parcel.draft.saved()).sum();
        let before = saved(&parcels);
        // A draft changes only once its rewrite is accepted, so a panic leaves it as it was.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.work(&flight, &mut parcels)));
        if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow::anyhow!("it panicked"))) {
            self.metrics.failures.increment(1);
            tracing::warn!(
                "stage `{}` failed, and its text passes unchanged: {error:#}",
                self.plan.stages[self.stage].name
            );
        }
        let time = started.elapsed();
        flight.spend(self.stage, time);
        self.metrics.duration.record(time);
        flight.pass(self.stage, before, saved(&parcels));
        parcels
    }

    /// The parcels that this one completes, in order. It is held if it completes none.
    fn collect(&mut self, parcel: Parcel) -> Vec<Parcel> {
        let Parcel { flight, slot, draft } = parcel;
        self.waiting.retain(|_, waiting| !waiting.flight.is_abandoned());
        if flight.is_abandoned() {
            return Vec::new();
        }
        let inputs = self.plan.stages[self.stage].inputs.len();
        let is_whole = matches!(flight.job.settings.of(self.stage).engine, Some(Engine::Request(_)));
        let needed = if is_whole { flight.job.blocks.len() } else { 1 };
        if inputs == 1 && needed == 1 {
            return vec![Parcel { flight, slot, draft }];
        }
        let id = flight.id;
        let empty = || Waiting { flight: flight.clone(), meetings: HashMap::default(), gathered: Vec::new() };
        let waiting = self.waiting.entry(id).or_insert_with(empty);

        if let Some(draft) = waiting.meetings.entry(slot).or_default().arrive(draft, inputs) {
            waiting.meetings.remove(&slot);
            waiting.gathered.push(Parcel { flight, slot, draft });
        }
        if waiting.gathered.len() < needed {
            return Vec::new();
        }
        let mut parcels = std::mem::take(&mut waiting.gathered);
        if waiting.meetings.is_empty() {
            self.waiting.remove(&id);
        }
        parcels.sort_unstable_by_key(|parcel| parcel.slot);
        parcels
    }

    fn picks(&self, flight: &Flight, slot: usize) -> bool {
        flight.job.settings.picks(&self.plan, self.stage, &flight.job.blocks[slot])
    }

    fn work(&self, flight: &Flight, parcels: &mut [Parcel]) -> anyhow::Result<()> {
        match (&flight.job.settings.of(self.stage).engine, parcels) {
            (Some(Engine::Block(engine)), [Parcel { slot, draft, .. }]) if self.picks(flight, *slot) => {
                let context = flight.context(self.stage, *slot);
                engine
                    .rewrite(&draft.body, &context)?
                    .map_or(Ok(()), |rewrite| draft.revise(self.stage, rewrite, &context))
            }
            (Some(Engine::Request(engine)), parcels) => self.work_on_request(&**engine, flight, parcels),
            _ => Ok(()),
        }
    }

    fn work_on_request(
        &self,
        engine: &dyn RequestEngine,
        flight: &Flight,
        parcels: &mut [Parcel],
    ) -> anyhow::Result<()> {
        let entries = self.entries(flight, parcels);
        let conversation = Conversation { entries: &entries, may_cut: flight.may_cut(self.stage) };
        for (index, rewrite) in engine.rewrite(&conversation)? {
            let (Work::New(slot), true) = (&flight.job.places[index].work, entries[index].open) else {
                anyhow::bail!("it rewrote a text that was not open to it");
            };
            let is_sound =
                rewrite.targets.iter().all(|&target| target <= index && (entries[target].stable || target == index));
            anyhow::ensure!(is_sound, "it referred to a text that the model may not see");
            parcels[*slot].draft.revise(self.stage, rewrite, &flight.context(self.stage, *slot))?;
        }
        Ok(())
    }

    fn entries(&self, flight: &Flight, parcels: &[Parcel]) -> Vec<Entry> {
        let has_last_word = flight.job.settings.of(self.stage).has_last_word;
        let entry = |place: &super::Place| {
            let (shown, printed, open, stable) = match place.work {
                Work::Settled(ref shown) => (shown.clone(), None, false, place.stable),
                Work::New(slot) => {
                    let (block, draft) = (&flight.job.blocks[slot], &parcels[slot].draft);
                    let shown = Shown::result(block, draft.body.clone(), draft.tokens());
                    (Arc::new(shown), Some(block.original()), self.picks(flight, slot), place.stable && has_last_word)
                }
            };
            Entry { shown, printed, call: place.call, open, stable, is_target: false }
        };
        let mut entries: Vec<Entry> = flight.job.places.iter().map(entry).collect();
        for &target in parcels.iter().flat_map(|parcel| &parcel.draft.targets) {
            entries[target].is_target = true;
        }
        entries
    }
}
