//! Folds the routine entries of a long log.
//!
//! An entry is routine if many others have its [`template`]. What stays is real lines in their places: every failure and
//! every rare kind of line, and in each section an example of each routine kind and those with [`unusual`] values. The
//! notes only count. A range or a list of values would have to know a version from a decimal, in any locale.

use std::ops::Range;

use foldhash::HashMap;

use super::unusual::{self, Values};
use crate::block::line::{is_log_entry, timestamp};
use crate::document::failure::reports_failure;
use crate::engines::rtk::options::Limits;
use crate::engines::rtk::sheet::{Edit, Line};
use crate::engines::template::{self, Field};
use crate::text::{group, runs};

/// A routine template has at least this many lines, and one in two hundred of the log's.
const FEWEST_ROUTINE: usize = 10;
const FEWEST_ROUTINE_WARNINGS: usize = 50;
/// How many templates may open a record and the records within it, as "suite", "case" and "attempt" do.
const OPENERS: usize = 3;
/// A log of more routine templates than this is in no fixed order, unless it shows otherwise.
const ORDERED_TEMPLATES: usize = 8;
/// Fewer lines in a row stay.
const SHORTEST_GAP: usize = 3;

/// The lines of a log, read.
struct Log {
    /// For each line that may go, the number of its template. They are numbered as they first come.
    routine: Vec<Option<usize>>,
    templates: usize,
    /// The fields of all lines, and each line's range among them.
    fields: Vec<Field>,
    spans: Vec<Range<usize>>,
}

impl Log {
    fn read(lines: &[Line<'_>]) -> Self {
        let (mut fields, mut spans) = (Vec::new(), Vec::with_capacity(lines.len()));
        let keys = lines.iter().enumerate().filter_map(|(index, line)| {
            let start = fields.len();
            let key = line.is_plain().then(|| template::read(&line.text, |_, field| fields.push(field)));
            spans.push(start..fields.len());
            Some((key?, index))
        });
        let is_routine = |same: &Vec<usize>| {
            let first = &lines[same[0]].text;
            let is_warning = || ["WARN", "warn", "Warn"].iter().any(|word| first.contains(word));
            same.len() >= FEWEST_ROUTINE.max(lines.len() / 200)
                && is_log_entry(first)
                && (same.len() >= FEWEST_ROUTINE_WARNINGS || !is_warning())
        };
        let templates: Vec<_> = group(keys).into_iter().filter(is_routine).collect();
        let mut routine = vec![None; lines.len()];
        for (number, same) in templates.iter().enumerate() {
            same.iter().for_each(|&index| routine[index] = Some(number));
        }
        Self { routine, templates: templates.len(), fields, spans }
    }

    /// Keeps the lines of one template, in one section, that show what the others are like or are unlike them.
    fn examine(&self, lines: &[Line<'_>], same: &[usize], kept: &mut [bool]) {
        kept[same[0]] = true;
        let text = &lines[same[0]].text;
        let time = timestamp(text).unwrap_or_default();
        let mut follows_a_change = false;
        let mut first = Vec::new();
        template::read(text, |at, field| first.push((at, field)));
        for (place, (at, usual)) in first.iter().enumerate() {
            let value = |&line: &usize| Some((*self.fields[self.spans[line].clone()].get(place)?, line));
            // A fraction says little beside the whole number before it, unless that never changes.
            let is_fraction = follows_a_change && matches!(text.as_bytes()[..*at], [.., b'0'..=b'9', b'.' | b',']);
            follows_a_change = same.iter().filter_map(value).any(|(field, _)| field != *usual);
            if follows_a_change && !is_fraction && !time.contains(at) {
                unusual::find(&mut same.iter().filter_map(value).collect::<Values>(), |line| kept[line] = true);
            }
        }
    }

    /// The templates whose latest lines say whose the lines after them are, the outermost first.
    fn openers(&self) -> Vec<usize> {
        let has_usual_successor = |&opener: &usize| {
            let pairs = self.routine.windows(2).filter(|pair| pair[0] == Some(opener));
            let mut counts: HashMap<Option<usize>, usize> = HashMap::default();
            pairs.for_each(|pair| *counts.entry(pair[1]).or_default() += 1);
            let all: usize = counts.values().sum();
            let again = counts.remove(&Some(opener)).unwrap_or(0);
            let usual = counts.into_values().max().unwrap_or(0);
            again * 10 < all && (self.templates <= ORDERED_TEMPLATES || usual * 10 >= all * 9)
        };
        (0..self.templates.min(OPENERS)).filter(has_usual_successor).collect()
    }
}

pub fn fold(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let log = Log::read(lines);
    if log.templates == 0 {
        return Vec::new();
    }
    let is_event = |&index: &usize| match log.routine[index] {
        Some(_) => reports_failure(&lines[index].text),
        None => !lines[index].text.trim_ascii().is_empty(),
    };
    let mut kept: Vec<_> = log.routine.iter().map(Option::is_none).collect();
    kept[lines.len() - 1] = true;
    for index in (0..lines.len()).filter(is_event) {
        kept[index.saturating_sub(limits.context)..lines.len().min(index + limits.context + 1)].fill(true);
    }
    // Values are compared within a section, so that what stays under a heading is true of that heading.
    let is_heading = |index: usize| {
        let line = &lines[index];
        log.routine[index].is_none()
            && line.is_plain()
            && line.indent() == 0
            && !line.text.is_empty()
            && !is_log_entry(&line.text)
            && !reports_failure(&line.text)
    };
    for section in runs(lines.len(), |index| !is_heading(index)) {
        for same in group(section.filter_map(|index| Some((log.routine[index]?, index)))) {
            log.examine(lines, &same, &mut kept);
        }
    }
    // Every line that stays, whatever for, keeps the lines that say whose it is.
    let (openers, mut record) = (log.openers(), [None; OPENERS]);
    for index in 0..lines.len() {
        if let Some(level) = openers.iter().position(|opener| log.routine[index] == Some(*opener)) {
            record[level..].fill(None);
            record[level] = Some(index);
        }
        if kept[index] {
            record.iter().flatten().for_each(|&opener| kept[opener] = true);
        }
    }
    let note =
        |gap: Range<usize>| Edit::replace(gap.clone(), Line::note(format_args!("{} similar log lines", gap.len())));
    runs(lines.len(), |index| !kept[index]).filter(|gap| gap.len() >= SHORTEST_GAP).map(note).collect()
}
