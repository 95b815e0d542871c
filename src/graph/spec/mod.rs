//! A pipeline before it runs: its YAML, the checks on it, its schema and its picture.

mod file;
mod mermaid;
mod plan;
mod schema;
mod settings;
mod source;
mod warnings;
mod when;

pub(crate) use file::suggest;
pub use file::{Invalid, Spec, StageSpec, is_filter_file};
pub(super) use plan::Upstream;
pub use plan::{Plan, Stage};
pub use schema::schema;
pub use settings::{Config, Settings};
pub(super) use source::built_in_names;
pub use source::{Selection, Source};
pub use when::{Term, When};
