//! States once the directory that every path of a search or a listing starts with.

use super::hits::{is_path, looks_like_a_row};
use crate::document::{Edit, Line, NewLine, Note, Role};
use crate::text::common_prefix;
use crate::tokens::count;

/// The tokens that naming a directory once must save.
const LEAST_SAVING: usize = 30;
/// A path that is whole is easier to copy, so a directory of fewer bytes stays in it.
const SHORTEST_DIRECTORY: usize = 20;

/// The paths are those of the headings and rows that other layouts wrote, and in a listing any line that is only a path.
/// No other line may name a file.
pub fn state_once(lines: &[Line<'_>], is_listing: bool) -> Vec<Edit> {
    let has_path = |line: &Line<'_>| {
        matches!(line.role, Role::Heading | Role::Row) || is_listing && line.is_plain() && is_path(line.text)
    };
    let named: Vec<_> = (0..lines.len()).filter(|&at| has_path(&lines[at])).collect();
    let [first, _, ..] = named[..] else { return Vec::new() };
    // A listing's row keeps the last part of its directory.
    let path = |at: usize| {
        lines[at].text.split_once(": ").map_or(lines[at].text, |(directory, _)| directory).trim_end_matches(['/', '\\'])
    };
    let shared = named.iter().fold(path(first), |shared, &at| common_prefix(shared, path(at)));
    let directory = &shared[..shared.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
    let is_named = |&at: &usize| {
        lines[at].text[directory.len()..].starts_with(|first: char| !first.is_ascii_digit() && first != '(')
    };
    // A hit is under a heading, unless a line that is neither has come since.
    let mut is_under_a_heading = false;
    let is_clear = |line: &Line<'_>| {
        is_under_a_heading =
            line.role == Role::Heading || is_under_a_heading && (looks_like_a_row(line.text) || line.text == "--");
        is_under_a_heading || has_path(line) || names_no_file(line.text)
    };
    if directory.len() < SHORTEST_DIRECTORY
        || directory.contains(' ')
        || (named.len() - 1) * count(directory) < LEAST_SAVING
        || !named.iter().all(is_named)
        || !lines[first..].iter().all(is_clear)
    {
        return Vec::new();
    }
    let title = NewLine::new(format!("[each file name below starts with \"{directory}\"]"), Role::Note(Note::Title));
    let role = |at: usize| if lines[at].is_plain() { Role::Row } else { lines[at].role };
    let shorten = |&at: &usize| {
        Edit::layout(at..at + 1, vec![NewLine::new(&lines[at].text[directory.len()..], role(at)).at_level(1)])
    };
    [Edit::layout(first..first, vec![title.at_level(0)])].into_iter().chain(named.iter().map(shorten)).collect()
}

/// Whether a line is blank, a divider, or a sentence with no path in it.
fn names_no_file(line: &str) -> bool {
    let may_be_a_path = |word: &str| word.contains(['/', '\\']) || word.trim_end_matches(['.', ')']).contains('.');
    !line.contains(char::is_alphanumeric)
        || line.contains(' ') && !looks_like_a_row(line) && !line.split(' ').any(may_be_a_path)
}
