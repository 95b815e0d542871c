//! Counts a line, or a few lines, that follow themselves word for word.

use crate::engines::notation;
use crate::engines::rtk::sheet::{Edit, Line, Role};

/// The longest group of lines that is looked for again right after itself.
const LONGEST_GROUP: usize = 6;
/// The tokens that a count must save. Lines that are all there are easier to tell by their places.
const LEAST_SAVING: usize = 20;

pub fn count(lines: &[Line<'_>]) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let repeat = (1..=LONGEST_GROUP).find_map(|length| {
            let is_free = |line: &Line<'_>| !matches!(line.role, Role::Exact | Role::Final);
            let alike = |(a, b): &(&Line<'_>, &Line<'_>)| a.text == b.text && is_free(a) && is_free(b);
            let again = lines[at..].iter().zip(lines.get(at + length..)?).take_while(alike).count() / length;
            let range = (again > 0).then(|| at..at + length * (again + 1))?;
            let texts = lines[at..at + length]
                .iter()
                .map(|line| line.text.to_string())
                .chain([notation::repeat(length, again)]);
            let edit = Edit { range, lines: texts.map(|text| Line::new(text, Role::Final)).collect() };
            edit.saves(lines, LEAST_SAVING).then_some(edit)
        });
        at = repeat.as_ref().map_or(at + 1, |edit| edit.range.end);
        edits.extend(repeat);
    }
    edits
}
