//! Folds the common lines of a log into counts and ranges, and keeps every rare line and value where it is.

mod column;
mod learn;
mod shape;

use std::ops::Range;

use column::Column;
use learn::Template;
pub use shape::Shapes;

use super::sheet::{Edit, Line, Role, runs};
use super::{Limits, signs};

pub fn fold(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let is_entry = |line: &Line<'_>| line.role == Role::Trace || signs::is_logged(&line.text);
    if lines.len() < limits.logged_repeats || lines.len() < limits.plain_repeats && !lines.iter().any(is_entry) {
        return Vec::new();
    }
    let templates = learn::common(lines, limits);
    if templates.is_empty() {
        return Vec::new();
    }
    // For each line that may go, its template.
    let mut routine = vec![None; lines.len()];
    let mut summaries = Vec::new();
    for (id, template) in templates.iter().enumerate() {
        let (oddities, summary) = examine(lines, template);
        let last = template.lines.len() - usize::from(!template.logged && !template.constant);
        template.lines[1..last].iter().for_each(|&index| routine[index] = Some(id));
        oddities.into_iter().for_each(|row| routine[template.lines[row]] = None);
        summaries.push(summary);
    }
    keep_context(lines, &mut routine, limits);

    // Common lines scattered among others are the fields of records, and each belongs to its neighbours.
    let is_stretch = |gap: &Range<usize>| {
        let mut members = routine[gap.clone()].iter().flatten().map(|&id| &templates[id]);
        let logged = members.clone().any(|template| template.logged)
            && members.all(|template| template.logged || template.constant);
        gap.len() >= if logged { 2 } else { limits.plain_repeats / 2 }
    };
    let gaps: Vec<_> = runs(lines.len(), |index| routine[index].is_some()).filter(is_stretch).collect();
    let mut folded = vec![0; templates.len()];
    gaps.iter().flat_map(|gap| &routine[gap.clone()]).flatten().for_each(|&id| folded[id] += 1);
    let mut examples: Vec<_> = (0..templates.len()).filter(|&id| folded[id] > 0).collect();
    // A blank line may go with its neighbours, but is nothing to count.
    examples.retain(|&id| !lines[templates[id].lines[0]].text.trim_ascii().is_empty());
    examples.sort_by_key(|&id| templates[id].lines[0]);

    let mut edits = Vec::new();
    let together = |&a: &usize, &b: &usize| {
        let (a, b) = (&templates[a].lines, &templates[b].lines);
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a + 1 == *b)
    };
    let mut is_explained = false;
    for record in examples.chunk_by(together) {
        let last = &templates[record[record.len() - 1]].lines;
        let subject = if record.len() == 1 { "the line".to_owned() } else { format!("the {} lines", record.len()) };
        let values: String = record.iter().map(|&id| &*summaries[id]).collect();
        let lead = match values.contains('{') && !std::mem::replace(&mut is_explained, true) {
            true => "; braces hold the values seen, or min..max:",
            false if values.is_empty() => "",
            false => ":",
        };
        let note = format!("[{} throughout like {subject} above{lead}{values}]", last.len());
        edits.push(Edit::replace(last[0] + 1..last[0] + 1, Line::new(note, Role::Settled)));
    }
    edits.extend(gaps.into_iter().map(|gap| {
        // Errors and stacks are never called routine.
        let is_grave =
            |index: usize| lines[index].role == Role::Trace || routine[index].is_some_and(|id| templates[id].alarm);
        let what = if gap.clone().any(is_grave) { "lines of the kinds counted above" } else { "routine lines" };
        Edit::replace(gap.clone(), Line::omission(format_args!("{} {what}", gap.len())))
    }));
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    edits
}

/// The rows of a template that stand out, and a summary of the words that vary.
fn examine(lines: &[Line<'_>], template: &Template) -> (Vec<usize>, String) {
    let first: Vec<_> = shape::words(&lines[template.lines[0]].text).collect();
    let mut columns: Vec<_> = first.iter().map(|_| Vec::with_capacity(template.lines.len())).collect();
    for &index in &template.lines {
        let mut words = shape::words(&lines[index].text);
        columns.iter_mut().for_each(|column| column.push(words.next().unwrap_or_default()));
    }
    let (mut oddities, mut summary) = (Vec::new(), String::new());
    for (place, column) in columns.iter().enumerate().filter_map(|(place, values)| Some((place, Column::new(values)?)))
    {
        oddities.extend(column.oddities());
        let Some(values) = column.summary(if template.alarm { 40 } else { 6 }) else { continue };
        // A bare number is known by the word before it.
        let label = place
            .checked_sub(1)
            .filter(|&before| columns[before].iter().all(|word| *word == first[before]))
            .map(|before| first[before]);
        if let Some(label) =
            label.filter(|label| values.starts_with('{') && !label.contains(|c: char| c.is_ascii_digit()))
        {
            summary.extend([" ", label]);
        }
        summary.extend([" ", &values]);
    }
    (oddities, summary)
}

/// Keeps the last line, and what led up to each alarm that stays.
fn keep_context(lines: &[Line<'_>], routine: &mut [Option<usize>], limits: &Limits) {
    for index in 1..lines.len() {
        if routine[index].is_none() && routine[index - 1].is_some() && signs::is_alarm(&lines[index].text) {
            routine[index.saturating_sub(limits.context)..index].fill(None);
        }
    }
    routine[lines.len() - 1] = None;
}
