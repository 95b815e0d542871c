//! An edit's confirmation, which spells out the path that its call has just named.

use crate::engines::Shown;

const START: &str = "The file ";

/// The first line of a result, if it confirms an edit.
pub fn line(shown: &Shown) -> Option<&str> {
    let confirms = after_path(&shown.text, shown)?.starts_with("has been ");
    (confirms && !shown.outcome.failed && shown.origin.is_editor()).then(|| shown.text.lines().next())?
}

/// `text`, which starts with the confirmation of `shown`, without the path. The call's own path undoes that.
pub fn shorten(text: &str, shown: &Shown) -> Option<String> {
    Some([START, after_path(text, shown)?].concat())
}

fn after_path<'a>(text: &'a str, shown: &Shown) -> Option<&'a str> {
    text.strip_prefix(START)?.strip_prefix(shown.origin.path.as_deref()?)?.strip_prefix(' ')
}
