//! `wring wrap`: one program, behind a proxy of its own.
//!
//! Each client has a file that says how it is pointed at the proxy and given `ccrRetrieve`, by filling in a [`Launch`].

mod claude;
mod codex;
pub(super) mod config;
mod gemini;
mod launch;
mod opencode;
mod process;
mod program;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tracing_subscriber::fmt::writer::BoxMakeWriter;

use self::launch::Launch;
use super::Settings;
use super::upstreams::Upstreams;
use crate::server::proxy::Proxy;
use crate::server::{self, Keys, Tcp};
use crate::turn::Sum;
use crate::view::{counted, number};

/// A longer log is started afresh.
const LONGEST_LOG: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Wrap {
    #[command(flatten)]
    upstreams: Upstreams,
    /// claude, codex, gemini, opencode, or any program that reads the base-URL variables, with its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

impl Wrap {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        process::exit_as(self.host(settings)?)
    }

    fn host(self, settings: &Settings) -> anyhow::Result<ExitStatus> {
        let (program, arguments) = self.command.split_first().context("name the program to run")?;
        let compressor = Arc::new(settings.compressor()?);
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let key = secret()?;
        let keys = Keys::one(&key, settings.principal.clone());
        let tcp = runtime.block_on(Tcp::bind(SocketAddr::from(([127, 0, 0, 1], 0)), keys))?;

        let mut launch = Launch::new(settings, &self.upstreams, tcp.address, key, arguments.to_vec())?;
        match Path::new(program).file_stem().and_then(|name| name.to_str()) {
            Some("claude") => claude::prepare(&mut launch)?,
            Some("codex") => codex::prepare(&mut launch)?,
            Some("gemini") => gemini::prepare(&mut launch)?,
            Some("opencode") => opencode::prepare(&mut launch)?,
            _ => program::prepare(&mut launch)?,
        }
        let proxy = Arc::new(Proxy::new(compressor.clone(), launch.upstreams.clone()).with(launch.network.clone()));
        runtime.spawn(runtime.block_on(async { server::launch(&compressor, &proxy, tcp, &launch.socket()) })?);

        let status = process::run(launch.command(program))?;
        if let Some(Err(error)) = launch.afterwards.take().map(|tidy| tidy()) {
            say(format_args!("{error:#}"));
        }
        say(saving(proxy.totals.sum()));
        // This drops the requests that the program left open, and with them the last hold on the ledger.
        runtime.shutdown_timeout(Duration::from_secs(1));
        Ok(status)
    }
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

fn secret() -> anyhow::Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot make a key: {error}"))?;
    Ok(hex::encode(bytes))
}

fn saving(sum: Sum) -> String {
    let Sum { requests, original_tokens, compressed_tokens, savings_percent } = sum;
    if requests == 0 {
        return "no request was compressed".into();
    }
    let (saved, all) = (number(original_tokens - compressed_tokens), number(original_tokens));
    format!("saved {saved} of {all} tokens ({savings_percent:.1}%) in {}", counted(requests, "request"))
}

/// The terminal may have gone, and `eprintln!` would panic.
fn say(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "wring: {message}");
}
