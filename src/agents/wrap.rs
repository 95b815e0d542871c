//! `wring wrap`: one program, behind a proxy of its own.

use std::ffi::{OsStr, OsString};
use std::net::SocketAddr;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use tokio::runtime::Runtime;

use super::arm::Enrolment;
use super::client::Client;
use super::launch::Launch;
use super::{keyed_url, process, program, unused};
use crate::Compressor;
use crate::ccr::StoreError;
use crate::ledger::Bill;
use crate::server::proxy::{Provider, Proxy};
use crate::server::{self, Keys, Tcp};
use crate::settings::{Origin, Settings};

/// Gives the program's exit status, and the bill if it had the proxy. `say` gets each note when it is due.
///
/// The program starts even if the proxy cannot, unless that would send its requests past an upstream that the user
/// named. A mistake in our own settings is an error.
pub fn run(
    settings: &Settings,
    program: &OsStr,
    arguments: &[OsString],
    say: fn(&str),
) -> anyhow::Result<(ExitStatus, Option<Bill>)> {
    let client = Client::of(program);
    let settings = &client.map_or_else(|| Ok(settings.clone()), |client| settings.for_client(client.name()))?;
    ensure!(
        client.is_some() || settings.compact_at.is_none() || settings.origin("compact-at") != Some(Origin::Flag),
        "--compact-at knows the settings of only claude, codex, gemini and opencode"
    );
    let compressor = match settings.compressor() {
        Err(error) if !error.is::<StoreError>() => return Err(error),
        opened => opened,
    };
    match compressor.and_then(|it| Host::start(settings, it, program, arguments)) {
        Ok(host) => host.run(say),
        Err(error) if Provider::ALL.into_iter().any(|it| settings.upstream(it).is_some()) => Err(error),
        Err(error) => {
            say(&format!("{} runs untouched: {error:#}", program.display()));
            Ok((process::run(Command::new(program).args(arguments), say)?, None))
        }
    }
}

/// A launch whose proxy is listening.
struct Host<'a> {
    launch: Launch<'a>,
    proxy: Arc<Proxy>,
    runtime: Runtime,
}

impl<'a> Host<'a> {
    fn start(
        settings: &'a Settings,
        compressor: Compressor,
        program: &'a OsStr,
        arguments: &[OsString],
    ) -> anyhow::Result<Self> {
        let compressor = Arc::new(compressor);
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let key = keyed_url::new_key()?;
        let keys = Keys::one(&key, settings.principal.clone());
        let tcp = runtime.block_on(Tcp::bind(SocketAddr::from(([127, 0, 0, 1], 0)), keys))?;

        let mut launch = Launch::new(settings, tcp.address, key, program, arguments)?;
        let client = Client::of(program);
        let receipt = client.and_then(|client| client.receipts().ok()?.read().ok()?);
        let has_installed_lever = receipt.is_some_and(|receipt| receipt.compact_at.is_some());
        let enrolment = match client.zip(settings.holdout) {
            Some((client, holdout)) if settings.compact_at.is_some() && !has_installed_lever => {
                runtime.block_on(Enrolment::by_launch(holdout, client.agent(), &mut launch, &compressor))
            }
            _ => Enrolment::by_conversation(settings.holdout, has_installed_lever),
        };
        match client {
            Some(client) => client.agent().wrap(&mut launch)?,
            None => program::prepare(&mut launch)?,
        }
        launch.notes.extend(unused::notes(client.map(Client::agent), settings, !launch.upstreams.is_empty()));
        let proxy = Proxy::new(compressor.clone(), launch.upstreams.clone()).with(launch.network.clone());
        let proxy = Arc::new(enrolment.apply_to(proxy.with_caching(settings.caching())));
        runtime.spawn(runtime.block_on(async { server::launch(&compressor, &proxy, tcp, &launch.socket()) })?);
        Ok(Self { launch, proxy, runtime })
    }

    fn run(self, say: fn(&str)) -> anyhow::Result<(ExitStatus, Option<Bill>)> {
        let Self { mut launch, proxy, runtime } = self;
        launch.notes.iter().for_each(|note| say(note));
        let status = process::run(&mut launch.command(), say)?;
        if let Some(tidy) = launch.afterwards.take() {
            tidy().unwrap_or_else(|error| vec![format!("{error:#}")]).iter().for_each(|note| say(note));
        }
        // This drops the requests that the program left open, which enters them in the ledger.
        runtime.shutdown_timeout(Duration::from_secs(1));
        Ok((status, (!launch.upstreams.is_empty()).then(|| proxy.bill())))
    }
}
