//! An edit's confirmation, which spells out the paths that its call has just named.

use foldhash::HashSet;

use crate::document::{Edit, Line};
use crate::engines::Shown;

const EDIT_START: &str = "The file ";
const PATCH_START: &str = "Success. Updated the following files:\n";
/// What is left of a patch's confirmation.
const PATCH_VERDICT: &str = "Success.";

/// The lines of the confirmations so far.
#[derive(Default)]
pub struct Confirmations<'a>(HashSet<&'a str>);

impl<'a> Confirmations<'a> {
    /// Takes in a result. Says whether it is a confirmation whose every line the model has already read in full.
    pub fn repeats(&mut self, shown: &'a Shown) -> bool {
        let lines = if confirms_patch(shown) { usize::MAX } else { usize::from(confirms_edit(shown)) };
        let new = shown.text.lines().take(lines).filter(|line| self.0.insert(line)).count();
        lines > 0 && new == 0
    }
}

/// Takes the paths out of `lines`, which are the confirmation of `shown`. The call's own paths undo that.
pub fn shorten(lines: &[Line<'_>], shown: &Shown) -> Option<Edit> {
    Some(match confirms_patch(shown) {
        true => Edit::confirmation(0..lines.len(), PATCH_VERDICT.to_owned()),
        false => Edit::confirmation(0..1, [EDIT_START, after_path(lines.first()?.text, shown)?].concat()),
    })
}

/// Whether a result starts "The file PATH has been …", for the path of an editor's call.
pub fn confirms_edit(shown: &Shown) -> bool {
    after_path(&shown.text, shown).is_some_and(|rest| rest.starts_with("has been "))
        && !shown.outcome.failed
        && shown.origin.is_editor()
}

fn after_path<'a>(text: &'a str, shown: &Shown) -> Option<&'a str> {
    text.strip_prefix(EDIT_START)?.strip_prefix(shown.origin.path.as_deref()?)?.strip_prefix(' ')
}

/// Whether a result only lists the files that its `apply_patch` names, each as modified.
fn confirms_patch(shown: &Shown) -> bool {
    let Some(list) = shown.text.strip_prefix(PATCH_START).filter(|_| !shown.outcome.failed) else { return false };
    list.lines().map(|line| line.strip_prefix("M ")).eq(shown.origin.patched_files().map(Some)) && !list.is_empty()
}
