//! What kind of text a block is. It is decided once, and each engine passes on what is not its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Origin;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// File contents, wholly or in part, which the agent may edit by exact match. Never cut.
    Source,
    /// A patch. Its changed lines stay exact.
    Diff,
    /// Search hits (`path:line:text`). A matched line's text stays exact.
    Search,
    /// One JSON value, or JSON lines that are not a log.
    Json,
    /// Rows under a header: CSV, TSV, or a SQL client's table.
    Table,
    /// A fetched HTML page.
    Html,
    /// Text that is only there to be read: help, a manual, a fetched page, a message.
    Prose,
    /// Anything else that a program printed: tests, builds, logs (JSON lines too), listings.
    Log,
    /// Text that no engine changes: a retrieved original, a user's answer, a sub-agent's report.
    Verbatim,
}

impl Kind {
    pub(super) fn of(_origin: &Origin, _body: &str) -> Self {
        Self::Log
    }
}
