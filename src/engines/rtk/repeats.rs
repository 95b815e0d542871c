//! Says once what a text says several times word for word.

use foldhash::{HashMap, HashMapExt};

use super::Limits;
use super::sheet::{Edit, Line, Role, group};
use crate::text::split_at_first;
use crate::tokens::count;

/// The longest group of lines that is looked for again right after itself.
const LONGEST_CYCLE: usize = 8;
/// A reference to earlier lines makes the reader look back, so it must stand for at least this much.
const FEWEST_LINES: usize = 3;
const FEWEST_BYTES: usize = 120;
const FEWEST_TOKENS: usize = 9;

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
                .then(|| Line::new(format!("[{} above: {} times in a row]", subject(), again + 1), Role::Settled))?;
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
            let note = format!("[followed by the same {} lines as the first time above]", rest.len());
            edits.push(Edit::replace(rest, Line::new(note, Role::Settled)));
        }
    }
    edits
}

/// A long message that came earlier, on a line of its own or after another location. Its first words stay, provided
/// that no other message starts with them.
pub fn messages(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let parts: Vec<_> = lines.iter().enumerate().filter_map(|(index, line)| Some((index, message(line)?))).collect();
    let mut edits = Vec::new();
    for same in group(parts.iter().map(|part| (part.1.lead, part))) {
        let (_, first) = same[0];
        if same.len() < 3 || same.iter().any(|(_, other)| other.rest != first.rest) || count(first.rest) < FEWEST_TOKENS
        {
            continue;
        }
        // Neighbours that say the same are better served by one heading.
        let apart = same.windows(2).filter(|pair| pair[0].0 + 1 < pair[1].0).map(|pair| pair[1]);
        edits.extend(apart.filter(|(index, _)| lines[*index].is_plain()).map(|(index, Message { rest, .. })| {
            let text = &lines[*index].text;
            Edit::change(*index, format!("{} [as above]", &text[..text.len() - rest.len()]), Role::Settled)
        }));
    }
    edits.sort_by_key(|edit| edit.range.start);
    edits
}

struct Message<'a> {
    lead: &'a str,
    rest: &'a str,
}

fn message<'a>(line: &'a Line<'_>) -> Option<Message<'a>> {
    let mut text = line.text.trim_ascii_start();
    // Locations, such as `a.go:12:` and `12:5`, come before the message.
    while let Some((word, rest)) = split_at_first(text, b' ')
        && word.ends_with(|last: char| last == ':' || last.is_ascii_digit())
        && word.trim_end_matches(':').rsplit(':').next().is_some_and(|end| end.parse::<u32>().is_ok())
    {
        text = rest;
    }
    let (lead, rest) = text.split_at(memchr::memchr_iter(b' ', text.as_bytes()).nth(2)?);
    Some(Message { lead, rest })
}
