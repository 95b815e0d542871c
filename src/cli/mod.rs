//! The `wring` command. Each subcommand has a file; this one parses and dispatches.

mod ccr;
mod completions;
mod compress;
mod config;
mod doctor;
mod explain;
mod filters;
mod flags;
mod graph;
mod hook;
mod input;
mod install;
mod log;
mod man;
mod mcp;
mod output;
mod period;
mod replay;
mod retrieve;
mod runtime;
mod schema;
mod serve;
mod stats;
mod status;
mod trial;
mod validate;
mod wrap;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::prelude::*;

use self::flags::Flags;
use crate::settings::Settings;

/// Shrinks what an LLM agent sends to the model, and keeps what it cuts
#[derive(Parser)]
#[command(name = "wring", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run an agent with its requests compressed, as in `wring wrap claude`
    Wrap(wrap::Wrap),
    /// Set a client up for good, with a sidecar that runs as a user service
    Install(install::Install),
    /// Undo `wring install`
    Uninstall(install::Target),
    /// Show the settings and where each came from, or change one
    Config(config::Config),
    /// Run the sidecar
    Serve,
    /// Compress a provider's request, or a tool's output as in `pytest | wring compress`
    Compress(compress::Compress),
    /// Print an original, or part of it
    Retrieve(retrieve::Retrieve),
    /// See and remove what the store keeps
    Ccr(ccr::Ccr),
    /// Work out what you would have saved, from your agent's logs
    Replay(replay::Replay),
    /// List past requests, with their usage and saving
    Log(log::Log),
    /// Show what each stage did to a past request, or does to one tool result
    Explain(explain::Explain),
    /// Show the share of the bill that was saved, by principal, model, day or conversation
    Stats(stats::Stats),
    /// Print one session's saving in a line, as for Claude Code's status line
    Status(status::Status),
    /// Compare what treated conversations were billed with those that --holdout left alone
    Trial(trial::Trial),
    /// Check the socket, the store, the pipeline and the clients
    Doctor,
    /// Serve the ccrRetrieve tool to an MCP client on standard input and output
    Mcp,
    /// Shorten a tool's result for an agent that runs hooks, with no proxy
    #[command(subcommand)]
    Hook(hook::Hook),
    /// Check pipeline files
    Validate(validate::Validate),
    /// Draw a pipeline as a Mermaid flowchart
    Graph(graph::Graph),
    /// List and test RTK's filters
    #[command(subcommand)]
    Filters(filters::Filters),
    /// Print the JSON Schema of pipeline files
    Schema,
    /// Print the script that completes wring's commands in a shell
    Completions(completions::Completions),
    /// Write a man page for each command
    Man(man::Man),
}

fn command_line() -> clap::Command {
    flags::add_to(Cli::command())
}

fn parse() -> Result<(Command, Flags), clap::Error> {
    let matches = command_line().try_get_matches()?;
    Ok((Cli::from_arg_matches(&matches)?.command, Flags(matches)))
}

pub fn main() -> ExitCode {
    let (command, flags) = parse().unwrap_or_else(|error| hook::exit_on_usage(&error));
    match run(command, &flags) {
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

/// A fault in the settings stops only the commands that read them.
fn run(command: Command, flags: &Flags) -> anyhow::Result<()> {
    let settings = flags.settings();
    start_log(&command, settings.as_ref().ok());
    match command {
        Command::Wrap(command) => command.run(&settings?),
        Command::Install(command) => command.run(&settings?),
        Command::Uninstall(command) => command.uninstall(),
        Command::Config(command) => command.run(flags),
        Command::Serve => serve::run(&settings?),
        Command::Compress(command) => command.run(settings),
        Command::Retrieve(command) => command.run(&settings?),
        Command::Ccr(command) => command.run(&settings?),
        Command::Replay(command) => command.run(&settings?),
        Command::Log(command) => command.run(&settings?),
        Command::Explain(command) => command.run(&settings?),
        Command::Stats(command) => command.run(&settings?),
        Command::Status(command) => command.run(&settings?),
        Command::Trial(command) => command.run(&settings?),
        Command::Doctor => doctor::run(&settings?),
        Command::Schema => schema::run(),
        Command::Completions(command) => command.run(command_line()),
        Command::Man(command) => command.run(command_line()),
        Command::Mcp => mcp::run(&settings?),
        Command::Hook(command) => command.run(&settings?.for_hook("claude")?),
        Command::Validate(command) => command.run(&settings?),
        Command::Graph(command) => command.run(&settings?),
        Command::Filters(command) => command.run(&settings?),
    }
}

fn start_log(command: &Command, settings: Option<&Settings>) {
    let level = settings.map_or(LevelFilter::INFO, |settings| settings.log);
    let coloured = anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
    let (log, coloured) = match (command, settings) {
        (Command::Wrap(_), Some(settings)) => (wrap::log(settings), false),
        _ => (BoxMakeWriter::new(std::io::stderr), coloured),
    };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(log)
        .with_ansi(coloured)
        .with_target(false)
        .finish()
        // Libraries log what they handle, and a request holds credentials.
        .with(Targets::new().with_target(env!("CARGO_CRATE_NAME"), level))
        .init();
}
