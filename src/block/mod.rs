//! A block: one text of a request, with where it came from and what kind of text it is.

mod command;
mod kind;
mod origin;
mod wrapper;

use std::sync::Arc;

pub use command::{Command, Invocation};
pub use kind::Kind;
pub use origin::{Origin, Outcome, Role};
pub use wrapper::Wrapper;

/// One text, peeled and classified. Engines read it; what they write is a [`Rewrite`](crate::engines::Rewrite).
#[derive(Debug, Clone)]
pub struct Block {
    pub origin: Arc<Origin>,
    pub outcome: Outcome,
    pub kind: Kind,
    pub wrapper: Wrapper,
    /// The text inside the client's wrapper, as it came.
    pub body: Arc<str>,
}

impl Block {
    /// Peels `raw` and decides its kind. `outcome` is what the request's own fields say; the wrapper may say more.
    pub fn new(origin: Arc<Origin>, outcome: Outcome, raw: &str) -> Self {
        let (wrapper, body) = Wrapper::peel(raw);
        let kind = Kind::of(&origin, &body);
        Self { origin, outcome, kind, wrapper, body: body.into() }
    }

    /// The output of a shell command. An empty `command` is one that is not known.
    pub fn from_shell(command: &str, output: &str) -> Self {
        Self::new(Arc::new(Origin::shell(command)), Outcome::default(), output)
    }
}
