//! Says once what a text says several times word for word.

use foldhash::{HashMap, HashMapExt};

use super::Limits;
use super::sheet::{Edit, Line, Role};

/// The longest group of lines that is looked for again right after itself.
const LONGEST_CYCLE: usize = 8;
/// A reference to earlier lines makes the reader look back, so it must stand for at least this much.
const FEWEST_LINES: usize = 3;
const FEWEST_BYTES: usize = 200;

/// A line, or a group of lines, that follows itself.
pub fn cycles(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let cycle = (1..=LONGEST_CYCLE).find_map(|length| {
            let alike =
                |(a, b): &(&Line<'_>, &Line<'_>)| a.text == b.text && matches!(b.role, Role::Plain | Role::Trace);
            let again = lines[at..].iter().zip(lines.get(at + length..)?).take_while(alike).count() / length;
            let subject = || if length == 1 { "line".to_owned() } else { format!("{length} lines") };
            let note = (again > 0)
                .then(|| Line::new(format!("[{} above: {} times in all]", subject(), again + 1), Role::Settled))?;
            Some(Edit::replace(at + length..at + length * (again + 1), note)).filter(|edit| edit.pays(lines))
        });
        at = cycle.as_ref().map_or(at + 1, |edit| edit.range.end);
        edits.extend(cycle);
    }
    edits
}

/// A group of lines that came earlier. Its first line stays, to say which group it is.
pub fn groups(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let mut edits = Vec::new();
    // Only the first place of each line is referred to, so that "as above" has one meaning.
    let mut firsts = HashMap::with_capacity(lines.len());
    let mut hidden = vec![false; lines.len()];
    let mut at = 0;
    while at < lines.len() {
        let first = *firsts.entry(&*lines[at].text).or_insert(at);
        let mut length = 0;
        if first < at && lines[at].text.trim_ascii().len() >= 12 {
            let alike = |(earlier, line): &(usize, &Line<'_>)| {
                !hidden[*earlier] && lines[*earlier].text == line.text && line.role != Role::Settled
            };
            length = (first..at).zip(&lines[at..]).take_while(alike).count();
        }
        let rest = at + 1..at + length.max(1);
        at = rest.end;
        if rest.len() >= FEWEST_LINES
            && lines[rest.clone()].iter().map(|line| line.text.len()).sum::<usize>() >= FEWEST_BYTES
        {
            hidden[rest.clone()].fill(true);
            let note = format!("[then the same {} lines as after its first occurrence above]", rest.len());
            edits.push(Edit::replace(rest, Line::new(note, Role::Settled)));
        }
    }
    edits
}
