//! Compress, cache, retrieve: what was cut, and what was sent.

mod marker;
mod query;

pub use marker::{Hash, NotAHash, Original};
pub use query::{Query, QueryError};
