//! What we know of each agent client, and the commands that put one behind us.
//!
//! Each client has a folder that implements the trait in `agent.rs`, and a line in `client.rs`. The commands know
//! clients only by that trait, so they agree on where a client's settings are and on what a proxy would cost it.
//!
//! | Command | Runs in | A client's folder fills in |
//! |---|---|---|
//! | `wring wrap` | `wrap.rs` | a `Launch`: variables, arguments and upstreams |
//! | `wring install`, `wring uninstall` | `install/` | a `Setup`: edits to its settings, and its sidecar's upstreams |
//! | `wring doctor` | `doctor.rs` | a `Wiring`: what its settings say of us now |
//!
//! Nothing here prints. What the user should know comes back as notes.

mod agent;
mod arm;
mod ask;
mod claude;
mod client;
mod codex;
mod command;
pub(crate) mod config;
pub(crate) mod doctor;
mod document;
mod gemini;
pub(crate) mod install;
mod keyed_url;
mod launch;
mod opencode;
pub(crate) mod process;
mod program;
mod setup;
pub(crate) mod sidecar;
pub(crate) mod stamp;
mod unused;
mod wiring;
pub(crate) mod wrap;

pub(crate) use agent::Route;
pub(crate) use arm::shared_by_both_arms;
pub(crate) use client::Client;
pub(crate) use command::on_path;
pub(crate) use keyed_url::KeyedUrl;
pub(crate) use program::{URL_FILE, URL_VARIABLE};
