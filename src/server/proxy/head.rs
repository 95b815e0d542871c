//! What is known of a request before its body has been read.

use axum::http::HeaderMap;
use reqwest::Url;

use super::route::Route;
use crate::ccr::Principal;
use crate::ledger::{Assignment, ConversationId};
use crate::server::policy::Policy;

/// A request without its body, as it goes upstream.
#[derive(Clone)]
pub(super) struct Head {
    pub principal: Principal,
    pub policy: Policy,
    pub route: Route,
    /// The provider's label in the metrics.
    pub provider: &'static str,
    pub url: Url,
    pub headers: HeaderMap,
    /// As the headers name it, and otherwise once the body has been read.
    pub conversation: Option<ConversationId>,
    pub trial: Option<Assignment>,
}
