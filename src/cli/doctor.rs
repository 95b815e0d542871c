//! `wring doctor`

use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use bytesize::ByteSize;
use hyper::Method;
use rustix::fs::{Access, access};
use tokio::net::UnixStream;

use super::output::show;
use super::runtime::block_on;
use crate::agents::doctor::{self, Report};
use crate::agents::sidecar::{exchange, speak_http};
use crate::agents::{Client, on_path, stamp};
use crate::engines::Registry;
use crate::ledger;
use crate::settings::{Settings, load_filters, read_filter_file};
use crate::view::{BOLD, DIM, GREEN, RED, YELLOW, counted, printable};

const CLIENTS: [&str; 5] = ["claude", "codex", "gemini", "opencode", "aider"];
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// What a check found, short of a fault. A fault is its error.
enum Finding {
    Fine(String),
    /// Nothing is wrong, and nothing is there.
    Absent(String),
    Warning(String),
}

impl From<Report> for Finding {
    fn from(Report { summary, warnings }: Report) -> Self {
        if warnings.is_empty() {
            Self::Fine(summary)
        } else {
            Self::Warning(format!("{summary}\n{}", warnings.join("\n")))
        }
    }
}

pub fn run(settings: &Settings) -> anyhow::Result<()> {
    let set_up = |client: Client| Some((client.name(), doctor::check(client, settings)?.map(Finding::from)));
    let setups: Vec<_> = Client::ALL.into_iter().filter_map(set_up).collect();
    let installed: Vec<_> = setups.iter().map(|(name, _)| *name).collect();
    let (socket, pipeline) = (socket(settings), pipeline(settings));
    // An installed client has a socket and a pipeline of its own, and these two would be taken for them.
    let is_unused = !installed.is_empty() && matches!(socket, Ok(Finding::Absent(_)));
    let checks = [
        ("socket", Some(socket).filter(|_| !is_unused)),
        ("store", Some(store(settings))),
        ("ledger", Some(ledger(settings))),
        ("pipeline", Some(pipeline).filter(|finding| !is_unused || finding.is_err())),
        ("filters", Some(filters(settings))),
        ("clients", clients(&installed).map(Ok)),
    ];
    let (mut report, mut faults) = (String::new(), 0);
    for (name, finding) in checks.into_iter().filter_map(|(name, finding)| Some((name, finding?))).chain(setups) {
        let (style, word, text) = match finding {
            Ok(Finding::Fine(text)) => (GREEN, "ok", text),
            Ok(Finding::Absent(text)) => (DIM, "none", text),
            Ok(Finding::Warning(text)) => (YELLOW, "warn", text),
            Err(error) => {
                faults += 1;
                (RED, "FAULT", format!("{error:#}"))
            }
        };
        let text = text.lines().map(printable).collect::<Vec<_>>().join(&format!("\n{:17}", ""));
        report += &format!("{style}{word:<5}{style:#}  {BOLD}{name:<8}{BOLD:#}  {text}\n");
    }
    // The exit code must tell of a fault even if no one reads on.
    let shown = show(report);
    ensure!(faults == 0, "found {}", counted(faults, "fault"));
    shown
}

fn socket(settings: &Settings) -> anyhow::Result<Finding> {
    let path = settings.socket()?;
    let place = path.display();
    ensure!(
        std::os::unix::net::SocketAddr::from_pathname(&path).is_ok(),
        "{place} is too long for a socket: choose a shorter --socket"
    );
    let metadata = match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Ok(Finding::Absent(format!("no sidecar at {place}: commands work without, or run `wring serve`")));
        }
        other => other.with_context(|| format!("cannot reach {place} (choose another --socket)"))?,
    };
    ensure!(metadata.file_type().is_socket(), "{place} is not a socket: remove it, or choose another --socket");
    let finding = block_on(async {
        let stream = match UnixStream::connect(&path).await {
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => {
                return Ok(Finding::Warning(format!("{place} is stale, as its sidecar was killed: run `wring serve`")));
            }
            other => other.with_context(|| format!("cannot connect to {place} (see its owner and --socket-mode)"))?,
        };
        let answer = tokio::time::timeout(TIME_LIMIT, sidecar(stream, settings)).await;
        let answer = answer.with_context(|| format!("the sidecar at {place} does not answer (restart it)"))?;
        answer.with_context(|| format!("the sidecar at {place}"))
    })?;
    Ok(match finding {
        Finding::Fine(_) if metadata.mode() & 0o002 != 0 => {
            Finding::Warning(format!("every user can read originals through {place}: serve with --socket-mode 600"))
        }
        Finding::Fine(text) => match stamp::change_since_start(&path, settings) {
            Some(change) => Finding::Warning(format!("restart the sidecar at {place}, as {change}")),
            None => Finding::Fine(format!("{text}, at {place}")),
        },
        other => other,
    })
}

