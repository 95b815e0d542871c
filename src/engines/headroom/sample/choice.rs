//! Chooses the unusual rows that a sample keeps. Besides its values, a record's shape may be unusual.

use std::collections::BTreeSet;
use std::ops::Range;

use super::facts::Facts;
use super::field::{Class, Field};
use super::profile::Profile;
use crate::document::unusual::{RARE_KINDS, RARE_ROWS, Reason, all_or_example, example, failures_by_kind, in_turn};

/// The most unusual rows that are kept from one array.
const MOST_ROWS: usize = 60;
/// How many reasons a note gives.
const MOST_REASONS: usize = 4;

/// The unusual rows between the ends.
#[derive(Default)]
pub struct Choice {
    pub rows: BTreeSet<usize>,
    /// What makes them unusual, such as "rare status".
    pub reasons: Vec<String>,
    pub has_more: bool,
}

impl Choice {
    pub fn of(profile: &Profile<'_>, facts: &Facts<'_, '_>, middle: &Range<usize>) -> Self {
        let mut lists = Vec::new();
        for field in &profile.fields {
            let path = field.path.as_str();
            let mut findings = field.column.findings(middle);
            // The facts name the least and the greatest, and a list within a row has no order from row to row.
            findings.retain(|finding| match finding.reason {
                Reason::Bound => !facts.give_range(field),
                Reason::Pause | Reason::Skip | Reason::Change => !field.is_repeated,
                _ => true,
            });
            lists.push((failures(field, profile.rows, middle), label(Reason::Failure), path));
            lists.extend(findings.into_iter().map(|finding| (finding.rows, label(finding.reason), path)));
            lists.extend(
                odd_classes(field, profile).map(|rows| (all_or_example(&rows, middle), "missing or odd", path)),
            );
            let (length, row) = field.longest;
            if length > 40 + 5 * field.text_bytes / field.count(Class::Text).max(1) {
                lists.push((vec![row], "long", path));
            }
        }
        let present =
            profile.fields.iter().filter(|field| is_few(field.total(), profile.rows)).map(|it| it.classes.concat());
        let extra: BTreeSet<_> = present.chain([profile.unfollowed.clone()]).collect();
        if extra.len() <= RARE_KINDS {
            lists.extend(extra.iter().map(|rows| (all_or_example(rows, middle), "extra fields", "")));
        }

        let mut choice = Self::default();
        let labelled = lists.into_iter().map(|(rows, label, path)| rows.into_iter().map(move |row| (row, label, path)));
        for (row, label, path) in in_turn(labelled).filter(|(row, ..)| middle.contains(row)) {
            if choice.rows.len() == MOST_ROWS && !choice.rows.contains(&row) {
                choice.has_more = true;
                break;
            }
            let reason = [label, path].join(" ").trim_end().to_owned();
            if choice.rows.insert(row) && !choice.reasons.contains(&reason) {
                choice.reasons.push(reason);
            }
        }
        if choice.reasons.len() > MOST_REASONS {
            choice.reasons.splice(MOST_REASONS.., ["…".to_owned()]);
        }
        choice
    }
}

fn label(reason: Reason) -> &'static str {
    match reason {
        Reason::Failure => "failing",
        Reason::Rare => "rare",
        Reason::Outlier | Reason::Bound => "extreme",
        Reason::Pause | Reason::Skip => "jump in",
        Reason::Change => "change in",
    }
}

fn is_few(count: usize, all: usize) -> bool {
    count * 20 <= all
}

/// A sort of failure that is common is counted in the facts, and needs only an example.
fn failures(field: &Field<'_>, rows: usize, middle: &Range<usize>) -> Vec<usize> {
    let sorts = failures_by_kind(field.failures.iter().copied());
    in_turn(sorts.into_iter().map(|same| if is_few(same.len(), rows) { same } else { example(&same, middle) }))
        .collect()
}

/// The rows of each class of value that the field seldom has, and those that lack a field which nearly all have.
fn odd_classes(field: &Field<'_>, profile: &Profile<'_>) -> impl Iterator<Item = Vec<usize>> {
    let total = field.total();
    let mut odd: Vec<_> = (field.classes.iter().enumerate())
        // In a table, a text that happens to be all digits is no oddity.
        .filter(|(class, rows)| is_few(rows.len(), total) && (profile.is_typed || *class != Class::Number as usize))
        .map(|(_, rows)| rows.clone())
        .collect();
    if !field.is_repeated && total < profile.rows && is_few(profile.rows - total, profile.rows) {
        let mut is_absent = vec![true; profile.rows];
        field.classes.iter().flatten().for_each(|&row| is_absent[row] = false);
        odd.push((0..profile.rows).filter(|&row| is_absent[row]).collect());
    }
    odd.into_iter().filter(move |_| total > RARE_ROWS)
}
