//! What can be wrong with a store.

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct StoreError {
    pub fault: Fault,
    pub message: String,
    /// Another process is writing, so the same call may soon succeed.
    pub is_locked: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// It is at its cap, or its disk or memory is full.
    Full,
    /// It can be read, and refuses writes for another reason.
    Unwritable,
    Unreachable,
    Damaged,
}

impl Fault {
    pub const ALL: [Self; 4] = [Self::Full, Self::Unwritable, Self::Unreachable, Self::Damaged];

    pub fn because(self, cause: impl ToString) -> StoreError {
        StoreError { fault: self, message: cause.to_string(), is_locked: false }
    }

    /// Its word in `/readyz` and in the metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Unwritable => "unwritable",
            Self::Unreachable => "unreachable",
            Self::Damaged => "damaged",
        }
    }

    /// Whether every request can still be answered, with its new text unchanged.
    pub fn is_readable(self) -> bool {
        matches!(self, Self::Full | Self::Unwritable)
    }
}

impl StoreError {
    /// Puts the place before the cause.
    pub(crate) fn at(self, place: impl std::fmt::Display) -> Self {
        Self { message: format!("{place}: {self}"), ..self }
    }
}
