//! `git blame`: says who and when once for each commit.

use foldhash::{HashSet, HashSetExt};

use super::Limits;
use super::sheet::{Edit, Line, Role, runs};

pub struct Blamed<'a> {
    commit: &'a str,
    /// The path, if there is one, the author and the date.
    credit: &'a str,
    number: &'a str,
    source: &'a str,
}

/// Reads `1a2b3c4d (dev 2024-01-06 18:08:08 +0100  12) source`.
pub fn parse(text: &str) -> Option<Blamed<'_>> {
    let length = text.bytes().take_while(|byte| byte.is_ascii_hexdigit() || *byte == b'^').count();
    let (commit, rest) = text.split_at(length);
    let (note, source) = rest.strip_prefix(' ').filter(|_| length >= 7)?.split_once(')')?;
    let (credit, number) = note.rsplit_once(' ')?;
    let source = source.strip_prefix(' ').unwrap_or(source);
    let is_credit = credit.contains('(') && credit.contains('-') && number.parse::<u32>().is_ok();
    is_credit.then(|| Blamed { commit, credit: credit.trim_ascii_end(), number, source })
}

/// Puts each stretch of lines under its commit.
pub fn by_commit(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let mut credited = HashSet::new();
    let edit = |range: std::ops::Range<usize>| {
        let blamed: Vec<_> = lines[range.clone()].iter().filter_map(|line| parse(&line.text)).collect();
        let mut lines = Vec::new();
        for same in blamed.chunk_by(|a, b| (a.commit, a.credit) == (b.commit, b.credit)) {
            let Blamed { commit, credit, .. } = same[0];
            let heading =
                if credited.insert((commit, credit)) { format!("{commit} {credit}):") } else { format!("{commit}:") };
            lines.push(Line::new(heading, Role::Settled));
            lines.extend(same.iter().map(|line| Line::new(format!("{}\t{}", line.number, line.source), Role::Code)));
        }
        Edit { range, lines }
    };
    runs(lines.len(), |index| parse(&lines[index].text).is_some()).filter(|run| run.len() >= 3).map(edit).collect()
}
