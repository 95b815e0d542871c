//! The proxy's settings, and what its requests share.

use std::sync::Arc;
use std::time::Duration;

use super::client::{Clients, Environment};
use super::trial::Trial;
use super::warm::Warmer;
use crate::Compressor;
use crate::ledger::{Assignment, Bill};
use crate::server::holdout::Holdout;
use crate::server::upstream::Upstream;

/// The opt-in ways to pay less for a provider's prompt cache.
#[derive(Debug, Clone, Copy, Default)]
pub struct Caching {
    /// Gives breakpoints to Anthropic requests that have none.
    pub add_cache_control: bool,
    /// Keeps an idle conversation's cache entry alive for up to this long.
    pub keep_warm: Option<Duration>,
    /// Lengthens Codex's repeated polls of a running command.
    pub long_waits: bool,
}

/// What the proxy's requests share.
pub struct Proxy {
    pub(super) compressor: Arc<Compressor>,
    pub(super) upstreams: Vec<Upstream>,
    pub(super) clients: Clients,
    pub(super) trial: Trial,
    pub(super) caching: Caching,
    pub(super) warmer: Option<Warmer>,
}

impl Proxy {
    pub fn new(compressor: Arc<Compressor>, upstreams: Vec<Upstream>) -> Self {
        Self {
            compressor,
            upstreams,
            clients: Clients::default(),
            trial: Trial::default(),
            caching: Caching::default(),
            warmer: None,
        }
    }

    /// Follows a client's own proxy and certificate settings.
    pub fn with(self, environment: Environment) -> Self {
        Self { clients: Clients::new(environment), ..self }
    }

    pub fn with_caching(self, caching: Caching) -> Self {
        Self { caching, warmer: caching.keep_warm.map(Warmer::new), ..self }
    }

    /// Leaves this share of new conversations alone, as the control arm of a trial.
    pub fn with_holdout(self, holdout: Option<Holdout>) -> Self {
        Self { trial: Trial { holdout, ..self.trial }, ..self }
    }

    /// Puts every new conversation in this arm, which a launch has [drawn](Holdout::draw) before starting its client.
    pub fn with_launch_arm(self, assignment: Assignment) -> Self {
        Self { trial: Trial { launch_arm: Some(assignment), ..self.trial }, ..self }
    }

    /// Names what the control arm gets too besides the base URL, such as an installed lever, for the trial's report.
    pub fn with_shared(self, shared: Vec<String>) -> Self {
        Self { trial: Trial { shared, ..self.trial }, ..self }
    }

    /// For the requests that have gone upstream since this process started.
    pub fn bill(&self) -> Bill {
        let totals = self.compressor.ledger().totals(None);
        let failed_retrievals = totals.iter().map(|(.., spend)| spend.failed_retrievals).sum();
        Bill {
            failed_retrievals,
            ..Bill::of("total", totals.iter().filter(|(_, account, _)| account.provider.is_some()))
        }
    }
}
