//! `wring serve`

use std::sync::Arc;

use anyhow::{Context, ensure};
use tokio::runtime::Builder;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::agents::{shared_by_both_arms, stamp};
use crate::engines::Registry;
use crate::server::{self, Keys, Listeners, Tcp};
use crate::settings::{Origin, Settings};
use crate::telemetry;

pub fn run(settings: &Settings) -> anyhow::Result<()> {
    ensure!(
        settings.origin("compact-at") != Some(Origin::Flag),
        "--compact-at is a setting of the client's, which a sidecar cannot change: give it to `wring wrap` or `wring install`"
    );
    telemetry::install();
    let compressor = Arc::new(settings.compressor()?);
    let _stamp = stamp::write(settings);
    let runtime = Builder::new_multi_thread().enable_all().build()?;
    runtime.block_on(async {
        let listeners = Listeners {
            socket: settings.socket()?,
            socket_mode: settings.socket_mode,
            metrics: settings.metrics_listen,
            tcp: tcp(settings, &compressor.pipelines().registry).await?,
            upstreams: settings.upstreams(),
            caching: settings.caching(),
            holdout: settings.holdout,
            shared: settings.client().map(|_| shared_by_both_arms(settings.compact_at.is_some())).unwrap_or_default(),
        };
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let stop = CancellationToken::new();
        let on_signal = stop.clone().drop_guard();
        tokio::spawn(async move {
            tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
            drop(on_signal);
        });
        server::serve(compressor, listeners, stop).await
    })
}

async fn tcp(settings: &Settings, registry: &Registry) -> anyhow::Result<Option<Tcp>> {
    let Some(address) = settings.listen else { return Ok(None) };
    let file = settings.keys_file.as_ref().context(
        "--listen needs --keys-file, since anyone may reach a port: \
         make one with `echo \"local $(openssl rand -hex 24)\" > keys`",
    )?;
    Tcp::bind(address, Keys::read(file, registry)?).await.map(Some)
}
