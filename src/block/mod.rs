//! A block: one text of a request, with where it came from and what kind of text it is.

mod call;
mod command;
mod evidence;
mod files;
mod kind;
mod label;
pub(crate) mod line;
mod numbering;
mod origin;
mod parts;
mod programs;
mod purpose;
mod script;
mod shape;
mod shell;
#[cfg(test)]
mod tests;
mod tool;
mod wrapper;
mod written;

use std::borrow::Cow;
use std::sync::Arc;

use bytestring::ByteString;

pub use command::{Command, Invocation};
pub use evidence::Evidence;
pub use kind::Kind;
pub use label::{short_path, split_cd};
pub use origin::{Label, Origin, Outcome, Role, SHELL};
pub(crate) use purpose::Purpose;
pub(crate) use tool::RETRIEVAL_NAMES;
pub use wrapper::Wrapper;
pub(crate) use written::WrittenCall;

use self::shape::Sample;
use crate::text::shared;

/// One text, peeled and classified. Engines read it; what they change is its [`Document`](crate::document::Document).
#[derive(Debug, Clone)]
pub struct Block {
    pub origin: Arc<Origin>,
    pub outcome: Outcome,
    pub kind: Kind,
    pub evidence: Evidence,
    /// What its call was made for, which says more than its kind does of a program's output.
    pub(crate) purpose: Purpose,
    pub wrapper: Wrapper,
    /// The text inside the client's wrapper, as it came.
    pub body: ByteString,
}

impl Block {
    /// Peels `raw` and decides its kind. `outcome` is what the request's own fields say; the wrapper may say more.
    pub fn new(origin: Arc<Origin>, outcome: Outcome, raw: &str) -> Self {
        Self::sharing(origin, outcome, &raw.into())
    }

    /// [`new`](Self::new), without a copy of the text.
    pub fn sharing(origin: Arc<Origin>, outcome: Outcome, raw: &ByteString) -> Self {
        let (wrapper, body) = Wrapper::peel_from(&origin, raw);
        let body = part_of(raw, body);
        let exit_code = outcome.exit_code.or(wrapper.outcome.exit_code);
        let outcome = Outcome { exit_code, failed: outcome.failed || wrapper.outcome.failed };
        Self::classified(origin, outcome, wrapper, body)
    }

    fn classified(origin: Arc<Origin>, outcome: Outcome, wrapper: Wrapper, body: ByteString) -> Self {
        let call = origin.producer();
        let purpose = if origin.role == Role::Tool { Purpose::of(call) } else { Purpose::NoCall };
        let kind = Kind::of(call, purpose, &body);
        let evidence = Evidence::of(call, purpose, kind);
        Self { origin, outcome, kind, evidence, purpose, wrapper, body }
    }

    /// Whether its middle may be left out once it is very long. Looks may forbid that: what may be code or a document
    /// stays whole at any length.
    pub(crate) fn may_be_truncated(&self) -> bool {
        match self.kind {
            Kind::Source | Kind::Diff | Kind::Snapshot | Kind::Verbatim => false,
            Kind::Prose | Kind::Html => self.evidence != Evidence::None,
            Kind::Log => {
                self.evidence == Evidence::Call
                    || self.purpose == Purpose::DataFile
                    || !Sample::of(&self.body).may_be_a_document()
            }
            Kind::Search | Kind::Json | Kind::Table => true,
        }
    }

    /// Whether the call, or any step of its command, has this purpose.
    pub(crate) fn has_step(&self, purpose: Purpose) -> bool {
        self.purpose == purpose
            || self.origin.producer().invocations().any(|step| Purpose::of_pipeline(step) == purpose)
    }

    /// Whether it is a log: by its call, or with no call by its form.
    pub(crate) fn is_log(&self) -> bool {
        self.kind == Kind::Log
            && match self.evidence {
                Evidence::Call => matches!(self.purpose, Purpose::Log | Purpose::LogFile),
                Evidence::Form => Sample::of(&self.body).is_log(),
                Evidence::None | Evidence::Records => false,
            }
    }

    /// What is stored when something is cut from the body.
    pub fn original(&self) -> ByteString {
        self.wrapper.raw.as_ref().unwrap_or(&self.body).clone()
    }

    /// `part` as a text that can be stored. It is not copied if it is most of the body.
    pub fn share(&self, part: &str) -> ByteString {
        part_of(&self.body, part.into())
    }

    /// Whether the body came inside a string, so that no part of it was sent as it reads here.
    pub fn was_escaped(&self) -> bool {
        self.wrapper.raw.is_some()
    }

    /// The output of a shell command. An empty `command` is one that is not known.
    pub fn from_shell(command: &str, output: &str) -> Self {
        Self::new(Arc::new(Origin::shell(command)), Outcome::default(), output)
    }
}

/// A slice keeps all of `whole` in memory, so a small part is copied.
pub(crate) fn part_of(whole: &ByteString, part: Cow<'_, str>) -> ByteString {
    let is_inside = whole.as_bytes().as_ptr_range().contains(&part.as_ptr());
    if is_inside && part.len() * 8 >= whole.len() * 7 { whole.slice_ref(&part) } else { shared(part) }
}
