//! The parts of a permanent set-up: edits to the client's settings, the script that runs its sidecar, and the receipt
//! from which both are undone.

mod editor;
mod receipt;
mod script;

use std::path::Path;

use serde_json::Value;

pub use self::editor::{Edit, Editor};
pub use self::receipt::{Receipt, Receipts};
pub use self::script::{Script, port_in, socket_of, upstreams_in};
use crate::settings::Settings;

/// A set-up in the making.
pub struct Setup<'a> {
    pub settings: &'a Settings,
    pub editor: &'a mut Editor,
    pub script: Script,
    /// What the user should know about the choices that were made.
    pub notes: Vec<String>,
}

/// The part of a set-up that has the client compact sooner. `wring config set` changes it without the rest.
pub struct Compaction<'a> {
    pub tokens: u64,
    pub editor: &'a mut Editor,
    /// What a client's folder must remember from one change to the next. It is kept in the receipt.
    pub memory: &'a mut serde_json::Map<String, Value>,
    pub notes: &'a mut Vec<String>,
}

impl Compaction<'_> {
    pub fn set(&mut self, file: &Path, keys: &[&str], value: impl Into<Value>) -> anyhow::Result<()> {
        self.editor.apply(Edit { is_lever: true, ..Edit::new(file, keys, value.into()) })
    }
}
