//! Queries: the part of an original that a model asks for.

mod error;
mod grep;
mod lenient;
mod page;
mod rows;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::error::QueryError;
use self::rows::{Numbered, Rows};

/// Which part of an original to return. With nothing set, all of it.
///
/// A range (`lines` or `rows`) applies first, then a match (`grep`, or `field` and `value`), then `head` or `tail`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    /// Only the first N lines, rows or matches
    #[serde(deserialize_with = "lenient::count", skip_serializing_if = "Option::is_none")]
    pub head: Option<usize>,
    /// Only the last N lines, rows or matches
    #[serde(deserialize_with = "lenient::count", skip_serializing_if = "Option::is_none")]
    pub tail: Option<usize>,
    /// A range of lines, counted from 1, such as "10-20"
    #[serde(deserialize_with = "lenient::text", skip_serializing_if = "Option::is_none")]
    pub lines: Option<String>,
    /// The lines that match this regular expression or text, with their numbers
    #[serde(deserialize_with = "lenient::text", skip_serializing_if = "Option::is_none")]
    pub grep: Option<String>,
    /// With grep: the lines that do not match
    #[serde(deserialize_with = "lenient::flag", skip_serializing_if = "Option::is_none")]
    pub invert: Option<bool>,
    /// With grep: how many lines to show before and after each match
    #[serde(deserialize_with = "lenient::count", skip_serializing_if = "Option::is_none")]
    pub context: Option<usize>,
    /// A range of the rows of a JSON array or a table, counted from 1, such as "100-120"
    #[serde(deserialize_with = "lenient::text", skip_serializing_if = "Option::is_none")]
    pub rows: Option<String>,
    /// With value: the rows whose field (a column, or a dotted path such as "user.id") has that value
    #[serde(deserialize_with = "lenient::text", skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// With field: the value to look for
    #[serde(deserialize_with = "lenient::text", skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The page of a long answer, from 1
    #[serde(deserialize_with = "lenient::count", skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
}

impl Query {
    /// The part of `original` that this query selects. In JSON that is all on one line, rows act as lines.
    pub fn apply<'a>(&self, original: &'a str) -> Result<Cow<'a, str>, QueryError> {
        self.check()?;
        let answer = self.select(original)?;
        match self.page {
            Some(number) => page::of(&answer, number.max(1)).map(Cow::Owned),
            None => Ok(answer),
        }
    }

    fn select<'a>(&self, original: &'a str) -> Result<Cow<'a, str>, QueryError> {
        let wants_rows = given(&self.rows).or(given(&self.field)).is_some();
        if !wants_rows && self.head.or(self.tail).is_none() && given(&self.lines).or(given(&self.grep)).is_none() {
            return Ok(original.into());
        }
        let json = crate::rows::python_as_json(original);
        let data = json.as_deref().unwrap_or(original);
        if wants_rows {
            return self.of_rows(&Rows::of(data).ok_or(QueryError::NoRows)?).map(Cow::Owned);
        }
        match Rows::on_one_line(data) {
            // A match may lie outside the array, in the object around it.
            Some(rows) => match self.of_rows(&rows) {
                Ok(answer) if answer != grep::NO_MATCH || self.is_inverted() => Ok(answer.into()),
                _ if given(&self.lines).is_none() => self.of_lines(original),
                answer => answer.map(Cow::Owned),
            },
            None => self.of_lines(original),
        }
    }

    fn is_inverted(&self) -> bool {
        self.invert == Some(true)
    }

    fn check(&self) -> Result<(), QueryError> {
        let (lines, field) = (given(&self.lines).is_some(), given(&self.field).is_some());
        let faults = [
            (self.head.and(self.tail).is_some(), QueryError::Conflict("head", "tail")),
            (lines && given(&self.rows).is_some(), QueryError::Conflict("lines", "rows")),
            (lines && field, QueryError::Conflict("lines", "field")),
            (field && self.value.is_none(), QueryError::Needs("field", "value")),
            (!field && given(&self.value).is_some(), QueryError::Needs("value", "field")),
            (self.context.unwrap_or(0) > 0 && given(&self.grep).is_none(), QueryError::Needs("context", "grep")),
            (self.is_inverted() && given(&self.grep).is_none(), QueryError::Needs("invert", "grep")),
        ];
        faults.into_iter().find(|(found, _)| *found).map_or(Ok(()), |(_, fault)| Err(fault))
    }

    fn of_lines<'a>(&self, original: &str) -> Result<Cow<'a, str>, QueryError> {
        let lines = self.in_range(original.split_inclusive('\n'))?;
        match given(&self.grep) {
            Some(pattern) => self.search(pattern, &lines).map(Cow::Owned),
            None => Ok(self.ends(&lines).iter().map(|(_, line)| *line).collect()),
        }
    }

    fn of_rows(&self, rows: &Rows<'_>) -> Result<String, QueryError> {
        let mut chosen = self.in_range(rows.texts.iter().copied())?;
        if let (Some(field), Some(value)) = (given(&self.field), &self.value) {
            chosen = rows.matching(chosen, field, value)?;
        }
        match given(&self.grep) {
            Some(pattern) => self.search(pattern, &chosen),
            None => Ok(rows.write(self.ends(&chosen))),
        }
    }

    fn search(&self, pattern: &str, lines: &[Numbered<'_>]) -> Result<String, QueryError> {
        let matches = grep::matches(pattern, lines, self.is_inverted())?;
        Ok(grep::write(lines, &matches, self.ends(&matches), self.context.unwrap_or(0)))
    }

    fn in_range<'a>(&self, items: impl Iterator<Item = &'a str> + Clone) -> Result<Vec<Numbered<'a>>, QueryError> {
        let numbered = (1..).zip(items.clone());
        let (name, text) = match (given(&self.lines), given(&self.rows)) {
            (Some(text), _) => ("lines", text),
            (_, Some(text)) => ("rows", text),
            _ => return Ok(numbered.collect()),
        };
        let range = parse_range(text).ok_or_else(|| QueryError::BadRange { name, given: text.to_owned() })?;
        let start = *range.start();
        let chosen: Vec<_> = numbered.skip(start - 1).take_while(|(number, _)| range.contains(number)).collect();
        if chosen.is_empty() { Err(QueryError::PastTheEnd { name, start, total: items.count() }) } else { Ok(chosen) }
    }

    fn ends<'s, T>(&self, items: &'s [T]) -> &'s [T] {
        match (self.head, self.tail) {
            (Some(count), _) => &items[..count.min(items.len())],
            (_, Some(count)) => &items[items.len().saturating_sub(count)..],
            _ => items,
        }
    }
}

/// Models fill the parameters that they do not need with empty strings.
fn given(parameter: &Option<String>) -> Option<&str> {
    parameter.as_deref().filter(|text| !text.is_empty())
}

fn parse_range(text: &str) -> Option<RangeInclusive<usize>> {
    let (start, end) = text.split_once("..").or_else(|| text.split_once(['-', ':', ','])).unwrap_or((text, text));
    let start = start.trim().parse().ok()?;
    let end = if end.trim().is_empty() { usize::MAX } else { end.trim().parse().ok()? };
    (1..=end).contains(&start).then_some(start..=end)
}
