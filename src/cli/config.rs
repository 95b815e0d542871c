//! `wring config`

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::flags::Flags;
use super::output::{emit, emit_json, show};
use crate::agents::stamp;
use crate::graph::Source;
use crate::settings::{CLIENTS, Given, Key, Origin, Route, Settings, SettingsFile, client_named, load_filters};
use crate::view::{DIM, Table, printable};

#[derive(clap::Args)]
pub struct Config {
    #[command(subcommand)]
    change: Option<Change>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Change one setting in the file, as in `wring config set claude.compact-at 167k`
    Set {
        /// A flag's name without its dashes. Put `claude.`, `codex.`, `gemini.` or `opencode.` first for one client
        key: String,
        /// What the flag would take. `off` turns a lever off
        value: OsString,
    },
    /// Remove one setting from the file
    Unset {
        /// A key, as for `set`
        key: String,
    },
}

impl Config {
    /// A change needs no valid settings, so that it can mend the file.
    pub fn run(self, flags: &Flags) -> anyhow::Result<()> {
        let Some(change) = self.change else { return list(&flags.settings()?, self.json) };
        let mut file = SettingsFile::read(&SettingsFile::path_for(flags.file())?)?;
        let (Change::Set { key: dotted, .. } | Change::Unset { key: dotted }) = &change;
        let (section, name) = dotted.split_once('.').map_or((flags.client(), &**dotted), |(it, name)| (Some(it), name));
        let done = match &change {
            Change::Set { value, .. } => format!("Set {dotted} to {} in", set(&mut file, section, name, value)?),
            Change::Unset { .. } if file.unset(section, name)? => format!("Removed {dotted} from"),
            Change::Unset { .. } => {
                section.map(client_named).transpose()?;
                Key::named(name)?;
                return emit(format!("{dotted} is not set in {}.\n", file.path().display()));
            }
        };
        file.save()?;
        emit(format!("{} {}.\n", printable(&done), file.path().display()))?;

        let settings = flags.settings().context("that is saved, but another fault is left")?;
        let clients: Vec<_> = CLIENTS.into_iter().filter(|client| section.is_none_or(|it| it == *client)).collect();
        emit(overrides(&settings, section, name, &clients)?)?;
        after_change(&settings, &clients)
    }
}

/// Gives the value as it may be shown.
fn set(file: &mut SettingsFile, section: Option<&str>, name: &str, text: &OsString) -> anyhow::Result<String> {
    let (client, key) = (section.map(client_named).transpose()?, Key::named(name)?);
    if let Some((client, clients)) = client.zip(key.only_for()) {
        ensure!(clients.contains(&client), "`{name}` does nothing for {client}: it is only for {}", clients.join(", "));
    }
    let value = key.split(text);
    key.check(&value).with_context(|| format!("`{name}`"))?;
    let value = key.anchored(&value, ".".as_ref())?;
    check_files(name, &value)?;
    file.set(client, key, &value)?;
    Ok(key.show(&value))
}

/// A mistake in these would otherwise show only when a sidecar next fails to start.
fn check_files(name: &str, value: &[OsString]) -> anyhow::Result<()> {
    match (name, value) {
        ("pipeline", [which]) => drop(Source::parse(&which.to_string_lossy()).plan(&Default::default())?),
        ("filters", files) => drop(load_filters(&files.iter().map(Into::into).collect::<Vec<_>>())?),
        ("prices", [file]) => drop(crate::bill::Prices::read(file.as_ref())?),
        _ => {}
    }
    Ok(())
}

/// A line for each value that still wins over the key that was changed.
fn overrides(settings: &Settings, section: Option<&str>, name: &str, clients: &[&str]) -> anyhow::Result<String> {
    let changed = if section.is_some() { Origin::ClientSection } else { Origin::File };
    let mut lines = Vec::new();
    for client in clients {
        match settings.for_client(client)?.given(name).filter(|given| given.origin > changed) {
            Some(Given { origin: Origin::ClientSection, .. }) => lines.push(format!("{client}.{name} wins over it.\n")),
            Some(Given { place, .. }) => lines.push(format!("{place} is set here, and wins over it.\n")),
            None => {}
        }
    }
    lines.dedup();
    Ok(lines.concat())
}

/// Has the change take effect, or says what must be restarted.
fn after_change(settings: &Settings, clients: &[&str]) -> anyhow::Result<()> {
    let socket = settings.socket()?;
    if stamp::change_since_start(&socket, settings).is_some() {
        emit(format!("Restart the `wring serve` at {} to use it there.\n", socket.display()))?;
    }
    emit("`wring wrap` uses it from its next launch.\n")?;
    super::install::follow(settings, clients)
}

struct Row {
    key: String,
    value: String,
    /// `None` for a default.
    from: Option<String>,
}

impl Row {
    fn of(key: String, given: &Given) -> Self {
        Self { key, value: given.key.show(&given.value), from: Some(given.place.clone()) }
    }
}

fn list(settings: &Settings, as_json: bool) -> anyhow::Result<()> {
    let mut rows: Vec<_> = Key::all().map(|key| row(settings, key)).collect();
    let mut notes = Vec::new();
    for client in CLIENTS.into_iter().filter(|client| settings.client().is_none_or(|it| it == *client)) {
        let own = settings.for_client(client)?;
        if settings.client().is_some() {
            notes = own.unused(Route::Proxy);
            continue;
        }
        let in_section = Key::all().filter_map(|key| own.given(key.name()));
        let in_section = in_section.filter(|given| given.origin == Origin::ClientSection);
        rows.extend(in_section.map(|given| Row::of(format!("{client}.{}", given.key.name()), given)));
        notes.extend(own.without_overrides()?.unused(Route::Proxy));
    }
    let file = settings.file().ok();
    if as_json {
        let rows = rows.into_iter().map(|Row { key, value, from }| (key, json!({ "value": value, "from": from })));
        let file = file.map(|file| file.to_string_lossy());
        return emit_json(&json!({ "file": file, "settings": Value::from_iter(rows), "notes": notes }));
    }
    let mut text = table(rows, file);
    if let Some(file) = file {
        let state = if file.exists() { "" } else { " does not exist yet" };
        let _ = writeln!(text, "\n{}{state}: `wring config set KEY VALUE` changes it.", file.display());
    }
    text.extend(notes.iter().map(|note| format!("{note}\n")));
    show(text)
}

fn row(settings: &Settings, key: &Key) -> Row {
    let folder = match key.name() {
        "state-dir" => settings.state_dir().ok(),
        "socket" => settings.socket().ok(),
        _ => None,
    };
    let default = || folder.map_or_else(|| key.default(), |path| path.display().to_string());
    match settings.given(key.name()) {
        Some(given) => Row::of(key.name().into(), given),
        None => Row { key: key.name().into(), value: default(), from: None },
    }
}

fn table(rows: Vec<Row>, file: Option<&Path>) -> String {
    let folder = file.and_then(Path::parent).map(|folder| format!("{}/", folder.display())).unwrap_or_default();
    let mut table = Table::new(&["setting", "<value", "<from"]);
    for Row { key, value, from } in rows {
        match from {
            Some(from) => table.row([key, value, from.strip_prefix(&folder).unwrap_or(&from).into()]),
            None => table.styled_row(DIM, [key, value, "default".into()]),
        }
    }
    table.to_string().trim_start().into()
}
