//! `wring mcp`

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use super::Settings;
use super::sidecar::Sidecar;
use crate::ccr::{Hash, Query};
use crate::server::mcp::{Mcp, Originals};

/// An agent outlives sidecars, so each call finds out afresh whether one is running.
impl Originals for Settings {
    async fn retrieve(&self, hash: Hash, query: &Query) -> anyhow::Result<String> {
        Sidecar::open(self).await?.retrieve(hash, query).await
    }
}

pub fn run(settings: &Settings) -> anyhow::Result<()> {
    let server = Mcp(Settings { pipeline: None, filters: Vec::new(), ..settings.clone() });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    // A read of standard input cannot be cancelled, and the runtime would wait for it.
    runtime.shutdown_background();
    served
}
