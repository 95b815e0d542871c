//! Counts a line, or a few lines, that follow themselves word for word.

use crate::block::line::is_code;
use crate::document::{Edit, Line, Part};

/// The longest group of lines that is looked for again right after itself.
const LONGEST_GROUP: usize = 6;
/// The tokens that a count must save. Lines that are all there are easier to tell by their places.
const LEAST_SAVING: usize = 20;

pub fn count(part: &Part<'_>) -> Vec<Edit> {
    let lines = part.lines();
    let (mut edits, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let found = (1..=LONGEST_GROUP).find_map(|period| {
            let is_same = |(a, b): &(&Line<'_>, &Line<'_>)| a.text == b.text && a.is_plain() && b.is_plain();
            let again = lines[at..].iter().zip(lines.get(at + period..)?).take_while(is_same).count() / period;
            (again > 0).then(|| (period, at..at + period * (again + 1)))
        });
        let Some((period, range)) = found else {
            at += 1;
            continue;
        };
        let edit = Edit::repeat(range.clone(), period);
        // A script may have printed a file, whose lines must keep their numbers.
        let may_be_a_file = || lines[at..at + period].iter().any(|line| is_code(line.text));
        let pays = part.saves(std::slice::from_ref(&edit), LEAST_SAVING);
        edits.extend((pays && !may_be_a_file()).then_some(edit));
        // A short repeat may be the start of a longer group that repeats too.
        at = if pays { range.end } else { range.end - period };
    }
    edits
}
