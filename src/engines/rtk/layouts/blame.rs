//! `git blame`: says who and when once for each stretch of lines from one commit.

use std::ops::Range;

use crate::document::{Edit, Line, NewLine, Role};
use crate::text::runs;

struct Blamed<'a> {
    /// The commit, its path if there is one, the author and the date.
    credit: &'a str,
    number: &'a str,
    source: &'a str,
}

/// Reads `1a2b3c4d (dev 2024-01-06 18:08:08 +0100  12) source`.
fn parse<'a>(line: &Line<'a>) -> Option<Blamed<'a>> {
    let text = line.text;
    let length = text.bytes().take_while(|byte| byte.is_ascii_hexdigit() || *byte == b'^').count();
    let (note, source) = (length >= 7 && text[length..].starts_with(' ')).then(|| text.split_once(") "))??;
    let (credit, number) = note.rsplit_once(' ')?;
    let is_credit = credit.contains('(') && credit.contains('-') && number.parse::<u32>().is_ok();
    is_credit.then(|| Blamed { credit: credit.trim_ascii_end(), number, source })
}

pub fn by_commit(lines: &[Line<'_>]) -> Vec<Edit> {
    let edit = |range: Range<usize>| {
        let blamed: Vec<_> = lines[range.clone()].iter().filter_map(parse).collect();
        let mut lines = Vec::new();
        for same in blamed.chunk_by(|a, b| a.credit == b.credit) {
            lines.push(NewLine::new(format!("{}):", same[0].credit), Role::Heading).at_level(1));
            lines.extend(
                same.iter()
                    .map(|line| NewLine::new(format!("{}\t{}", line.number, line.source), Role::Hit).at_level(2)),
            );
        }
        Edit::layout(range, lines)
    };
    let is_closed = |run: &Range<usize>| {
        !lines.get(run.end).is_some_and(|next| next.text.starts_with(|first: char| first.is_ascii_digit()))
    };
    runs(lines.len(), |index| parse(&lines[index]).is_some())
        .filter(|run| run.len() >= 3)
        .filter(is_closed)
        .map(edit)
        .collect()
}
