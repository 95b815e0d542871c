//! Finds program source among a program's output.

use super::sheet::{Line, Role};
use super::{blame, signs};
use crate::text::split_number;

/// Marks source and patches as [`Role::Code`], and the notes of earlier steps as [`Role::Settled`].
pub fn mark(lines: &mut [Line<'_>]) {
    let mut in_hunk = false;
    let mut in_code = false;
    for index in 0..lines.len() {
        let text = &*lines[index].text;
        in_hunk = text.starts_with("@@ -") || in_hunk && text.starts_with([' ', '+', '-', '\\']);
        if text.trim_ascii().is_empty() && !in_hunk {
            continue;
        }
        if text.trim_ascii_start().starts_with("[…") {
            lines[index].role = Role::Settled;
            continue;
        }
        in_code = in_hunk
            || in_code && text.starts_with([' ', '\t'])
            || is_numbered(text) && !shares_its_number(lines, index)
            || is_dump(text)
            || is_statement(text);
        if in_code {
            lines[index].role = Role::Code;
        }
    }
}

/// Whether a neighbour starts with the same `123:`, which is then a process's id and not a line's number.
fn shares_its_number(lines: &[Line<'_>], index: usize) -> bool {
    let id = |index: usize| {
        split_number(&lines.get(index)?.text).filter(|(_, rest)| rest.starts_with(':')).map(|(number, _)| number)
    };
    id(index).is_some() && (id(index) == id(index + 1) || id(index) == id(index.wrapping_sub(1)))
}

/// Whether the line starts as `cat -n`, `grep -n` or `git blame` start one.
fn is_numbered(text: &str) -> bool {
    let gutter = |(number, rest): (&str, &str)| {
        let listed = rest.starts_with('\t') && (number.starts_with(' ') || !rest.contains('/'));
        let found = !number.starts_with(' ') && rest.strip_prefix(':').is_some_and(|rest| split_number(rest).is_none());
        let suggested = rest.starts_with(" + ") || rest.starts_with(" - ");
        listed || found || suggested && rest[3..].starts_with(' ') || rest.starts_with('→')
    };
    blame::parse(text).is_some() || split_number(text).is_some_and(gutter)
}

/// Whether the line is a hex dump's, in which every character is the data.
fn is_dump(text: &str) -> bool {
    text.starts_with("000") && matches!(text.bytes().position(|byte| !byte.is_ascii_hexdigit()), Some(7 | 8))
}

fn is_statement(text: &str) -> bool {
    let text = text.trim_ascii();
    let name = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte)).count();
    let (word, rest) = text.split_at(name);
    let declares = matches!(
        word,
        "def"
            | "class"
            | "fn"
            | "func"
            | "function"
            | "pub"
            | "let"
            | "const"
            | "var"
            | "return"
            | "import"
            | "export"
            | "assert"
            | "async"
            | "await"
            | "raise"
            | "struct"
            | "impl"
            | "elif"
            | "local"
    ) && rest.starts_with(' ');
    let opens = matches!(word, "if" | "else" | "for" | "while" | "with" | "try" | "except") && rest.ends_with(':');
    let imports = word == "from" && rest.contains(" import ");
    let assigns = name > 0 && ["= ", ":= ", "+= "].iter().any(|sign| rest.trim_ascii_start().starts_with(sign));
    // A system call's trace, `open(…) = -1 ENOENT (…)`, is not a call in a program.
    let calls = name > 0 && rest.starts_with('(') && rest.ends_with(')') && !rest.contains(" = ");
    let closes = name == 0 && text.len() <= 3 && text.starts_with(['}', ')', ']']);
    let continues = text.ends_with(['{', ';', '(', '[', '\\'])
        || text.ends_with(',') && text.starts_with(['"', '\'', '(', '{', '[']);
    let comment = ["//", "/*", "#include", "#define", "#!"].iter().any(|start| text.starts_with(start));
    declares || opens || imports || assigns || calls || closes || comment || continues && !signs::is_logged(text)
}
