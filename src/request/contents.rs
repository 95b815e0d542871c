//! What reading a request gives, in any format.

use super::item::Item;
use super::tools::ToolChanges;
use crate::json::Value;

/// What a request holds, borrowed from its bytes.
#[derive(Debug, Default)]
pub struct Request<'a> {
    /// In the order that the model reads them.
    pub items: Vec<Item<'a>>,
    /// How many times the model has spoken. An item of an earlier turn has been answered.
    pub turns: usize,
    /// The model can call `ccrRetrieve` in its next turn.
    pub offers_retrieval: bool,
    /// The index of the first item that the model is sure to see. Those before it may be dropped by the provider.
    /// `usize::MAX` when any of them may be.
    pub first_stable: usize,
    /// The first turn with a thinking signature, which binds all that was sent before it.
    pub first_signed_turn: Option<usize>,
    /// What it was read from.
    pub(super) body: Option<Value<'a>>,
    /// The index of the first item after the [remote history](super::Remote).
    pub(super) first_own: usize,
    pub(super) tool_changes: ToolChanges,
}
