//! How a parcel gets from one stage to the next.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use tokio::sync::mpsc;
use tokio::sync::mpsc::error::TrySendError;

use super::job::Parcel;
use super::stage::{Desk, Worker};
use super::{Plan, Stopped};
use crate::actor;
use crate::engines::Engine;
use crate::telemetry::StageMetrics;

/// The edges that leave a stage.
#[derive(Clone)]
pub(super) struct Outlets {
    pub stages: Vec<Arc<Inlet>>,
    pub is_output: bool,
}

impl Outlets {
    /// Puts a parcel on every edge. A full channel makes this wait; nothing is dropped. `has_time` says that the sender
    /// has nothing better to do than the next stage's work.
    pub async fn send(&self, parcel: Parcel, has_time: bool) -> Result<(), Stopped> {
        if self.is_output {
            // The exit has room for every parcel, so this fails only when the caller has gone.
            let _ = parcel.flight.exit.try_send((parcel.slot, parcel.draft.clone()));
        }
        let Some((last, others)) = self.stages.split_last() else { return Ok(()) };
        for inlet in others {
            Box::pin(inlet.send(parcel.clone(), false)).await?;
        }
        Box::pin(last.send(parcel, has_time)).await
    }

    /// Sends on what a worker has finished. Stages overlap only on different blocks, so a job of one block gains
    /// nothing by changing threads.
    pub async fn send_all(&self, parcels: Vec<Parcel>) -> Result<(), Stopped> {
        for parcel in parcels {
            let is_alone = parcel.flight.job.blocks.len() == 1;
            self.send(parcel, is_alone).await?;
        }
        Ok(())
    }
}

/// The way into a stage.
pub(super) struct Inlet {
    plan: Arc<Plan>,
    pub stage: usize,
    seats: Vec<Seat>,
    next: Outlets,
    pub metrics: StageMetrics,
}

/// One of a stage's workers, and the channel of its actor, which starts with the first parcel that needs it.
struct Seat {
    worker: Arc<Mutex<Worker>>,
    channel: OnceLock<mpsc::Sender<Parcel>>,
}

impl Inlet {
    pub fn new(plan: &Arc<Plan>, stage: usize, next: Outlets) -> Self {
        let planned = &plan.stages[stage];
        let metrics = StageMetrics::new(&planned.name, planned.engine.name);
        let worker = || Arc::new(Mutex::new(Worker::new(plan.clone(), stage, metrics.clone())));
        let seats = (0..planned.spec.workers).map(|_| Seat { worker: worker(), channel: OnceLock::new() }).collect();
        Self { plan: plan.clone(), stage, seats, next, metrics }
    }

    /// Waking a thread costs more than most engines do. So a block that would only pass through is passed on here, and
    /// a sender that has the time stands in for a worker that is idle.
    async fn send(&self, parcel: Parcel, has_time: bool) -> Result<(), Stopped> {
        let flight = &parcel.flight;
        // All the versions of a block, and for a whole-request stage all the blocks, go to the same worker.
        let (has_work, turn) = match flight.job.settings.of(self.stage).engine {
            Some(Engine::Request(_)) => (flight.active[self.stage], flight.id),
            _ => (
                flight.job.settings.picks(&self.plan, self.stage, &flight.job.blocks[parcel.slot]),
                flight.id + parcel.slot,
            ),
        };
        if !has_work && self.plan.stages[self.stage].inputs.len() == 1 {
            flight.pass(self.stage, parcel.draft.saved(), parcel.draft.saved());
            return self.next.send(parcel, has_time).await;
        }
        let seat = &self.seats[turn % self.seats.len()];
        let is_next = seat.channel.get().is_none_or(|channel| channel.capacity() == channel.max_capacity());
        let done = match (has_time && is_next).then(|| seat.worker.try_lock().ok()).flatten() {
            Some(mut worker) => Ok(worker.take(parcel)),
            None => Err(parcel),
        };
        match done {
            Ok(parcels) => self.next.send_all(parcels).await,
            Err(parcel) => self.enqueue(seat, parcel).await,
        }
    }

    async fn enqueue(&self, seat: &Seat, parcel: Parcel) -> Result<(), Stopped> {
        let planned = &self.plan.stages[self.stage];
        let channel = seat.channel.get_or_init(|| {
            let desk = Desk { worker: seat.worker.clone(), next: self.next.clone(), metrics: self.metrics.clone() };
            actor::spawn(&planned.name, planned.spec.capacity, desk)
        });
        let room = match channel.try_reserve() {
            Ok(room) => room,
            Err(TrySendError::Closed(())) => return Err(Stopped),
            Err(TrySendError::Full(())) => {
                let started = Instant::now();
                let room = channel.reserve().await.map_err(|_| Stopped)?;
                self.metrics.channel_wait.record(started.elapsed());
                room
            }
        };
        self.metrics.channel_depth.increment(1);
        room.send(parcel);
        Ok(())
    }
}
