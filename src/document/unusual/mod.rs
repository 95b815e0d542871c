//! The one definition of an unusual row, for JSON arrays, tables and logs.
//!
//! A row is unusual if it reports a failure, or if one of its values stands out from its [`Column`]. A log's columns are
//! the fields of the lines that share a [`template`]. Every test is relative to the other rows, and takes linear time.

mod column;
mod finding;
mod steps;
pub(crate) mod template;
#[cfg(test)]
mod tests;
mod time;

pub(crate) use self::column::{Column, Measure};
pub(crate) use self::finding::{Finding, RARE_KINDS, RARE_ROWS, Reason, all_or_example, example, in_turn};
pub(crate) use self::steps::pauses;
pub(crate) use self::time::seconds;
use crate::text::group;

/// Failures, each given as its row and its text, grouped by their template.
pub(crate) fn failures_by_kind<'a>(failures: impl Iterator<Item = (usize, &'a str)>) -> Vec<Vec<usize>> {
    group(failures.map(|(row, text)| (template::of(text), row)))
}
