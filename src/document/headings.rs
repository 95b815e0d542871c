//! Which lines stand under which, so that a line that stays keeps its file, section or record.

use crate::text::split_number;

/// The depth of a line that is neither a heading nor under one.
pub const BODY: usize = 3;

/// A line's headings are the nearest earlier lines of a lower depth. From the top, the levels are: a major banner, a
/// minor one, the first line of a paragraph, other lines, numbered rows, and each step of indentation.
pub fn depth(line: &str, follows_blank: bool) -> usize {
    let entry = line.trim_start_matches([' ', '\t', '\u{a0}', '│', '├', '└', '─', '┬']);
    let indent = line[..line.len() - entry.len()].chars().count();
    let text = entry.trim_ascii_end();
    let starts = |marks: &[&str]| marks.iter().any(|mark| text.starts_with(mark));
    let has_words = || text.contains(char::is_alphanumeric);
    let is_row = split_number(text).is_some_and(|(_, rest)| rest.starts_with(['\t', ':', '-'])) || starts(&[":"]);
    match () {
        () if text.is_empty() => usize::MAX,
        () if indent > 0 => BODY + 1 + indent,
        () if is_row => BODY + 1,
        () if starts(&["==", "# "]) && has_words() => 0,
        // `__init__.py` is a name.
        () if starts(&["--", "##", "__", "**", ">>> ", "-[ "]) && has_words() && text.contains(' ')
            || text.len() <= 60 && text.ends_with(':') =>
        {
            1
        }
        () if follows_blank => 2,
        () => BODY,
    }
}
