//! The `wring` command. Each subcommand has a file; this one parses and dispatches.

mod ccr;
mod compress;
mod filters;
mod graph;
mod input;
mod retrieve;
mod serve;
mod settings;
mod sidecar;
mod validate;

use std::io::{ErrorKind, IsTerminal};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use settings::Settings;

/// Shrinks what an LLM agent sends to the model, and keeps what it cuts
#[derive(Parser)]
#[command(name = "wring", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Run the sidecar
    Serve(serve::Serve),
    /// Compress a provider's request, or a tool's output as in `pytest | wring compress`
    Compress(compress::Compress),
    /// Print an original, or part of it
    Retrieve(retrieve::Retrieve),
    /// See and remove what the store keeps
    Ccr(ccr::Ccr),
    /// Check pipeline files
    Validate(validate::Validate),
    /// Draw a pipeline as a Mermaid flowchart
    Graph(graph::Graph),
    /// List and test RTK's filters
    #[command(subcommand)]
    Filters(filters::Filters),
}

pub fn main() -> ExitCode {
    let Cli { command, settings } = Cli::parse();
    let coloured = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    tracing_subscriber::fmt()
        .with_max_level(settings.log)
        .with_writer(std::io::stderr)
        .with_ansi(coloured)
        .with_target(false)
        .init();
    let outcome = match command {
        Command::Serve(command) => command.run(&settings),
        Command::Compress(command) => command.run(&settings),
        Command::Retrieve(command) => command.run(&settings),
        Command::Ccr(command) => command.run(&settings),
        Command::Validate(command) => command.run(&settings),
        Command::Graph(command) => command.run(&settings),
        Command::Filters(command) => command.run(&settings),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has what it wanted, as `head` does.
        Err(error) if error.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("wring: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Runs a short command's work on this thread.
fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

/// Writes to standard output, where `print!` would panic on a closed pipe.
fn emit(bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    use std::io::Write;
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(bytes.as_ref())?;
    Ok(stdout.flush()?)
}
