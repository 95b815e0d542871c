//! Says one message once, with all the places where it came.

use std::ops::Range;

use super::pattern::Captures;
use super::rule::{Gathering, Rule};
use super::verdicts::Verdicts;
use crate::text::group;

/// One message at one place, with the lines that quote its source.
struct Record {
    lines: Range<usize>,
    place: String,
}

pub fn gather<'a>(verdicts: &mut Verdicts<'a>, rule: &'a Rule, gathering: &'a Gathering, lines: Range<usize>) {
    let (mut records, mut at, mut stretch) = (Vec::new(), lines.start, 0);
    while at < lines.end {
        stretch += usize::from(gathering.until.matches(verdicts.line(at)));
        let found = record(verdicts, rule, gathering, at..lines.end);
        at = found.as_ref().map_or(at + 1, |(_, record)| record.lines.end);
        let is_whole = at == lines.end || !gathering.unless.matches(verdicts.line(at));
        let found = found.filter(|(_, record)| is_whole && !record.place.is_empty());
        records.extend(found.map(|(message, record)| ((stretch, message), record)));
    }
    let mut removed = Vec::new();
    for same in group(records.into_iter()).into_iter().filter(|same| same.len() >= gathering.least) {
        let (first, others) = (&same[0], &same[1..]);
        let places: Vec<_> = others.iter().map(|record| record.place.as_str()).collect();
        let words = format!("the same {} {} more times, at {}", gathering.noun, others.len(), places.join(", "));
        let last = first.lines.clone().rfind(|&at| !verdicts.line(at).bare.is_empty()).unwrap_or(first.lines.start);
        verdicts.annotate(first.lines.start..last + 1, &words, &gathering.note);
        for record in others {
            verdicts.replace(record.lines.clone(), None, Some(&gathering.note));
            removed.push(record.lines.start);
        }
    }
    removed.sort_unstable();
    remove_headings(verdicts, gathering, &removed);
}

/// The record that starts at the first of `lines`, and its message.
fn record<'a>(
    verdicts: &Verdicts<'a>,
    rule: &'a Rule,
    gathering: &Gathering,
    lines: Range<usize>,
) -> Option<(String, Record)> {
    let is_open = |at: usize| at < lines.end && verdicts.is_open(at);
    let mut captures = Captures::new();
    let mut patterns = (lines.start + 1..).zip(&rule.then.0);
    if !is_open(lines.start)
        || !rule.first.capture(verdicts.line(lines.start), &mut captures)
        || !patterns.all(|(at, pattern)| is_open(at) && pattern.capture(verdicts.line(at), &mut captures))
    {
        return None;
    }
    let mut end = lines.start + 1 + rule.then.0.len();
    while is_open(end) && rule.trailing.capture(verdicts.line(end), &mut captures) {
        end += 1;
    }
    // A template takes the last capture of a name, and a record's place is the first that it gives.
    captures.reverse();
    // The same words from another task are another message, whose paths start elsewhere.
    let (mut message, mut place) = (verdicts.task(lines.start).to_owned(), String::new());
    gathering.message.write(&captures, &mut message);
    gathering.place.write(&captures, &mut place);
    let place = if place.contains(char::is_alphanumeric) { place } else { String::new() };
    Some((message, Record { lines: lines.start..end, place }))
}

/// Removes the headings above the `removed` records, unless a message on the same file stays under them.
fn remove_headings<'a>(verdicts: &mut Verdicts<'a>, gathering: &'a Gathering, removed: &[usize]) {
    let mut staying = 0;
    for &start in removed {
        let is_heading = |at: &usize| verdicts.is_open(*at) && gathering.heading.matches(verdicts.line(*at));
        let headings = start - (0..start).rev().take_while(is_heading).count()..start;
        staying = (staying.max(start)..verdicts.len()).find(|&at| !verdicts.is_gone(at)).unwrap_or(verdicts.len());
        let file = |at: usize| verdicts.line(at).bare.split(':').next();
        let is_needed = staying < verdicts.len() && !is_heading(&staying) && file(staying) == file(start);
        if !is_needed {
            verdicts.remove_uncounted(headings, &gathering.note);
        }
    }
}
