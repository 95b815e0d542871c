//! What a scan finds, and why it may fail.

/// The deepest nesting that is read.
pub const MAX_DEPTH: usize = 256;
/// The most values (keys included) in one document. It holds the tape to 160 MB.
pub const MAX_VALUES: usize = 10_000_000;

/// What a value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// Why a text is not JSON, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause} at byte {offset}")]
pub struct Error {
    pub cause: Cause,
    pub offset: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("nesting deeper than {MAX_DEPTH} levels")]
    TooDeep,
    #[error("more than {MAX_VALUES} values or 4 GiB")]
    TooLarge,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    pub kind: Type,
    pub escaped: bool,
    pub start: u32,
    pub end: u32,
    /// How many nodes this value takes, its descendants included.
    pub width: u32,
}
