//! The record of what was sent, so that it is sent again, the same.
//!
//! Providers cache by prefix, and thinking signatures bind it. So for each text of a request the store keeps a
//! [`Record`]: the JSON string that was sent in its place. A turn uses the [`Recorder`] twice:
//!
//! 1. [`recall`](Recorder::recall) gives a [`History`]: each item of the request, with its record if it has one. Most
//!    are in `memory`. The rest are looked up in the store by their `keys`.
//! 2. The turn [`decide`](History::decide)s the other texts, and [`commit`](Recorder::commit) stores those decisions
//!    before the request leaves.
//!
//! `row` is what the store holds, and `targets` checks that references still hold in a history that was edited.
//! `stubs` is the record of the old results that `long-haul` has replaced.

mod commit;
mod delete;
mod history;
mod keys;
mod memory;
mod recall;
mod row;
mod stubs;
mod targets;
mod text;

use std::sync::Arc;

pub use self::delete::delete;
pub use self::history::{History, Slot};
pub use self::keys::Scope;
use self::memory::Memory;
pub use self::memory::Recorded;
pub use self::row::{Record, Row, Saving, Segment, Stub, Target, TurnRecord, read_rows};
pub use self::targets::Positions;
pub use self::text::Text;
use crate::ccr::{Ccr, Store};

/// The record in one store, with what this process remembers of it.
pub struct Recorder {
    ccr: Ccr,
    memory: Arc<Memory>,
}

impl Recorder {
    /// Starts the CCR actor on `store`.
    pub fn start(store: Box<dyn Store>) -> Self {
        let memory = Arc::new(Memory::new());
        Self { ccr: Ccr::start(store, memory.clone()), memory }
    }

    pub fn ccr(&self) -> &Ccr {
        &self.ccr
    }
}
