//! Gives a short name to each long directory that a text keeps spelling out.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::Limits;

use super::sheet::{Edit, Line, Role, group};
use crate::tokens::count;

const MOST_NAMES: usize = 8;
/// Only this many of a text's paths are looked at to choose the directories.
const SAMPLE: usize = 2000;
/// What a name costs where it is used, and what it must save in all.
const NAME_COST: usize = 3;
const LEAST_SAVING: usize = 30;

/// Where the line has the directory part of a path or an address.
fn directories(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let in_path = |byte: &&u8| byte.is_ascii_alphanumeric() || b"/._-@+~".contains(byte);
    let mut at = 0;
    std::iter::from_fn(move || {
        let slash = at + memchr::memchr(b'/', &bytes[at..])?;
        let mut start = slash - bytes[at..slash].iter().rev().take_while(in_path).count();
        if let Some(scheme) = ["https:", "http:"].iter().find(|scheme| text[at..start].ends_with(**scheme)) {
            start -= scheme.len();
        }
        at = slash + bytes[slash..].iter().take_while(in_path).count();
        Some(start..slash + memchr::memrchr(b'/', &bytes[slash..at]).unwrap_or(0))
    })
    .filter(|range| (16..400).contains(&range.len()))
}

fn is_inside(path: &str, directory: &str) -> bool {
    path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The deepest of the named directories that `path` is in, and its name.
fn nearest<'a, 'n>(path: &str, names: &'n [(&'a str, String)]) -> Option<&'n (&'a str, String)> {
    names.iter().filter(|(directory, _)| is_inside(path, directory)).max_by_key(|(directory, _)| directory.len())
}

/// The directory whose name would save the most, beyond what `names` save already.
fn best<'a>(paths: &[(&'a str, usize)], names: &[(&str, String)]) -> Option<&'a str> {
    let mut uses = HashMap::<(&str, usize), usize>::new();
    for &(path, times) in paths {
        let named = nearest(path, names).map_or(0, |(directory, _)| directory.len());
        for end in memchr::memchr_iter(b'/', path.as_bytes()).chain([path.len()]).filter(|end| *end >= named + 16) {
            *uses.entry((&path[..end], named)).or_default() += times;
        }
    }
    let saving = |((directory, named), uses): ((&'a str, usize), usize)| {
        let cost = count(&directory[named..]) + if named > 0 { NAME_COST - 1 } else { 0 };
        (cost >= 2 * NAME_COST).then(|| (((uses - 1) * cost).saturating_sub(uses * NAME_COST), directory))
    };
    let candidates = uses.into_iter().filter(|(_, uses)| *uses >= 3).filter_map(saving);
    candidates.max().filter(|(saving, _)| *saving >= LEAST_SAVING).map(|(_, directory)| directory)
}

/// A name from the directory's own last word, so that it is the same from one output to the next.
fn name(directory: &str, taken: impl Fn(&str) -> bool) -> Option<String> {
    let word = directory
        .rsplit(|c: char| !c.is_ascii_alphanumeric())
        .find(|word| (3..12).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_alphabetic()))
        .unwrap_or("dir");
    let numbered = (2..=MOST_NAMES).map(|number| format!("<{word}{number}>"));
    [format!("<{word}>")].into_iter().chain(numbered).find(|name| !taken(name))
}

pub fn abbreviate(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    abbreviate_in(lines, |line| line.role != Role::Code)
}

/// Among search hits, only the headings are not some file's text.
pub fn abbreviate_headings(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    abbreviate_in(lines, |line| line.role == Role::Settled)
}

fn abbreviate_in(lines: &[Line<'_>], may_change: fn(&Line<'_>) -> bool) -> Vec<Edit> {
    let open = || lines.iter().enumerate().filter(|(_, line)| may_change(line) && !line.text.starts_with("[…"));
    let found = open().flat_map(|(_, line)| directories(&line.text).map(|range| &line.text[range])).take(SAMPLE);
    let paths: Vec<_> = group(found.map(|path| (path, path))).iter().map(|same| (same[0], same.len())).collect();
    let mut names: Vec<(&str, String)> = Vec::new();
    while names.len() < MOST_NAMES
        && let Some(directory) = best(&paths, &names)
    {
        let taken = |name: &str| {
            let finder = memchr::memmem::Finder::new(name);
            names.iter().any(|(_, other)| other == name)
                || lines.iter().any(|line| finder.find(line.text.as_bytes()).is_some())
        };
        let Some(name) = name(directory, taken) else { break };
        names.push((directory, name));
    }
    if names.is_empty() {
        return Vec::new();
    }
    let legend = names.iter().map(|(directory, name)| Line::new(format!("[{name} = {directory}]"), Role::Settled));
    let mut edits = vec![Edit { range: 0..0, lines: legend.collect() }];
    for (index, line) in open() {
        let (mut short, mut copied) = (String::new(), 0);
        for range in directories(&line.text) {
            if let Some((directory, name)) = nearest(&line.text[range.clone()], &names) {
                short.extend([&line.text[copied..range.start], name]);
                copied = range.start + directory.len();
            }
        }
        if copied > 0 {
            edits.push(Edit::change(index, short + &line.text[copied..], line.role));
        }
    }
    edits
}
