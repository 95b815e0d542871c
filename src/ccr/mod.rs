//! Compress, cache, retrieve: what was cut, and what was sent.

mod marker;

pub use marker::{Hash, NotAHash, Original};
