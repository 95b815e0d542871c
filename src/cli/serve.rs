//! `wring serve`

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use tokio::runtime::Builder;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::Settings;
use super::caching::CacheFlags;
use super::upstreams::Upstreams;
use crate::engines::Registry;
use crate::server::{self, Keys, Listeners, Tcp};
use crate::{heap, telemetry};

#[derive(clap::Args)]
pub struct Serve {
    /// The socket's permissions, in octal
    #[arg(long, env = "WRING_SOCKET_MODE", value_name = "MODE", default_value = "600", value_parser = octal)]
    socket_mode: u32,
    /// Also serve /metrics and health on this TCP address, such as 127.0.0.1:9464 [default: none]
    #[arg(long, env = "WRING_METRICS_LISTEN", value_name = "ADDR", value_parser = address)]
    metrics_listen: Option<SocketAddr>,
    /// Also serve everything on this TCP address; a port by itself is on loopback [default: none]
    #[arg(long, env = "WRING_LISTEN", value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    /// The keys that --listen needs: on each line an id, a key, and any pipeline=NAME or upstream=URL of its own [default: none]
    #[arg(long, env = "WRING_KEYS_FILE", value_name = "FILE")]
    keys_file: Option<PathBuf>,
    #[command(flatten)]
    upstreams: Upstreams,
    #[command(flatten)]
    caching: CacheFlags,
}

impl Serve {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        telemetry::install();
        let upstreams = self.upstreams.all()?;
        let compressor = Arc::new(settings.compressor()?);
        let runtime = Builder::new_multi_thread().on_thread_start(heap::reserve).enable_all().build()?;
        runtime.block_on(async {
            let (socket, tcp) = (settings.socket()?, self.tcp(&compressor.pipelines.registry).await?);
            let listeners = Listeners {
                socket,
                socket_mode: self.socket_mode,
                metrics: self.metrics_listen,
                tcp,
                upstreams,
                caching: self.caching.into(),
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

    async fn tcp(&self, registry: &Registry) -> anyhow::Result<Option<Tcp>> {
        let Some(address) = self.listen else { return Ok(None) };
        let file = self.keys_file.as_ref().context(
            "--listen needs --keys-file, since anyone may reach a port: \
             make one with `echo \"local $(openssl rand -hex 24)\" > keys`",
        )?;
        Tcp::bind(address, Keys::read(file, registry)?).await.map(Some)
    }
}

fn octal(text: &str) -> Result<u32, &'static str> {
    u32::from_str_radix(text, 8).ok().filter(|mode| *mode <= 0o777).ok_or("expected an octal mode such as 600 or 660")
}

/// A port by itself is on loopback.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    let on_loopback = port.parse().map(|port: u16| SocketAddr::from(([127, 0, 0, 1], port)));
    on_loopback.or_else(|_| text.parse()).map_err(|_| "expected a port, or an address such as 127.0.0.1:8787")
}
