//! Matching lines, numbered as `grep -n` numbers them.

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};

use super::{Numbered, Query, QueryError};

pub const NO_MATCH: &str = "[no match]\n";

/// The most characters and classes in a pattern, with its repeats written out. It bounds the work for each byte searched.
const MAX_POSITIONS: usize = 5_000;
/// The most memory that a compiled pattern may take. A Unicode class such as `\w` takes about 50 KB each time it repeats.
const PATTERN_BYTES: usize = 32 << 20;

pub fn search(query: &Query, pattern: &str, lines: &[Numbered<'_>]) -> Result<String, QueryError> {
    let text = |at: usize| lines[at].1.trim_end_matches(['\r', '\n']);
    let find = |regex: Regex| (0..lines.len()).filter(|&at| regex.is_match(text(at))).collect::<Vec<_>>();
    let mut matches = compile(pattern)?.map(find).unwrap_or_default();
    // `main(argv)` and `items[0]` are valid expressions that do not match themselves.
    if matches.is_empty() {
        matches = (0..lines.len()).filter(|&at| text(at).contains(pattern)).collect();
    }
    if matches.is_empty() {
        return Ok(NO_MATCH.to_owned());
    }

    let context = query.context.unwrap_or(0);
    let (mut answer, mut next) = (String::new(), 0);
    for &at in query.ends(&matches) {
        let first = at.saturating_sub(context).max(next);
        if context > 0 && first > next && !answer.is_empty() {
            answer.push_str("--\n");
        }
        next = at.saturating_add(context).min(lines.len() - 1) + 1;
        for (at, (number, _)) in lines.iter().enumerate().take(next).skip(first) {
            let mark = if matches.binary_search(&at).is_ok() { ':' } else { '-' };
            answer.push_str(&format!("{number}{mark}{}\n", text(at)));
        }
    }
    Ok(answer)
}

/// `None` if the pattern is not a regular expression.
fn compile(pattern: &str) -> Result<Option<Regex>, QueryError> {
    let Ok(syntax) = regex_syntax::parse(pattern) else { return Ok(None) };
    if positions(&syntax) > MAX_POSITIONS {
        return Err(QueryError::PatternTooLarge);
    }
    match RegexBuilder::new(pattern).size_limit(PATTERN_BYTES).build() {
        Err(regex::Error::CompiledTooBig(_)) => Err(QueryError::PatternTooLarge),
        compiled => Ok(compiled.ok()),
    }
}

fn positions(pattern: &Hir) -> usize {
    let parts = pattern.kind().subs().iter().map(positions).fold(0, usize::saturating_add);
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(repeat) => parts.saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize),
        _ => parts.max(1),
    }
}
