//! An edit's confirmation, which spells out the path that its call has just named.

use crate::engines::Shown;

const SNIPPET: &str = " Here's the result of running `cat -n` on a snippet of the edited file:";

/// The first line of a result, if it confirms an edit.
pub fn line(shown: &Shown) -> Option<&str> {
    let after = shown.text.strip_prefix("The file ")?.strip_prefix(shown.origin.path.as_deref()?)?;
    let confirms = after.starts_with(" has been ") && !shown.outcome.failed && shown.origin.is_editor();
    confirms.then(|| shown.text.lines().next())?
}

/// `text`, which starts with the confirmation `line`, without the path.
pub fn shorten(text: &str, line: &str) -> Option<String> {
    let (rest, said) = (text.strip_prefix(line)?, &line[line.rfind(" has been ")?..]);
    Some(match said.strip_suffix(SNIPPET) {
        Some(said) => format!("The file{said} Snippet:{rest}"),
        None => format!("The file{said}{rest}"),
    })
}
