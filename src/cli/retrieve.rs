//! `wring retrieve`

use super::output::emit;
use super::runtime::block_on;
use crate::agents::sidecar::Sidecar;
use crate::ccr::{Hash, Query};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Retrieve {
    /// The 24 hex digits after `hash=` in a marker
    hash: Hash,
    #[command(flatten)]
    query: QueryFlags,
}

#[derive(clap::Args)]
struct QueryFlags {
    /// Only the first N lines, rows or matches
    #[arg(long, value_name = "N")]
    head: Option<usize>,
    /// Only the last N lines, rows or matches
    #[arg(long, value_name = "N")]
    tail: Option<usize>,
    /// A range of lines, counted from 1, such as "10-20"
    #[arg(long, value_name = "FROM-TO")]
    lines: Option<String>,
    /// The lines that match this regular expression or text, with their numbers
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    grep: Option<String>,
    /// With --grep: the lines that do not match
    #[arg(long)]
    invert: bool,
    /// With --grep: how many lines to show before and after each match
    #[arg(long, value_name = "N")]
    context: Option<usize>,
    /// A range of the rows of a JSON array or a table, counted from 1, such as "100-120"
    #[arg(long, value_name = "FROM-TO")]
    rows: Option<String>,
    /// With --value: the rows whose field (a column, or a dotted path such as "user.id") has that value
    #[arg(long, value_name = "PATH")]
    field: Option<String>,
    /// With --field: the value to look for
    #[arg(long, allow_hyphen_values = true)]
    value: Option<String>,
    /// The page of a long answer, from 1
    #[arg(long, value_name = "N")]
    page: Option<usize>,
}

impl Retrieve {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let settings = settings.for_retrieval();
        let QueryFlags { head, tail, lines, grep, invert, context, rows, field, value, page } = self.query;
        let query =
            Query { head, tail, lines, grep, invert: invert.then_some(true), context, rows, field, value, page };
        emit(block_on(async { Sidecar::open(&settings).await?.retrieve(self.hash, &query).await })?)
    }
}
