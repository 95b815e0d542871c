//! Groups `path:line:column: message` lines by file or by message, whichever is shorter.

use super::Limits;
use super::hits::is_path;
use super::sheet::{Edit, Line, Role, bytes, group, runs};
use crate::text::{split_at_first, split_number};

/// After more places than this a message is hard to find, so it comes first.
const MOST_PLACES_FIRST: usize = 6;

#[derive(Clone, Copy)]
struct Diagnostic<'a> {
    path: &'a str,
    /// The line, and the column if there is one.
    place: &'a str,
    message: &'a str,
}

impl<'a> Diagnostic<'a> {
    /// Reads `path:12:5: message`, `path:12: error: message` or `path(12,5): message`.
    fn parse(text: &'a str) -> Option<Self> {
        let (location, message) = split_at_first(text, b' ')?;
        let location = location.strip_suffix(':').unwrap_or(location);
        let (path, place) = match location.strip_suffix(')') {
            Some(location) => location.rsplit_once('(')?,
            None => split_at_first(location, b':')?,
        };
        let has_column = !split_number(place)?.1.is_empty();
        let is_place = place.bytes().all(|byte| byte.is_ascii_digit() || b":,".contains(&byte));
        // With neither a column nor a kind, the line may be a search hit.
        let has_kind = message.starts_with('[') || message.split(' ').next().is_some_and(|kind| kind.ends_with(':'));
        (is_place && is_path(path) && (has_column || has_kind)).then_some(Self { path, place, message })
    }

    /// Notes explain the line before them, so their order matters.
    fn is_note(&self) -> bool {
        self.message.starts_with([' ', '\t'])
            || ["note", "help", "hint"].iter().any(|kind| self.message.starts_with(kind))
    }
}

pub fn regroup(lines: &[Line<'_>], _: &Limits) -> Vec<Edit> {
    let parsed: Vec<_> =
        lines.iter().map(|line| Diagnostic::parse(&line.text).filter(|_| line.role != Role::Settled)).collect();
    let edit = |range: std::ops::Range<usize>| {
        let all: Vec<_> = parsed[range.clone()].iter().flatten().copied().collect();
        // Many lines from few places are a log whose entries name their source.
        if group(all.iter().map(|one| ((one.path, one.place), ()))).len() * 8 < all.len() {
            return None;
        }
        let lines = if all.iter().any(Diagnostic::is_note) {
            by_file(all.chunk_by(|a, b| a.path == b.path), |file| file.iter().map(|one| vec![*one]).collect())
        } else {
            let layouts = [under_files(&all), by_message(&all), mixed(&all)];
            layouts.into_iter().min_by_key(|lines| bytes(lines)).unwrap_or_default()
        };
        Some(Edit { range, lines })
    };
    runs(lines.len(), |index| parsed[index].is_some())
        .filter(|run| run.len() >= 3)
        .filter_map(edit)
        .filter(|edit| edit.pays(lines))
        .collect()
}

type Groups<'a> = Vec<Vec<Diagnostic<'a>>>;

fn same_message<'a>(all: &[Diagnostic<'a>]) -> Groups<'a> {
    group(all.iter().map(|one| (one.message, *one)))
}

fn places(all: &[Diagnostic<'_>]) -> String {
    all.iter().map(|one| one.place).collect::<Vec<_>>().join(" ")
}

fn finding(same: &[Diagnostic<'_>], places: &str, separator: &str) -> String {
    match (same.len(), same[0].message) {
        (..=MOST_PLACES_FIRST, message) => format!("{places}{separator}{message}"),
        (count, message) => format!("{message} [{count} times] at {places}"),
    }
}

fn by_file<'a: 'b, 'b>(
    files: impl Iterator<Item = &'b [Diagnostic<'a>]>,
    rows: fn(&[Diagnostic<'a>]) -> Groups<'a>,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for file in files {
        if let [Diagnostic { path, place, message }] = file {
            lines.push(Line::new(format!("{path}:{place} {message}"), Role::Settled));
            continue;
        }
        lines.push(Line::new(file[0].path.to_owned(), Role::Settled));
        lines.extend(rows(file).iter().map(|same| Line::new(finding(same, &places(same), " "), Role::Plain)));
    }
    lines
}

fn under_files(all: &[Diagnostic<'_>]) -> Vec<Line<'static>> {
    by_file(group(all.iter().map(|one| (one.path, *one))).iter().map(Vec::as_slice), same_message)
}

/// The messages that several files share, and then the others by file.
fn mixed(all: &[Diagnostic<'_>]) -> Vec<Line<'static>> {
    let is_shared = |same: &Vec<Diagnostic<'_>>| same.iter().any(|one| one.path != same[0].path);
    let (shared, own): (Groups<'_>, Groups<'_>) = same_message(all).into_iter().partition(is_shared);
    let mut lines = by_message(&shared.concat());
    lines.extend(under_files(&own.concat()));
    lines
}

fn by_message(all: &[Diagnostic<'_>]) -> Vec<Line<'static>> {
    let row = |same: &Vec<Diagnostic<'_>>| {
        let files = group(same.iter().map(|one| (one.path, *one)));
        let locations: Vec<_> = files.iter().map(|file| format!("{}:{}", file[0].path, places(file))).collect();
        Line::new(finding(same, &locations.join(", "), ": "), Role::Settled)
    };
    same_message(all).iter().map(row).collect()
}
