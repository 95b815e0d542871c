//! Pipelines: what a user writes (`spec`), and the actors that run it (`run`). Neither knows an engine by name.
//!
//! A [`Spec`] is what a user wrote. A [`Plan`] is a spec that has been checked, and [`Settings`] are its engines with
//! their options, for one request. A [`Graph`] is a plan that runs: it takes a [`Job`], and gives back a [`Draft`] for
//! each of its blocks. [`Pipelines`] holds the graphs that requests can choose from.

mod pipelines;
mod run;
mod spec;

pub use pipelines::Pipelines;
pub use run::{BULK_BYTES, Content, Draft, Graph, Job, JobEntry, Refusal, Rendering, Review, Step, Stopped, Verdict};
pub(crate) use spec::suggest;
pub use spec::{
    Config, Invalid, Plan, Selection, Settings, Source, Spec, Stage, StageSpec, Term, When, is_filter_file, schema,
};
