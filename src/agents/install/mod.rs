//! `wring install` and `wring uninstall`: a permanent set-up for one client, with a sidecar of its own.
//!
//! Each works out a [`Plan`], which is shown and then carried out. [`follow`] keeps a set-up in line with the settings.

mod add;
mod follow;
mod own_files;
mod plan;
mod service;

pub use add::{Choices, plan as plan_to_install};
pub use follow::follow;
pub use plan::Plan;
