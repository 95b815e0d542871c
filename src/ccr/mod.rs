//! Compress, cache, retrieve: what was cut, and what was sent.
//!
//! An [`Original`] is a text that was cut, and a [`Record`] is how a block was sent. Both are written through the
//! [`Ccr`] actor to a [`Store`] before a reply leaves.

mod actor;
mod fifo;
mod handle;
mod marker;
mod message;
mod principal;
mod query;
mod record;
mod restore;
pub mod store;

pub(crate) use fifo::Fifo;
pub use handle::Ccr;
pub use marker::{Hash, NotAHash, Original};
pub use message::LEASE;
pub use principal::{NotAPrincipal, Principal};
pub use query::{Query, QueryError};
pub use record::{Key, Record, Row, Saving, Segment, Target};
pub use restore::{Cached, RecordCache};
pub use store::{Store, StoreError};
