//! What is wrong with the store just now, for `/readyz`, the metrics and the log.

use std::time::{Duration, Instant};

use crate::ccr::store::{Fault, StoreError};
use crate::telemetry;

/// The least time between two lines in the log about the same fault.
const LOG_EVERY: Duration = Duration::from_secs(60);
/// How often the store is asked whether it takes writes. A failed write is shown for at least as long.
const PROBE_EVERY: Duration = Duration::from_secs(2);
/// Damage shows only when a request meets it, so it is shown for longer.
const DAMAGE_SHOWN_FOR: Duration = Duration::from_secs(300);

pub(super) struct Health {
    trouble: Option<StoreError>,
    /// Until then the latest fault is shown, whatever a probe finds.
    shown_until: Instant,
    next_probe: Instant,
    /// When each of [`Fault::ALL`] was last logged.
    logged_at: [Option<Instant>; Fault::ALL.len()],
    /// Whether the last line in the log tells of a fault.
    is_reported: bool,
}

impl Health {
    pub fn new() -> Self {
        show(None);
        let now = Instant::now();
        Self { trouble: None, shown_until: now, next_probe: now, logged_at: Default::default(), is_reported: false }
    }

    /// The latest fault, until it has ended.
    pub fn check(&self) -> Result<(), StoreError> {
        self.trouble.clone().map_or(Ok(()), Err)
    }

    pub fn reachable(&self) -> Result<(), StoreError> {
        self.check().or_else(|error| if error.fault == Fault::Unreachable { Err(error) } else { Ok(()) })
    }

    pub fn failed(&mut self, error: &StoreError) {
        show(Some(error.fault));
        self.trouble = Some(error.clone());
        match error.fault {
            Fault::Full | Fault::Unwritable => self.shown_until = Instant::now() + PROBE_EVERY,
            Fault::Damaged => self.shown_until = Instant::now() + DAMAGE_SHOWN_FOR,
            Fault::Unreachable => self.probe_soon(),
        }
        let logged_at = &mut self.logged_at[error.fault as usize];
        if logged_at.is_none_or(|at| at.elapsed() > LOG_EVERY) {
            *logged_at = Some(Instant::now());
            self.is_reported = true;
            match error.fault.is_readable() {
                true => tracing::warn!("new text passes unchanged, since the store cannot be written: {error}"),
                false => tracing::error!("the store cannot be read: {error}"),
            }
        }
    }

    /// Whether a probe is due. If so, the caller makes it.
    pub fn start_probe(&mut self) -> bool {
        let is_due = Instant::now() >= self.next_probe;
        if is_due {
            self.next_probe = Instant::now() + PROBE_EVERY;
        }
        is_due
    }

    /// Makes a probe due, and lets it end the fault.
    pub fn probe_soon(&mut self) {
        (self.next_probe, self.shown_until) = (Instant::now(), Instant::now());
    }

    pub fn probe_passed(&mut self) {
        if Instant::now() < self.shown_until {
            self.next_probe = self.next_probe.min(self.shown_until);
            return;
        }
        if self.trouble.take().is_some() {
            show(None);
        }
        if std::mem::take(&mut self.is_reported) {
            tracing::info!("the store works again");
        }
    }
}

fn show(now: Option<Fault>) {
    Fault::ALL.into_iter().for_each(|fault| telemetry::store_fault(fault.name(), now == Some(fault)));
}
