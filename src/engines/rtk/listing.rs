//! Lists of paths: each directory is named once, and only a huge list is summed up.

use std::ops::Range;

use super::Limits;
use super::hits::is_path;
use super::sheet::{Edit, Line, Role, group, runs};

const FEWEST_INDENTED: usize = 20;

/// A line that is only a path or a test's id, as its directory and its name.
fn entry<'a>(line: &'a Line<'_>) -> Option<(&'a str, &'a str)> {
    let text = line.text.trim_start_matches(' ');
    let indent = line.text.len() - text.len();
    let is_name = || {
        indent == 0
            && !text.is_empty()
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    if !line.is_plain() || memchr::memchr(b' ', text.as_bytes()).is_some() || !is_path(text) && !is_name() {
        return None;
    }
    let name = match memchr::memchr(b':', text.as_bytes()) {
        // A test's parameters may hold anything.
        Some(_) => text.split('[').next()?.rfind("::")? + 2,
        None => memchr::memrchr(b'/', text.trim_end_matches('/').as_bytes()).map_or(0, |slash| slash + 1),
    };
    (indent == 0 || name > 0).then(|| line.text.split_at(indent + name))
}

/// The longest directory that all of `paths` start with.
fn root<'a>(mut paths: impl Iterator<Item = &'a str>) -> &'a str {
    let first = paths.next().unwrap_or_default();
    let shared = paths.fold(first.len(), |shared, path| {
        first.bytes().zip(path.bytes()).take(shared).take_while(|(a, b)| a == b).count()
    });
    &first[..memchr::memrchr(b'/', &first.as_bytes()[..shared]).map_or(0, |slash| slash + 1)]
}

/// Puts the neighbours of one directory on one line, in their order.
pub fn by_directory(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    let parsed: Vec<_> = lines.iter().map(entry).collect();
    let edit = |range: Range<usize>| {
        let entries: Vec<_> = parsed[range.clone()].iter().flatten().copied().collect();
        // Bare words may be anything, such as a file's lines, unless a listing was asked for.
        if !limits.lists_files
            && entries.iter().filter(|(directory, _)| !directory.is_empty()).count() * 2 < entries.len()
        {
            return None;
        }
        // A few indented paths are part of a message.
        if entries.len() < FEWEST_INDENTED && entries.iter().any(|(directory, _)| directory.starts_with(' ')) {
            return None;
        }
        let groups: Vec<_> = entries.chunk_by(|a, b| a.0 == b.0).collect();
        let root = root(entries.iter().map(|(directory, _)| *directory));
        let root = if groups.len() >= 4 && root.len() > 2 { root } else { "" };
        let row = |same: &&[(&str, &str)]| {
            let names = same.iter().map(|(_, name)| *name).collect::<Vec<_>>().join(" ");
            let text = match (&same[0].0[root.len()..], same.len()) {
                (directory, 1) | (directory @ "", _) => format!("{directory}{names}"),
                (directory, _) => format!("{directory}{{{names}}}"),
            };
            Line::new(text, Role::Settled)
        };
        let heading = (!root.is_empty())
            .then(|| Line::new(format!("[{} paths under {}]", entries.len(), root.trim_ascii_start()), Role::Settled));
        Some(Edit { range, lines: heading.into_iter().chain(groups.iter().map(row)).collect() })
    };
    let runs = runs(lines.len(), |index| parsed[index].is_some());
    runs.filter(|run| run.len() >= 4).filter_map(edit).filter(|edit| edit.pays(lines)).collect()
}

/// Replaces a huge list with counts by directory and by extension. Odd entries and all other lines stay.
pub fn summarise(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    if lines.len() <= limits.entries {
        return Vec::new();
    }
    let paths: Vec<_> =
        lines.iter().map(|line| entry(line).filter(|(directory, _)| directory.ends_with('/'))).collect();
    let entries: Vec<_> = paths.iter().enumerate().filter_map(|(index, path)| Some((index, (*path)?))).collect();
    if entries.len() <= limits.entries || entries.len() * 10 < lines.len() * 9 {
        return Vec::new();
    }
    let neighbours: Vec<_> = entries.chunk_by(|a, b| a.1.0 == b.1.0).map(|same| (same[0].1.0, same.len())).collect();
    let root = root(neighbours.iter().map(|(directory, _)| *directory));
    let at_depth = |depth: usize| {
        let cut = neighbours.iter().map(|&(directory, count)| {
            let below = &directory[root.len()..];
            let end = memchr::memchr_iter(b'/', below.as_bytes()).take(depth).last();
            let directory = end.map_or("./", |end| &below[..=end]);
            (directory, (directory, count))
        });
        group(cut).iter().map(|same| (same[0].0, same.iter().map(|(_, count)| count).sum())).collect::<Vec<_>>()
    };
    let deeper = (2..6).map(at_depth).take_while(|directories| directories.len() <= limits.entries / 8).last();
    let kinds = group(entries.iter().map(|&(index, (_, name))| {
        let extension = &name[memchr::memrchr(b'.', name.as_bytes()).unwrap_or(name.len())..];
        (extension, (index, extension))
    }));
    let (rare, common): (Vec<_>, Vec<_>) = kinds.into_iter().partition(|kind| kind.len() <= 2);

    let directories = deeper.unwrap_or_else(|| at_depth(1));
    let extensions = common.iter().map(|kind| (if kind[0].1.is_empty() { "none" } else { kind[0].1 }, kind.len()));
    let mut summary = vec![
        Line::omission(format_args!(
            "a list of {} paths under {}, summed up",
            entries.len(),
            if root.is_empty() { "./" } else { root }
        )),
        Line::new(format!("by extension: {}", tally(extensions.collect(), limits)), Role::Settled),
        Line::new(format!("by directory: {}", tally(directories, limits)), Role::Settled),
    ];
    let oddities = rare.iter().flatten().take(limits.entries / 20);
    summary
        .extend(oddities.map(|(index, _)| Line::new(format!("rare extension: {}", lines[*index].text), Role::Settled)));
    let mut edits: Vec<_> = runs(lines.len(), |index| paths[index].is_some()).map(Edit::remove).collect();
    edits[0].lines = summary;
    edits
}

/// The largest counts first.
fn tally(mut counts: Vec<(&str, usize)>, limits: &Limits) -> String {
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let (shown, rest) = counts.split_at(counts.len().min(limits.entries / 2));
    let mut parts: Vec<_> = shown.iter().map(|(name, count)| format!("{name} {count}")).collect();
    if !rest.is_empty() {
        parts.push(format!("{} others {}", rest.len(), rest.iter().map(|(_, count)| count).sum::<usize>()));
    }
    parts.join(", ")
}

/// Puts each directory of `ls -R` on one line with its names.
pub fn recursive(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    if !limits.lists_files {
        return Vec::new();
    }
    let is_word = |line: &Line<'_>| line.is_plain() && !line.text.is_empty() && !line.text.contains([' ', '\t', '<']);
    let is_heading = |line: &Line<'_>| line.text.ends_with(':') && line.text.contains(['/', '.']);
    let edit = |run: Range<usize>| {
        let start = run.clone().rfind(|&index| is_heading(&lines[index]))?;
        let words: Vec<_> = lines[start..run.end].iter().map(|line| &*line.text).collect();
        let end = run.end + usize::from(lines.get(run.end).is_some_and(|next| next.text.is_empty()));
        Some(Edit::replace(start..end, Line::new(words.join(" "), Role::Settled)))
    };
    let edits: Vec<_> = runs(lines.len(), |index| is_word(&lines[index])).filter_map(edit).collect();
    if edits.len() < 3 { Vec::new() } else { edits }
}
