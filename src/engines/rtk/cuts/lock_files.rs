//! The hunks of a lock file, where they are long and the patch has other files too.

use crate::engines::rtk::layouts::patch::files;
use crate::engines::rtk::options::Limits;
use crate::engines::rtk::sheet::{Edit, Line};

pub fn fold(lines: &[Line<'_>], limits: &Limits) -> Vec<Edit> {
    if files(lines).all(|file| is_lock_file(file.path)) {
        return Vec::new();
    }
    let edits = files(lines).filter(|file| is_lock_file(file.path)).map(|file| {
        let start = file.header.end;
        let hunks = lines[start..].iter().take_while(|line| line.text.starts_with(['@', ' ', '+', '-', '\\']));
        let count = |sign| hunks.clone().filter(|line| line.text.starts_with(sign)).count();
        let note = Line::note(format_args!("lock file: {} lines added, {} removed", count('+'), count('-')));
        Edit::replace(start..start + hunks.count(), note)
    });
    edits.filter(|edit| edit.saves(lines, limits.long.max(1))).collect()
}

fn is_lock_file(path: &str) -> bool {
    [".lock", "-lock.json", "-lock.yaml", ".lockfile", "go.sum"].iter().any(|end| path.ends_with(end))
}
