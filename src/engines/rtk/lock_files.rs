//! The hunks of a lock file, where the patch has other files too.

use super::layouts::patch::files;
use crate::document::{Edit, Line, is_lock_file};

pub fn fold(lines: &[Line<'_>]) -> Vec<Edit> {
    if files(lines).all(|file| is_lock_file(file.path)) {
        return Vec::new();
    }
    let edits = files(lines).filter(|file| is_lock_file(file.path)).map(|file| {
        let start = file.header.end;
        let hunks = lines[start..]
            .iter()
            .take_while(|line| line.is_plain() && line.text.starts_with(['@', ' ', '+', '-', '\\']));
        let count = |sign| hunks.clone().filter(|line| line.text.starts_with(sign)).count();
        let note = format!("lock file: {} lines added, {} removed", count('+'), count('-'));
        Edit::omit(start..start + hunks.count(), note)
    });
    edits.collect()
}
