//! A request as the model will see it, for the engines that need all of it.

use std::any::Any;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytestring::ByteString;

use crate::block::{Block, Kind, Origin, Outcome};
use crate::document::Document;

/// A request's tool calls and results, in order.
#[derive(Debug)]
pub struct Conversation<'a> {
    pub entries: &'a [Entry],
    /// As in [`Context`](super::Context).
    pub may_cut: bool,
}

/// A call or a result at its place in one request.
#[derive(Debug, Clone)]
pub struct Entry {
    pub shown: Arc<Shown>,
    /// For a result, the entry of its call, if that is in the request. A result may come in several entries.
    pub call: Option<usize>,
    /// A new result, which this stage may rewrite.
    pub open: bool,
    /// For a new result, its lines as earlier stages left them.
    pub document: Option<Document>,
    /// The model is sure to see this text: no later stage will change it, and the provider will not drop it.
    pub stable: bool,
    /// A later entry refers to this one.
    pub is_target: bool,
}

/// What the model sees of a call or a result. It is kept from turn to turn, and with it what engines derive from it.
#[derive(Debug)]
pub struct Shown {
    pub origin: Arc<Origin>,
    pub outcome: Outcome,
    /// A result's kind. `None` for a call.
    pub kind: Option<Kind>,
    /// A result's body as it is sent, without the wrapper. Empty for a call, whose text is `origin.arguments`.
    pub text: ByteString,
    /// Its tokens as it is sent.
    pub tokens: usize,
    /// For a new result: an earlier stage has kept only a sample of its rows.
    pub is_sampled: bool,
    derived: Derived,
}

/// A list of what engines have worked out, with one value of each type.
#[derive(Debug, Default)]
struct Derived(OnceLock<(Box<dyn Any + Send + Sync>, Box<Derived>)>);

impl Shown {
    pub fn call(origin: Arc<Origin>, tokens: usize) -> Self {
        let (outcome, text, derived) = Default::default();
        Self { origin, outcome, kind: None, text, tokens, is_sampled: false, derived }
    }

    /// A block, shown as `text`.
    pub fn result(block: &Block, text: ByteString, tokens: usize) -> Self {
        Self { outcome: block.outcome, kind: Some(block.kind), text, ..Self::call(block.origin.clone(), tokens) }
    }

    pub fn is_call(&self) -> bool {
        self.kind.is_none()
    }

    /// What an engine works out from this alone, such as an index of its lines. `make` is called once for each type.
    pub fn derived<T: Any + Send + Sync>(&self, make: impl Fn() -> T) -> &T {
        let mut list = &self.derived;
        loop {
            let (value, rest) = list.0.get_or_init(|| (Box::new(make()), Box::default()));
            match value.downcast_ref() {
                Some(value) => return value,
                None => list = rest,
            }
        }
    }
}

/// A request as it was recorded, with all that the model reads in it.
#[derive(Debug)]
pub struct Past {
    pub sent: Vec<Sent>,
    /// How many times the model has spoken.
    pub turn: usize,
    /// A thinking signature binds it, so nothing in it may change.
    pub is_signed: bool,
    /// The time since the conversation's last request. 0 where that is not known.
    pub idle: Duration,
    /// The chance, from 0 to 1, that the provider still has the last request in its cache.
    pub warm_chance: f64,
}

/// A call, a result or something said.
#[derive(Debug)]
pub struct Sent {
    /// `None` for something said.
    pub shown: Option<Arc<Shown>>,
    /// How many times the model had spoken before this. A call has the same turn as its result.
    pub turn: usize,
    /// As it is sent now, which may be as a stub.
    pub tokens: usize,
    /// A result that the stage may replace.
    pub open: bool,
    /// The earlier entries that it refers to.
    pub targets: Vec<usize>,
}
