//! tokenwring makes an LLM agent's requests smaller, and keeps what it cuts.
//!
//! A [`Compressor`] is the whole job. It reads a provider's [`request`], makes a [`block`] of each new text, and runs
//! the blocks through a [`graph`] of actors, each of which applies one of the [`engines`]. What was cut goes to the
//! store in [`ccr`], and so does the [`record`] of what was sent. [`server`] and [`cli`] put that behind a socket and a command. The [`ledger`]
//! counts what was saved, and [`replay`] works out what would have been.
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

mod actor;
mod agents;
pub mod bill;
pub mod block;
mod blocking;
pub mod ccr;
pub mod cli;
mod disk;
pub mod document;
pub mod engines;
mod escaped;
pub mod graph;
pub mod json;
pub mod ledger;
pub mod record;
pub mod replay;
pub mod request;
mod rows;
pub mod server;
mod settings;
mod spans;
pub mod telemetry;
#[cfg(test)]
mod testing;
mod text;
pub mod tokens;
mod trial;
pub mod turn;
mod view;

pub use turn::{Caller, Compressed, Compressor, Error, Options, Stats, TextRequest};

/// Reads options into their type. An error names the key.
fn typed<T: serde::de::DeserializeOwned>(value: serde_json::Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().iter().len() {
        0 => error.inner().to_string(),
        _ => format!("`{}`: {}", error.path(), error.inner()),
    })
}
