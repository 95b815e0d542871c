//! What is wrong with the store just now, for `/readyz`, the metrics and the log.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::StoreError;
use super::store::Fault;
use crate::telemetry;

/// The least time between two lines in the log about the same fault.
const LOG_EVERY: Duration = Duration::from_secs(60);

pub(super) struct Health(Mutex<State>);

#[derive(Default)]
struct State {
    trouble: Option<StoreError>,
    /// When each of [`Fault::ALL`] was last logged.
    logged_at: [Option<Instant>; Fault::ALL.len()],
    /// Whether the last line in the log tells of a fault.
    is_reported: bool,
}

impl Health {
    pub fn new() -> Self {
        telemetry::store_fault(None);
        Self(Mutex::default())
    }

    pub fn trouble(&self) -> Option<StoreError> {
        self.state().trouble.clone()
    }

    /// An unreachable store is not asked, since every caller would wait for a timeout of its own.
    pub fn reachable(&self) -> Result<(), StoreError> {
        self.trouble().filter(|error| error.fault == Fault::Unreachable).map_or(Ok(()), Err)
    }

    pub fn failed(&self, error: &StoreError) {
        let mut state = self.state();
        telemetry::store_fault(Some(error.fault));
        state.trouble = Some(error.clone());
        let logged_at = &mut state.logged_at[error.fault as usize];
        if logged_at.is_none_or(|at| at.elapsed() > LOG_EVERY) {
            *logged_at = Some(Instant::now());
            state.is_reported = true;
            match error.fault.is_readable() {
                true => tracing::warn!("new text passes unchanged, since the store cannot be written: {error}"),
                false => tracing::error!("the store cannot be read: {error}"),
            }
        }
    }

    pub fn recovered(&self) {
        let mut state = self.state();
        if state.trouble.take().is_some() {
            telemetry::store_fault(None);
        }
        if std::mem::take(&mut state.is_reported) {
            tracing::info!("the store works again");
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
