//! Pipelines: the YAML spec, its validation, and the stage actors with their channels.
//!
//! A [`Spec`] is what a user wrote. A [`Plan`] is a spec that has been checked, and [`Settings`] are its engines with
//! their options, for one request. A [`Graph`] is a plan that runs: it takes a [`Job`], and gives back a [`Draft`] for
//! each of its blocks.

mod draft;
mod edge;
mod job;
mod lane;
mod mermaid;
mod pipelines;
mod plan;
mod schema;
mod settings;
mod spec;
mod stage;
mod verdict;

pub use draft::{Draft, Refusal, Step};
pub use job::{Job, Place, Work};
pub use lane::{BULK_BYTES, Graph, Stopped};
pub use pipelines::{Pipelines, Selection, Source};
pub use plan::{Plan, Stage};
pub use schema::schema;
pub use settings::{Config, Settings};
pub use spec::{Invalid, Spec, StageSpec, When};
pub use verdict::Verdict;
