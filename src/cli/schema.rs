//! `wring schema`

use super::output::emit_json;
use crate::engines::Registry;

pub fn run() -> anyhow::Result<()> {
    emit_json(&crate::graph::schema(&Registry::default()))
}