/// What a running sidecar says of itself.
async fn sidecar(stream: UnixStream, settings: &Settings) -> anyhow::Result<Finding> {
    let mut sender = speak_http(stream).await?;
    let headers = [(crate::server::PRINCIPAL_HEADER, &*settings.principal)];
    let mut get = async |route| -> anyhow::Result<serde_json::Value> {
        Ok(serde_json::from_str(&exchange(&mut sender, &headers, Method::GET, route, String::new()).await?)?)
    };
    let health = get("/healthz").await.unwrap_or_default();
    let version = health["version"].as_str().context("it does not answer as wring does: choose another --socket")?;
    let pipelines = get("/v1/pipelines").await?;
    if let Some(trouble) = get("/readyz").await.context("it is not ready (see its log)")?["message"].as_str() {
        bail!("it compresses nothing new: {trouble}");
    }
    Ok(match env!("CARGO_PKG_VERSION") {
        ours if ours != version => {
            Finding::Warning(format!("the sidecar is {version}, and this is {ours}: restart it"))
        }
        _ => Finding::Fine(format!("wring {version} is serving the pipeline {}", pipelines["default"])),
    })
}

fn store(settings: &Settings) -> anyhow::Result<Finding> {
    let directory = settings.state_dir()?;
    if settings.store.is_none() && !directory.exists() {
        check_writable(&directory)?;
        return Ok(Finding::Absent(format!("it will be made in {} on first use", directory.display())));
    }
    let mut store = settings.store()?;
    let usage = store.probe().and_then(|()| store.usage()).with_context(|| store.name())?;
    let holds = format!("{} holds {}", store.name(), ByteSize(usage.bytes));
    Ok(match settings.store_cap {
        _ if settings.store.is_some() => Finding::Fine(holds),
        cap if usage.bytes > cap.0 / 10 * 9 => {
            Finding::Warning(format!("{holds} of {cap}: raise --store-cap, or run `wring ccr purge`"))
        }
        cap => Finding::Fine(format!("{holds} of {cap}")),
    })
}

fn ledger(settings: &Settings) -> anyhow::Result<Finding> {
    let directory = ledger::directory(&settings.state_dir()?);
    Ok(match check_writable(&directory).and_then(|()| settings.ledger().map(drop)) {
        Err(error) => Finding::Warning(format!("`wring stats` gets no counts: {error:#}")),
        Ok(()) if directory.exists() => Finding::Fine(format!("counts for `wring stats` in {}", directory.display())),
        Ok(()) => Finding::Absent("nothing has been counted yet".into()),
    })
}

/// Whether a directory can be written to, or made.
fn check_writable(directory: &Path) -> anyhow::Result<()> {
    let nearest = directory.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
    ensure!(nearest.is_dir(), "{} is not a directory: choose another --state-dir", nearest.display());
    let is_writable = access(nearest, Access::WRITE_OK).is_ok();
    ensure!(is_writable, "{} cannot be written: let this user write, or choose another --state-dir", nearest.display());
    Ok(())
}

fn pipeline(settings: &Settings) -> anyhow::Result<Finding> {
    let plan = settings.source().plan(&Registry::default())?;
    let stages: Vec<_> = plan.stages.iter().map(|stage| stage.name.as_str()).collect();
    Ok(match stages.is_empty() {
        true => Finding::Warning(format!("{} has no stages, and saves nothing: choose another --pipeline", plan.name)),
        false => Finding::Fine(format!("{}: {}", plan.name, stages.join(", "))),
    })
}

fn filters(settings: &Settings) -> anyhow::Result<Finding> {
    let catalogue = load_filters(&settings.filters)?;
    for file in &settings.filters {
        let (name, yaml) = read_filter_file(file)?;
        if let Some(trial) = catalogue.test(&name, &yaml)?.iter().find(|trial| !trial.faults.is_empty()) {
            bail!("{name}: filter `{}` fails its example {}: see `wring filters test`", trial.filter, trial.number);
        }
    }
    let (own, built_in): (Vec<_>, Vec<_>) = catalogue.list().into_iter().partition(|filter| filter.file.is_some());
    Ok(Finding::Fine(format!("{} built in, and {} of your own", built_in.len(), own.len())))
}

/// The clients that have no permanent set-up. `None` if there are only some that have.
fn clients(installed: &[&str]) -> Option<Finding> {
    let describe = |client: &str| {
        let logs = Client::of(client.as_ref()).and_then(|client| client.logs().into_iter().next());
        let logs = logs.map(|logs| format!("; `wring replay` reads {}", logs.display()));
        Some(format!("{}: run it with `wring wrap {client}`{}", on_path(client)?.display(), logs.unwrap_or_default()))
    };
    let found: Vec<_> = CLIENTS.into_iter().filter(|it| !installed.contains(it)).filter_map(describe).collect();
    let absent = || Finding::Absent(format!("PATH has none of {}: others can use `wring serve`", CLIENTS.join(", ")));
    if found.is_empty() { installed.is_empty().then(absent) } else { Some(Finding::Fine(found.join("\n"))) }
}
