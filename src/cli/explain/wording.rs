//! The lines that both kinds of explanation print.

use crate::view::diff::LINE_CHARS;
use crate::view::{BOLD, clipped, number, share};

/// One line of a heading.
pub fn fact(name: &str, value: &str) -> String {
    format!("{BOLD}{name:<8}{BOLD:#} {}\n", clipped(value, LINE_CHARS))
}

pub fn change(before: usize, after: usize) -> String {
    let saved = share((before - after) as f64, before.max(1) as f64);
    format!("{} → {} tokens ({saved} saved)", number(before), number(after))
}
