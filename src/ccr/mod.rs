//! Compress, cache, retrieve: what was cut, and the store that keeps it.
//!
//! An [`Original`] is a text that was cut. It is written through the [`Ccr`] actor to a [`Store`] before a reply leaves,
//! together with the rows of the [record](crate::record), which are only bytes here.

mod actor;
mod fifo;
mod handle;
mod marker;
mod message;
mod principal;
mod query;
mod restore;
pub mod store;

pub(crate) use fifo::Fifo;
pub use handle::Ccr;
pub(crate) use marker::without_closing_marker;
pub use marker::{Hash, NotAHash, Original};
pub use message::LEASE;
pub use principal::{NotAPrincipal, Principal};
pub use query::{Query, QueryError};
pub use restore::{CachedRow, Records};
pub use store::{Key, Store, StoreError};
