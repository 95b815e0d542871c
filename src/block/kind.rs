//! What kind of text a block is. It is decided once, and each engine passes on what is not its own.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::purpose::Purpose;
use super::shape::{Json, Sample};
use super::{Origin, Role, tool};

/// A data file under this size may be a fixture that the agent is about to edit.
const LARGE_DATA: usize = 4_000;
/// JSON is also what settings are written in, so it takes more to be data.
const LARGE_JSON: usize = 12_000;
/// A text that is struck over shows it within this many bytes.
const OVERSTRIKE_START: usize = 1_024;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// File contents, wholly or in part, which the agent may edit by exact match. Never cut.
    Source,
    /// A patch. Its changed lines stay exact.
    Diff,
    /// Search hits (`path:line:text`), and `git blame`. A matched line's text stays exact.
    Search,
    /// One JSON value, perhaps after headers or a banner, JSON lines that are not a log, or rows as Python prints them.
    Json,
    /// Rows under a header: CSV, TSV, or a SQL client's table.
    Table,
    /// A fetched HTML page.
    Html,
    /// A browser's snapshot of a page, whose refs the agent acts on. Never cut.
    Snapshot,
    /// Text that is only there to be read: help, a manual, a fetched page, a message.
    Prose,
    /// Anything else that a program printed: tests, builds, logs (JSON lines too), listings.
    Log,
    /// Text that no engine changes: a retrieved original, a user's answer, a sub-agent's report.
    Verbatim,
}

impl Kind {
    /// Where the call does not say, the text's looks do. They only choose which protections it gets:
    /// [`Evidence`](super::Evidence) says what may be done to it.
    pub(super) fn of(origin: &Origin, purpose: Purpose, body: &str) -> Self {
        match purpose {
            _ if origin.role != Role::Tool => Self::Prose,
            Purpose::Verbatim => Self::Verbatim,
            Purpose::Read if origin.command.is_some() || tool::takes_a_file(&origin.arguments) => Self::Source,
            // `read_query`, `read_graph`: it is given no file, and answers with data.
            Purpose::Read => Some(Sample::of(body)).filter(Sample::is_data).map_or(Self::Source, |_| Self::Json),
            Purpose::DataFile | Purpose::LogFile if body.len() < LARGE_DATA => Self::Source,
            _ => Self::by_text(purpose, &Sample::of(&without_overstrike(body))),
        }
    }

    fn by_text(purpose: Purpose, text: &Sample<'_>) -> Self {
        let is_patch =
            text.has_git_patch() || (purpose >= Purpose::Patch || text.starts_as_patch()) && text.has_hunks();
        match purpose {
            // Hits beside a patch: only a kind that is never cut keeps both exact.
            Purpose::Search if is_patch => Self::Source,
            Purpose::Search if text.len() >= LARGE_JSON && text.json() == Some(Json::Data) => Self::Json,
            Purpose::Search => Self::Search,
            _ if is_patch => Self::Diff,
            _ if purpose != Purpose::Api && text.is_json_settings() => Self::Source,
            _ => match text.json() {
                Some(Json::Data) if purpose.prints_a_file() && text.len() < LARGE_JSON => Self::Source,
                Some(Json::Data) => Self::Json,
                Some(Json::Log) => Self::Log,
                None => Self::by_lines(purpose, text),
            },
        }
    }

    fn by_lines(purpose: Purpose, text: &Sample<'_>) -> Self {
        let is_open = matches!(purpose, Purpose::Fetch | Purpose::Service | Purpose::NoCall);
        match purpose {
            Purpose::Log | Purpose::LogFile | Purpose::Listing | Purpose::Tree | Purpose::Columns => Self::Log,
            Purpose::Fetch | Purpose::Download if text.is_html() => Self::Html,
            Purpose::Help if text.is_help() || text.is_prose() => Self::Prose,
            _ if text.is_mostly_json() || text.is_python_rows() => Self::Json,
            // What is not a page, an API's answer or a large set of data is a file, as it was served.
            Purpose::Download if text.len() < LARGE_DATA => Self::Source,
            _ if text.is_table(purpose == Purpose::Query) => Self::Table,
            Purpose::Download => Self::Source,
            Purpose::DataFile => Self::Log,
            _ if text.is_snapshot() => Self::Snapshot,
            // What is left of a patch after `grep` or `tail`.
            Purpose::Patch if text.has_signs() => Self::Source,
            _ if text.is_numbered() || text.is_code(50) => Self::Source,
            _ if !is_open => Self::Log,
            _ if text.is_hits() => Self::Search,
            _ if purpose != Purpose::Fetch && (text.is_html() || text.is_markdown()) => Self::Source,
            _ if text.is_code(25) || text.is_settings() => Self::Source,
            _ if text.is_prose() || text.is_markdown() => Self::Prose,
            _ => Self::Log,
        }
    }
}

/// A manual as it reads, without the letters that were struck over to make it bold or underlined.
fn without_overstrike(text: &str) -> Cow<'_, str> {
    let is_struck = text[..text.floor_char_boundary(OVERSTRIKE_START)].contains('\x08');
    if is_struck { crate::text::overstrike(text) } else { text.into() }
}
