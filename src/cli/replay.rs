//! `wring replay`

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use clap::value_parser;

use super::output::{emit_json, show};
use crate::agents::Client;
use crate::graph::Source;
use crate::replay::{self, DEFAULT_COMPACT_AT, Pricing};
use crate::settings::Settings;
use crate::view::{counted, page, printable};

const EXPECTED: &str = "expected a log of Claude Code or Codex, or a provider's request";

#[derive(clap::Args)]
pub struct Replay {
    /// Logs of Claude Code or Codex, request bodies, or directories of them [default: both clients' own logs]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Another pipeline to set beside --pipeline; give the flag again for more
    #[arg(long, value_name = "NAME|FILE")]
    compare: Vec<String>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also write a page with charts, and results before and after. It quotes your tools' output
    #[arg(long, value_name = "FILE", value_parser = page::path)]
    html: Option<PathBuf>,
    #[command(flatten)]
    prices: PriceFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Prices")]
struct PriceFlags {
    /// Dollars for a million input tokens, for every model [default: each model's own, or else 3]
    #[arg(long, value_name = "USD", value_parser = price)]
    price: Option<f64>,
    /// What a token read from the cache costs, as a multiple of that [default: each model's own, or else 0.1]
    #[arg(long, value_name = "TIMES", value_parser = price)]
    cache_read: Option<f64>,
    /// What a token written to the cache costs, as a multiple of that [default: each model's own, or else 1.25]
    #[arg(long, value_name = "TIMES", value_parser = price)]
    cache_write: Option<f64>,
    /// For requests with no usage: the least that the system prompt and tool definitions take
    #[arg(long, value_name = "TOKENS", default_value_t = 10_000, value_parser = value_parser!(u32).range(..=10_000_000))]
    preamble: u32,
}

fn price(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|price| (0.0..=1e6).contains(price)).ok_or("expected a number from 0 to 1000000")
}

impl Replay {
    pub fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let others = self.compare.iter().map(|name| Source::parse(name));
        let pipelines: Vec<_> = [settings.source()].into_iter().chain(others).collect();
        let PriceFlags { price: per_million_tokens, cache_read, cache_write, preamble } = self.prices;
        let (prices, preamble_tokens) = (settings.prices()?, preamble as usize);
        let pricing = Pricing { prices, per_million_tokens, cache_read, cache_write, preamble_tokens };
        let compact_at = settings.compact_at.unwrap_or(DEFAULT_COMPACT_AT);
        let replay = replay::Replay::new(&pipelines, &settings.registry()?, pricing, compact_at)?;
        let mut replay = replay.with_user_results(settings.user_results);
        let named =
            self.paths.iter().map(|path| if path.as_os_str() == "-" { "/dev/stdin".into() } else { path.clone() });
        let paths = if self.paths.is_empty() { own_logs()? } else { named.collect() };
        let files = files(&paths)?;

        let mut progress = Progress::new(settings, files.len());
        for (done, file) in files.iter().enumerate() {
            let outcome = replay.file(file, &mut |requests| progress.show(done, requests));
            // A directory holds other files too, but one that the user named must be right.
            match (outcome, paths.contains(file)) {
                (Ok(false), true) => bail!("{} holds no conversation: {EXPECTED}", file.display()),
                (Err(error), true) => return Err(error.context(format!("cannot replay {}", file.display()))),
                (Err(error), false) => tracing::warn!("skipped {}: {error:#}", printable(&file.to_string_lossy())),
                (Ok(_), _) => {}
            }
        }
        drop(progress);

        let report = replay.finish(|client| client.route(settings), chosen_pipeline(settings)?.as_deref());
        let is_empty = report.requests + report.files_already_shortened == 0;
        ensure!(!is_empty, "found no request in {}: {EXPECTED}", counted(files.len(), "JSON file"));
        let printed = if self.json { emit_json(&report) } else { show(&report) };
        if let Some(path) = &self.html {
            page::save(path, &report.page())?;
        }
        printed
    }
}

/// The pipeline as a word of `wring config set`, unless it is the default.
fn chosen_pipeline(settings: &Settings) -> anyhow::Result<Option<String>> {
    let name = match settings.source() {
        Source::File(path) => Some(std::path::absolute(path)?.display().to_string()),
        Source::Chosen(_) => settings.pipeline.clone().filter(|name| name != "default"),
    };
    Ok(name.as_deref().map(shlex::try_quote).transpose()?.map(String::from))
}

fn own_logs() -> anyhow::Result<Vec<PathBuf>> {
    let paths = Client::ALL.map(Client::logs).concat();
    ensure!(!paths.is_empty(), "there are no logs in ~/.claude or ~/.codex: name a file or a directory");
    Ok(paths)
}

/// The files that are named, and those under the directories, in the order of their names.
fn files(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.metadata().with_context(|| format!("cannot read {}", path.display()))?.is_dir() {
            files.push(path.clone());
            continue;
        }
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            match entry {
                Ok(entry) if is_log(entry.path()) && entry.path().is_file() => files.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => tracing::warn!("skipped: {}", printable(&error.to_string())),
            }
        }
    }
    Ok(files)
}

fn is_log(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    [".json", ".jsonl", ".ndjson"].iter().any(|ending| name.trim_end_matches(".zst").ends_with(ending))
}

/// On standard error, once the work is long enough to wait for: redrawn on a terminal, and a rare line elsewhere.
struct Progress {
    files: usize,
    is_terminal: bool,
    /// When to show it next. Never, if the user asked for quiet.
    due: Option<Instant>,
    is_drawn: bool,
}

impl Progress {
    fn new(settings: &Settings, files: usize) -> Self {
        let due = (settings.log >= tracing::Level::INFO).then(|| Instant::now() + Duration::from_secs(1));
        Self { files, is_terminal: std::io::stderr().is_terminal(), due, is_drawn: false }
    }

    fn show(&mut self, files_done: usize, requests: usize) {
        let Some(due) = self.due.as_mut().filter(|due| **due <= Instant::now()) else { return };
        *due = Instant::now() + Duration::from_millis(if self.is_terminal { 100 } else { 5_000 });
        let line = format!("replaying file {} of {}: {}", files_done + 1, self.files, counted(requests, "request"));
        // The cursor goes back, so that a warning overwrites the line.
        let _ = write!(std::io::stderr(), "{line}{}", if self.is_terminal { "\x1b[K\r" } else { "\n" });
        self.is_drawn = self.is_terminal;
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_drawn {
            let _ = write!(std::io::stderr(), "\x1b[K");
        }
    }
}
