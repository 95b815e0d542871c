//! The ledger on disk: one SQLite file, which every process with the same state directory shares.
//!
//! `totals` has the sums for each day and principal, and `conversations` those for each day of a conversation.
//! `requests` is the trail, and `cuts` leads from a marker's hash to the request and the engine that made it.
//! Rows hold JSON, so a new count needs no new schema.

mod conversations;
mod file;
mod forget;
mod migrate;
mod open;
mod totals;
mod trail;
mod write;

pub(super) use self::conversations::Activity;
pub use self::file::{Database, KEPT_DAYS};
pub use self::trail::TRAIL_DAYS;
