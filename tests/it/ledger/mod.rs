//! The ledger, and the commands that read it.

mod conversations;
mod dollars;
mod stats;
mod trail;
mod trial;
mod upkeep;

use serde_json::Value;

use crate::harness::{Home, eventually};

fn stats(home: &Home) -> Value {
    home.json(&["stats", "--json"])
}

/// The figures, once they have this many requests.
fn after(home: &Home, requests: usize) -> Value {
    eventually("the requests are counted", || Some(stats(home)).filter(|stats| stats["bill"]["requests"] == requests))
}
