//! Matching lines, numbered as `grep -n` numbers them.

use regex::{Regex, RegexBuilder};
use regex_syntax::ast::ErrorKind;
use regex_syntax::hir::{Hir, HirKind};

use super::error::QueryError;
use super::rows::Numbered;

pub const NO_MATCH: &str = "[no match]\n";

/// The most characters and classes in a pattern, with its repeats written out. It bounds the work for each byte searched.
const MAX_POSITIONS: usize = 5_000;
/// The most memory that a compiled pattern may take. A Unicode class such as `\w` takes about 50 KB each time it repeats.
const PATTERN_BYTES: usize = 32 << 20;

fn text<'a>(line: &Numbered<'a>) -> &'a str {
    line.1.trim_end_matches(['\r', '\n'])
}

/// The indices of the lines that match, or with `invert` of those that do not.
pub fn matches(pattern: &str, lines: &[Numbered<'_>], invert: bool) -> Result<Vec<usize>, QueryError> {
    let find = |is_match: &dyn Fn(&str) -> bool| lines.iter().map(|line| is_match(text(line))).collect::<Vec<_>>();
    let regex = compile(pattern)?;
    let mut found = regex.as_ref().map(|regex| find(&|line| regex.is_match(line))).unwrap_or_default();
    // `main(argv)` and `items[0]` are valid expressions that do not match themselves, and `f(` is no expression.
    if !found.contains(&true) {
        found = find(&|line| line.contains(pattern));
    }
    if !found.contains(&true) {
        regex?;
        check_meaning(pattern)?;
    }
    Ok((0..lines.len()).filter(|&at| found[at] != invert).collect())
}

/// The `shown` ones among `matches`, with this many lines around each.
pub fn write(lines: &[Numbered<'_>], matches: &[usize], shown: &[usize], context: usize) -> String {
    if matches.is_empty() {
        return NO_MATCH.to_owned();
    }
    let (mut answer, mut next) = (String::new(), 0);
    for &at in shown {
        let first = at.saturating_sub(context).max(next);
        if context > 0 && first > next && !answer.is_empty() {
            answer.push_str("--\n");
        }
        next = at.saturating_add(context).min(lines.len() - 1) + 1;
        for (at, (number, _)) in lines.iter().enumerate().take(next).skip(first) {
            let mark = if matches.binary_search(&at).is_ok() { ':' } else { '-' };
            answer.push_str(&format!("{number}{mark}{}\n", text(&lines[at])));
        }
    }
    answer
}

/// The inner error says why the pattern is no regular expression. It may still be found as plain text.
fn compile(pattern: &str) -> Result<Result<Regex, QueryError>, QueryError> {
    let syntax = match regex_syntax::parse(pattern) {
        Ok(syntax) => syntax,
        Err(error) => return Ok(Err(not_run(&error))),
    };
    if positions(&syntax) > MAX_POSITIONS {
        return Err(QueryError::PatternTooLarge);
    }
    RegexBuilder::new(pattern).size_limit(PATTERN_BYTES).build().map(Ok).map_err(|_| QueryError::PatternTooLarge)
}

fn not_run(error: &regex_syntax::Error) -> QueryError {
    match error {
        regex_syntax::Error::Parse(error) if *error.kind() == ErrorKind::UnsupportedLookAround => {
            QueryError::LookAround
        }
        regex_syntax::Error::Parse(error) => QueryError::BadPattern(error.kind().to_string()),
        regex_syntax::Error::Translate(error) => QueryError::BadPattern(error.kind().to_string()),
        _ => QueryError::BadPattern(error.to_string()),
    }
}

/// Refuses a pattern that matched nothing since it ran with another meaning than its writer is likely to have had.
fn check_meaning(pattern: &str) -> Result<(), QueryError> {
    let unescaped = pattern.replace(r"\\", "");
    if unescaped.contains(r"\|") {
        return Err(QueryError::EscapedBar);
    }
    if unescaped.contains('\n') || unescaped.replace(r"[^\n]", "").contains(r"\n") {
        return Err(QueryError::SeveralLines);
    }
    Ok(())
}

fn positions(pattern: &Hir) -> usize {
    let parts = pattern.kind().subs().iter().map(positions).fold(0, usize::saturating_add);
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(repeat) => parts.saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize),
        _ => parts.max(1),
    }
}
