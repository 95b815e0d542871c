//! Where a text's rows are. Headroom, which samples them, and queries, which fetch them, must number them alike.

mod nested;
mod python;
mod table;
mod unpadded;

pub use nested::{echo, is_settings, unnested};
pub use python::as_json as python_as_json;
pub use table::{Table, unquote};
pub use unpadded::unpadded;

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::json::{self, Tree};
use crate::text::without_bom;

/// JSON among a program's other output is not looked for under this many bytes, or past this many lines.
const EMBEDDED_BYTES: usize = 1_000;
const EMBEDDED_LINES: usize = 100;

/// Whether a part of the text was cut out by the client, as in `…90 tokens truncated…`, or by an earlier stage. What is
/// left may still parse, with one row's start joined to another's end.
pub fn has_a_cut(text: &str) -> bool {
    let is_cut = |at: usize| {
        let (before, after) = (&text[..at], &text[at + "…".len()..]);
        before.ends_with(" truncated") || before.ends_with('[') && after.starts_with(' ')
    };
    static ELLIPSIS: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("…"));
    ELLIPSIS.find_iter(text.as_bytes()).any(is_cut)
}

/// The JSON values that a text is made of: one, or one after another as in JSON lines.
pub fn trees(text: &str) -> Option<Vec<Tree<'_>>> {
    let (mut trees, mut values) = (Vec::new(), 0);
    let mut rest = without_bom(text).trim_ascii_start();
    while !rest.is_empty() {
        let tree = Tree::parse_prefix(rest).ok()?;
        let after = &rest[tree.root().span().end..];
        rest = after.trim_ascii_start();
        values += tree.root().size();
        // Each value ends its line, so that `2024-01` and `1 2` are not taken for two numbers.
        if values > json::MAX_VALUES || !rest.is_empty() && !after[..after.len() - rest.len()].contains('\n') {
            return None;
        }
        trees.push(tree);
    }
    Some(trees).filter(|trees| !trees.is_empty())
}

/// The JSON value that makes up most of a text, after headers or a banner, and where it starts.
pub fn embedded(text: &str) -> Option<(usize, Tree<'_>)> {
    let shortest = EMBEDDED_BYTES.max(text.len() / 2);
    let first_half = text.as_bytes().get(..text.len().checked_sub(shortest)?)?;
    let first = text.len() - without_bom(text).len();
    let lines = [first].into_iter().chain(memchr::memchr_iter(b'\n', first_half).map(|end| end + 1));
    // Not a tag such as `[INFO]`.
    let opens_json = |&start: &usize| {
        text[start..].strip_prefix(['{', '[']).is_some_and(|rest| rest.trim_ascii_start().starts_with(['"', '{', '[']))
    };
    let mut values = lines.take(EMBEDDED_LINES).filter(opens_json).take(3);
    values.find_map(|start| {
        let tree = Tree::parse_prefix(&text[start..]).ok()?;
        (tree.text().len() >= shortest).then_some((start, tree))
    })
}
