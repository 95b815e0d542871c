//! What the writer is given to write.

use super::{Account, Logged, Spend, ToolResult};
use crate::ccr::{Hash, Principal};

pub(crate) enum Event {
    /// With what it cost for each model.
    Request(Box<Logged>, Vec<(Account, Spend)>),
    /// Results that came in no request that counts.
    Results(Principal, Vec<ToolResult>),
    /// With the tokens that it gave back.
    Retrieval(Principal, Hash, usize),
    /// Counts that belong to no request.
    Counts(Principal, Box<Spend>),
}
