//! `wring serve`

use std::net::SocketAddr;
use std::sync::Arc;

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::Settings;
use crate::server::{self, Listeners};
use crate::telemetry;

#[derive(clap::Args)]
pub struct Serve {
    /// The socket's permissions, in octal
    #[arg(long, env = "WRING_SOCKET_MODE", value_name = "MODE", default_value = "600", value_parser = octal)]
    socket_mode: u32,
    /// Also serve /metrics and health on this TCP address, such as 127.0.0.1:9464 [default: none]
    #[arg(long, env = "WRING_METRICS_LISTEN", value_name = "ADDR", value_parser = address)]
    metrics_listen: Option<SocketAddr>,
}

impl Serve {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        telemetry::install();
        let compressor = Arc::new(settings.compressor()?);
        let listeners =
            Listeners { socket: settings.socket()?, socket_mode: self.socket_mode, metrics: self.metrics_listen };
        tokio::runtime::Runtime::new()?.block_on(async {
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
