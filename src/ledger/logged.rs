//! A request as the trail keeps it.

use serde::{Deserialize, Serialize};

use super::{Assignment, Calls, ConversationId, RequestId, ToolResult};
use crate::bill::Usage;

/// A past request. Its JSON is that of `wring log --json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Logged {
    pub id: RequestId,
    pub principal: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<ConversationId>,
    /// Its `arm`, `holdout` and `shared` stand beside the other keys.
    #[serde(flatten)]
    pub trial: Option<Assignment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider_request_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub traceparent: Option<String>,
    #[serde(default)]
    pub calls: Calls,
    pub purpose: Purpose,
    pub provider: Option<String>,
    pub model: Option<String>,
    pub pipeline: String,
    pub status: Option<u16>,
    pub usage: Option<Usage>,
    /// Over its whole history, in o200k_base.
    pub original_tokens: usize,
    pub saved_tokens: usize,
    /// The dollars are worked out without the provider's usage.
    pub is_estimate: bool,
    /// Dollars, where the model has a price.
    pub paid: Option<f64>,
    pub saved: Option<f64>,
    /// The markers in the results that it added.
    pub cuts: usize,
    pub results: Vec<ToolResult>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    /// A model is to answer it.
    #[default]
    Generate,
    /// One tool's output, with no conversation and so no bill.
    Text,
    /// The provider only counts its tokens, which is free. Its new results are counted, and it is no request.
    Count,
    /// We sent it ourselves to keep a cache alive, so all its cost is taken off the saving.
    KeepWarm,
}
