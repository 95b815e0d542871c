//! What can be wrong with a query.

/// Why a query has no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    #[error("`{0}` and `{1}` cannot be used together: give one of them")]
    Conflict(&'static str, &'static str),
    #[error("`{0}` needs `{1}` as well")]
    Needs(&'static str, &'static str),
    #[error("`{name}` is {given:?}, which is not a range: count from 1 and write it as 10-20, 10- or 10")]
    BadRange { name: &'static str, given: String },
    #[error("`{name}` starts at {start}, but the original has only {total} {name}")]
    PastTheEnd { name: &'static str, start: usize, total: usize },
    #[error("the `grep` pattern is too large: use a shorter one, with smaller repeat counts")]
    PatternTooLarge,
    #[error(
        "the `grep` pattern was not run, since look-ahead and look-behind are not supported: for the lines that do not \
         match something, give that as `grep` and set `invert`"
    )]
    LookAround,
    #[error(
        "the `grep` pattern was not run as a regular expression ({0}), and no line has it as plain text: correct it"
    )]
    BadPattern(String),
    #[error("no line matches with `\\|` read as a literal bar: for alternatives, write `a|b`")]
    EscapedBar,
    #[error("`grep` matches one line at a time, so a line feed never matches: search for one line, and set `context`")]
    SeveralLines,
    #[error("the original is not JSON or a table, so it has no rows: use `lines` or `grep`")]
    NoRows,
    #[error("`page` is {number}, but the last is {total}")]
    NoSuchPage { number: usize, total: usize },
    #[error("no row has the field {field:?}: the first row's fields are {known}")]
    UnknownField { field: String, known: String },
}
