//! tokenwring makes an LLM agent's requests smaller, and keeps what it cuts.
//!
//! A [`Compressor`] is the whole job. It reads a provider's request, makes a [`block`] of each new text, and runs each
//! through a [`graph`] of actors as a [`document`], which the [`engines`] edit. What was cut goes to the store in
//! [`ccr`], and so does the record of what was sent. [`server`] puts that behind a socket.
//!
//! ```
//! use tokenwring::ccr::{Hash, Query};
//! use tokenwring::{Compressor, Options};
//!
//! # #[tokio::main] async fn main() -> anyhow::Result<()> {
//! # let state = tempfile::tempdir()?;
//! let rows: Vec<_> = (0..1000).map(|id| serde_json::json!({ "id": id, "state": "open" })).collect();
//! let rows = serde_json::to_string(&rows)?;
//! let request = serde_json::json!({ "messages": [{ "role": "tool", "tool_call_id": "1", "content": rows }] });
//!
//! let compressor = Compressor::open(state.path())?;
//! let options = Options::default();
//! let reply = compressor.compress(&request.to_string(), &options).await?;
//! assert!(reply.body.contains("kept 200/1000 rows"));
//!
//! let hash = Hash::found_in(&reply.body).next().expect("a cut has a marker");
//! assert_eq!(compressor.retrieve(&options.principal, hash, &Query::default()).await?, rows);
//! # Ok(()) }
//! ```

pub mod block;
pub mod ccr;
pub mod document;
pub mod engines;
pub mod graph;
pub mod server;
pub mod tokens;

// For this package's own binary, tests and benchmarks. Any release may change them.
#[doc(hidden)]
pub mod bill;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod ledger;
#[doc(hidden)]
pub mod record;
#[doc(hidden)]
pub mod request;
#[doc(hidden)]
pub mod telemetry;

mod actor;
mod agents;
mod blocking;
mod disk;
mod escaped;
mod replay;
mod rows;
mod settings;
mod spans;
#[cfg(test)]
mod testing;
mod text;
mod trial;
mod turn;
mod view;

pub use turn::{Caller, Compressed, Compressor, EngineStats, Error, MAX_BLOCKS, Options, Stats, TextRequest};

/// Reads options into their type. An error names the key.
fn typed<T: serde::de::DeserializeOwned>(value: serde_json::Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().iter().len() {
        0 => error.inner().to_string(),
        _ => format!("`{}`: {}", error.path(), error.inner()),
    })
}

/// Runs the example in the architecture page as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/architecture.md")]
struct Architecture;
