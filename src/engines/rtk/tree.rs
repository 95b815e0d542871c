//! Trees drawn with branches: indentation says the same, and only a huge tree loses its deep levels.

use std::ops::Range;

use super::sheet::{Edit, Line, Role, runs};
use super::{Limits, signs};

/// The width of a line's branches, and the entry after them.
fn branch<'a>(line: &'a Line<'_>) -> Option<(usize, &'a str)> {
    let text = &*line.text;
    let stem = text.trim_start_matches([' ', '│', '|', '\u{a0}']);
    let twig = stem.strip_prefix(['├', '└', '╰']).or_else(|| {
        text.ends_with(|c| c != '+')
            .then_some(stem)?
            .strip_prefix(['+', '`', '\\'])
            .filter(|twig| twig.starts_with('-'))
    });
    let twig =
        twig.or_else(|| (stem.starts_with("-- ") && text[..text.len() - stem.len()].ends_with('|')).then_some(stem))?;
    let entry = twig.trim_start_matches(['─', '┬', '-']).strip_prefix(' ')?;
    (line.role != Role::Settled).then(|| (text[..text.len() - entry.len()].chars().count(), entry))
}

/// Each tree's lines, with their depths from 1.
fn trees<'a>(lines: &'a [Line<'_>]) -> impl Iterator<Item = (Range<usize>, Vec<(usize, &'a str)>)> {
    let drawn = |run: &Range<usize>| {
        // ASCII branches look like a patch's lines, until one of them closes.
        let closes =
            |line: &Line<'_>| line.text.contains(['├', '└']) || line.text.contains("`-") || line.text.contains("\\-");
        run.len() >= 3 && lines[run.clone()].iter().any(closes)
    };
    runs(lines.len(), |index| branch(&lines[index]).is_some()).filter(drawn).map(|run| {
        let mut entries: Vec<_> = lines[run.clone()].iter().filter_map(branch).collect();
        let mut widths: Vec<_> = entries.iter().map(|(width, _)| *width).collect();
        widths.sort_unstable();
        widths.dedup();
        // A tree may be broken by other lines, so depth comes from the width and not from the neighbours.
        let step = widths.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap_or(4);
        entries.iter_mut().for_each(|(width, _)| *width = 1 + width.saturating_sub(4).div_ceil(step));
        (run, entries)
    })
}

fn indented(&(depth, entry): &(usize, &str)) -> Line<'static> {
    Line::new(" ".repeat(depth) + entry, Role::Settled)
}

pub fn indent(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    trees(lines).map(|(range, entries)| Edit { range, lines: entries.iter().map(indented).collect() }).collect()
}

/// Keeps the top levels of a huge tree, and the way down to each entry that tells of trouble.
pub fn prune(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let most = limits.entries / 2;
    if lines.len() <= most / 2 {
        return Vec::new();
    }
    let edit = |(range, entries): (Range<usize>, Vec<(usize, &str)>)| {
        let fits = |deepest: &usize| entries.iter().filter(|(depth, _)| depth <= deepest).count() <= most / 2;
        let deepest = (2..8).take_while(fits).last().unwrap_or(1);
        let mut kept = vec![false; entries.len()];
        let mut wanted = 0;
        for (index, &(depth, entry)) in entries.iter().enumerate().rev() {
            kept[index] = depth <= deepest || depth < wanted || signs::is_alarm(entry);
            if kept[index] {
                wanted = depth;
            }
        }
        let hidden = kept.iter().filter(|kept| !**kept).count();
        let mut lines =
            vec![Line::omission(format_args!("{hidden} deeper entries, counted as (+N) after the entry before them"))];
        for (index, entry) in entries.iter().enumerate().filter(|(index, _)| kept[*index]) {
            let mut line = indented(entry);
            let below = kept[index + 1..].iter().take_while(|kept| !**kept).count();
            if below > 0 {
                line.text = format!("{} (+{below})", line.text).into();
            }
            lines.push(line);
        }
        (hidden > 0).then_some(Edit { range, lines })
    };
    // The depths of a tree of packages say less than those of a tree of files.
    let is_huge = |entries: &[(usize, &str)]| {
        entries.len() > most || entries.iter().filter(|(_, entry)| entry.contains('@')).count() > most / 2
    };
    trees(lines).filter(|(_, entries)| is_huge(entries)).filter_map(edit).collect()
}
