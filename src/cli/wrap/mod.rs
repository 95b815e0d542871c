//! `wring wrap`: one program, behind a proxy of its own.
//!
//! Each client has a file that says how it is pointed at the proxy and given `ccrRetrieve`, by filling in a [`Launch`].

mod claude;
mod codex;
mod dotenv;
mod gemini;
mod launch;
mod litellm;
mod opencode;
mod process;
mod program;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::runtime::Runtime;
use tracing_subscriber::fmt::writer::BoxMakeWriter;

use self::launch::Launch;
use super::caching::CacheFlags;
use super::clients::Client;
use super::upstreams::Upstreams;
use super::{Settings, keyed_url};
use crate::Compressor;
use crate::ccr::StoreError;
use crate::ledger::Bill;
use crate::server::proxy::Proxy;
use crate::server::{self, Keys, Tcp};

/// A longer log is started afresh.
const LONGEST_LOG: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Wrap {
    #[command(flatten)]
    upstreams: Upstreams,
    #[command(flatten)]
    caching: CacheFlags,
    /// Have the client compact its conversation at this size, such as 167k [default: the client's own]
    #[arg(long, value_name = "TOKENS", value_parser = token_count)]
    compact_at: Option<u64>,
    /// claude, codex, gemini, opencode, or any program that reads the base-URL variables, with its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

impl Wrap {
    /// The program starts even if the proxy cannot, unless that would send its requests past an upstream that the user
    /// named. A mistake in our own flags is an error.
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let (program, arguments) = self.command.split_first().context("name the program to run")?;
        ensure!(
            self.compact_at.is_none() || Client::of(program).is_some(),
            "--compact-at knows the settings of only claude, codex, gemini and opencode"
        );
        let has_upstream = self.upstreams.all()?.iter().any(|upstream| upstream.base.is_some());
        let compressor = match settings.compressor() {
            Err(error) if !error.is::<StoreError>() => return Err(error),
            opened => opened,
        };
        let status = match compressor.and_then(|it| self.start(settings, it, program, arguments)) {
            Ok(host) => host.run()?,
            Err(error) if has_upstream => return Err(error),
            Err(error) => {
                say(format_args!("{} runs untouched: {error:#}", program.display()));
                process::run(Command::new(program).args(arguments))?
            }
        };
        process::exit_as(status)
    }

    fn start<'a>(
        &'a self,
        settings: &'a Settings,
        compressor: Compressor,
        program: &'a OsStr,
        arguments: &[OsString],
    ) -> anyhow::Result<Host<'a>> {
        let compressor = Arc::new(compressor);
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let key = keyed_url::new_key()?;
        let keys = Keys::one(&key, settings.principal.clone());
        let tcp = runtime.block_on(Tcp::bind(SocketAddr::from(([127, 0, 0, 1], 0)), keys))?;

        let mut launch = Launch::new(settings, &self.upstreams, tcp.address, key, program, arguments)?;
        launch.compact_at = self.compact_at;
        match Client::of(program) {
            Some(Client::Claude) => claude::prepare(&mut launch)?,
            Some(Client::Codex) => codex::prepare(&mut launch)?,
            Some(Client::Gemini) => gemini::prepare(&mut launch)?,
            Some(Client::Opencode) => opencode::prepare(&mut launch)?,
            None => program::prepare(&mut launch)?,
        }
        let proxy = Arc::new(
            Proxy::new(compressor.clone(), launch.upstreams.clone())
                .with(launch.network.clone())
                .with_caching(self.caching.into()),
        );
        runtime.spawn(runtime.block_on(async { server::launch(&compressor, &proxy, tcp, &launch.socket()) })?);
        Ok(Host { launch, proxy, runtime })
    }
}

/// A launch whose proxy is listening.
struct Host<'a> {
    launch: Launch<'a>,
    proxy: Arc<Proxy>,
    runtime: Runtime,
}

impl Host<'_> {
    fn run(self) -> anyhow::Result<ExitStatus> {
        let Self { mut launch, proxy, runtime } = self;
        let status = process::run(&mut launch.command())?;
        if let Some(Err(error)) = launch.afterwards.take().map(|tidy| tidy()) {
            say(format_args!("{error:#}"));
        }
        // This drops the requests that the program left open, which enters them in the ledger.
        runtime.shutdown_timeout(Duration::from_secs(1));
        if !launch.upstreams.is_empty() {
            say_saving(&proxy.bill());
        }
        Ok(status)
    }
}

/// `167000`, `167,000` or `167k`. A count under 1,000 was surely meant in thousands.
fn token_count(text: &str) -> Result<u64, &'static str> {
    let digits = text.replace([',', '_'], "");
    let (digits, unit) = digits.strip_suffix(['k', 'K']).map_or((&*digits, 1), |digits| (digits, 1000));
    let count = digits.parse::<u32>().ok().map(|count| u64::from(count) * unit);
    count
        .filter(|count| (1000..=1_000_000).contains(count))
        .ok_or("expected 1,000 to 1,000,000 tokens, such as 167000 or 167k")
}

/// The terminal is the program's, so the log goes to a file, which is made only if there is something to say.
pub fn log(settings: &Settings) -> BoxMakeWriter {
    let path = settings.state_dir().map(|folder| folder.join("wrap.log")).ok();
    BoxMakeWriter::new(move || -> Box<dyn Write> {
        let open = |path: &PathBuf| {
            if fs::metadata(path).is_ok_and(|log| log.len() > LONGEST_LOG) {
                fs::remove_file(path)?;
            }
            File::options().create(true).append(true).open(path)
        };
        match path.as_ref().map(open) {
            Some(Ok(file)) => Box::new(file),
            _ => Box::new(std::io::sink()),
        }
    })
}

fn say_saving(bill: &Bill) {
    say(if bill.original_tokens == 0 {
        "no request was compressed".into()
    } else {
        format!("saved {}", bill.headline())
    });
    bill.remarks().into_iter().for_each(say);
}

/// The terminal may have gone, and `eprintln!` would panic.
fn say(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "wring: {message}");
}
