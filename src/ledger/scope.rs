//! Choosing what to read.

use std::ops::{Range, RangeInclusive};

use super::{ConversationId, RequestId};
use crate::bill::Prices;

/// Which sums to read. `None` is any.
#[derive(Debug, Clone)]
pub struct Scope<'a> {
    pub days: RangeInclusive<u32>,
    pub principal: Option<&'a str>,
    pub conversation: Option<&'a ConversationId>,
    /// The models that these have from the user's file are priced afresh.
    pub prices: &'a Prices,
}

/// Which requests to read. `None` is any.
#[derive(Debug, Clone)]
pub struct Selection<'a> {
    pub principal: Option<&'a str>,
    pub conversation: Option<&'a ConversationId>,
    pub ids: Range<RequestId>,
}
