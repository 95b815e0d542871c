//! Flags, variables and the settings file, as one type.
//!
//! Each setting is a field in `values.rs`. A [`Key`] is what clap knows of such a field. `sources.rs` gathers the
//! user's values as text, and picks the winners: a flag, then a variable, then the client's section of the
//! [`SettingsFile`], then the top of that file. [`Settings`] is those winners with their types, and `open.rs` makes the
//! store, the pipeline and the upstreams from them.
//!
//! Nothing is read from the current folder, so a project that the user opens cannot name an upstream or a program.

mod file;
mod key;
mod open;
mod parse;
mod resolved;
mod sources;
mod values;

pub use file::{SettingsFile, client_named, config_folder};
pub use key::Key;
pub use open::{load_filters, read_filter_file};
pub use resolved::{Route, Settings};
pub use sources::{Given, Origin};
pub use values::{CLIENTS, COMMON, LEVERS, LISTENERS, UPSTREAMS};
