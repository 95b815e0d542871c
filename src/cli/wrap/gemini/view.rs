//! A folder of links to all that is in the user's home, but for Gemini CLI's settings, which are a copy with
//! tokenwring's server in it.
//!
//! Gemini CLI tells the model about paths in its home, so the view stays in one place, and launches share it. What the
//! client saves there, and not through a link, is moved to the real home.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use crate::cli::clients::gemini::{self, API_KEY_LOGIN, COMPACTION_SETTING, LOGIN_SETTING};
use crate::cli::clients::{SERVER, config};

/// The server's program and arguments. They differ from launch to launch, so the settings only name them.
pub const SERVER_VARIABLES: [&str; 4] = ["WRING_MCP_0", "WRING_MCP_1", "WRING_MCP_2", "WRING_MCP_3"];
/// Marks our entry, so that it can be removed again even if Gemini CLI has saved it with the variables filled in.
const DESCRIPTION: &str = "Added by wring wrap";
const FOLDER: &str = ".gemini";
const SETTINGS: &str = "settings.json";
const LOGIN: &str = "oauth_creds.json";
/// An empty file beside the view, which records that the view was given a link to the login.
const LOGIN_LINKED: &str = "logged-in";

pub struct View {
    pub path: PathBuf,
    home: PathBuf,
    uses_api_key: bool,
    /// The value of [`COMPACTION_SETTING`] under `--compact-at`, as JSON.
    compaction_share: Option<String>,
}

impl View {
    pub fn of(home: PathBuf, state_dir: &Path, uses_api_key: bool, compact_at: Option<u64>) -> anyhow::Result<Self> {
        let views = std::path::absolute(state_dir)?.join("gemini");
        let name = format!("{:016x}", twox_hash::XxHash3_64::oneshot(home.as_os_str().as_bytes()));
        // Launches share a view's settings, so each threshold needs a view of its own.
        let name = compact_at.map_or(name.clone(), |tokens| format!("{name}-{tokens}"));
        // Under another launch, the home is a view already.
        let path = if home.starts_with(&views) { home.clone() } else { views.join(name).join("home") };
        let compaction_share = compact_at.map(|tokens| gemini::compaction_share(tokens).to_string());
        Ok(Self { path, home, uses_api_key, compaction_share })
    }

    /// Moves what the client saved in the view to the real home, and then links the view to that home afresh.
    pub fn refresh(&self) -> anyhow::Result<()> {
        if self.path == self.home {
            return Ok(());
        }
        self.try_refresh().with_context(|| format!("cannot mirror {} in {}", self.home.display(), self.path.display()))
    }

    fn try_refresh(&self) -> anyhow::Result<()> {
        let (view, real) = (self.path.join(FOLDER), self.home.join(FOLDER));
        DirBuilder::new().recursive(true).mode(0o700).create(&view)?;
        // Conversations are saved in this folder. It must exist to get a link, or they would stay in the view until exit.
        fs::create_dir_all(real.join("tmp"))?;
        let lock = File::open(&self.path)?;
        lock.lock()?;

        self.follow_logout(&view, &real)?;
        mirror(&self.path, &self.home, FOLDER)?;
        mirror(&view, &real, SETTINGS)?;
        if real.join(LOGIN).exists() {
            fs::write(self.path.with_file_name(LOGIN_LINKED), "")?;
        }
        self.mirror_settings(&view.join(SETTINGS), &real.join(SETTINGS))
    }

    /// Logging out in the view removes only the link, so the real login is removed here, unless it is a newer one.
    fn follow_logout(&self, view: &Path, real: &Path) -> io::Result<()> {
        let marker = self.path.with_file_name(LOGIN_LINKED);
        let was_removed = view.join(SETTINGS).exists() && fs::symlink_metadata(view.join(LOGIN)).is_err();
        if was_removed && modified(&real.join(LOGIN)).is_some_and(|login| Some(login) <= modified(&marker)) {
            fs::remove_file(real.join(LOGIN))?;
        }
        if marker.exists() { fs::remove_file(marker) } else { Ok(()) }
    }

    fn mirror_settings(&self, view: &Path, real: &Path) -> anyhow::Result<()> {
        if modified(view) > modified(real).or(Some(SystemTime::UNIX_EPOCH)) {
            let (own, in_view) = (config::json(real), config::json(view));
            let had_choice = config::at(&own, &LOGIN_SETTING).is_string();
            let saved = edited(view, |settings| {
                remove(settings, &["mcpServers", SERVER], DESCRIPTION);
                if self.uses_api_key && !had_choice {
                    remove(settings, &LOGIN_SETTING, API_KEY_LOGIN);
                }
                let saved_share = config::at(&in_view, &COMPACTION_SETTING).to_string();
                if self.compaction_share.as_ref() == Some(&saved_share) {
                    match config::at(&own, &COMPACTION_SETTING) {
                        Value::Number(share) => set_compaction_share(settings, share.to_string()),
                        _ => drop(remove(settings, &COMPACTION_SETTING, &saved_share)),
                    }
                }
            })?;
            fs::write(real, saved)?;
        }
        let mut copy = tempfile::NamedTempFile::new_in(self.path.with_file_name(""))?;
        let settings = edited(real, |settings| {
            add_server(settings);
            if let Some(share) = &self.compaction_share {
                set_compaction_share(settings, share.clone());
            }
            if self.uses_api_key {
                let auth = settings.object_value_or_set("security").object_value_or_set("auth");
                auth.get("selectedType").unwrap_or_else(|| auth.append("selectedType", API_KEY_LOGIN.into()));
            }
        })?;
        copy.write_all(settings.as_bytes())?;
        // With this date, the copy is newer than the user's file only once Gemini CLI has saved it.
        copy.as_file().set_modified(SystemTime::UNIX_EPOCH)?;
        copy.persist(view)?;
        Ok(())
    }
}

/// Makes `view` hold a link to each entry of `real`, and nothing else. The entry named `except` is left alone.
fn mirror(view: &Path, real: &Path, except: &str) -> io::Result<()> {
    for entry in fs::read_dir(view)? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        // Another launch's client may be in the middle of saving.
        let is_transient = path.extension().is_some_and(|it| it == "lock" || it == "tmp");
        if entry.file_type()?.is_symlink() {
            if !path.exists() {
                fs::remove_file(path)?;
            }
        } else if name != except && !is_transient {
            move_if_newer(&path, &real.join(name))?;
        }
    }
    for entry in fs::read_dir(real)? {
        let entry = entry?;
        let link = view.join(entry.file_name());
        if entry.file_name() != except && fs::symlink_metadata(&link).is_err() {
            symlink(entry.path(), link)?;
        }
    }
    Ok(())
}

fn move_if_newer(from: &Path, to: &Path) -> io::Result<()> {
    let kind = fs::symlink_metadata(from)?.file_type();
    if kind.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            move_if_newer(&entry.path(), &to.join(entry.file_name()))?;
        }
        return fs::remove_dir(from);
    }
    if kind.is_symlink() && fs::symlink_metadata(to).is_err() {
        symlink(fs::read_link(from)?, to)?;
    } else if kind.is_file() && modified(from) >= modified(to) {
        // A copy crosses file systems, and goes through a link of the user's own.
        fs::copy(from, to)?;
    }
    fs::remove_file(from)
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

/// A file's text after an edit, with its comments and layout.
fn edited(file: &Path, edit: impl FnOnce(&CstObject)) -> anyhow::Result<String> {
    let root = CstRootNode::parse(&config::text(file), &Default::default())
        .with_context(|| format!("{} is not JSON", file.display()))?;
    edit(&root.object_value_or_set());
    Ok(root.to_string())
}

/// A server of the user's with the same name stays.
fn add_server(settings: &CstObject) {
    let servers = settings.object_value_or_set("mcpServers");
    if servers.get(SERVER).is_none() {
        let [command, arguments @ ..] = SERVER_VARIABLES.map(|name| CstInputValue::String(format!("${name}")));
        let server = [
            ("description", DESCRIPTION.into()),
            ("command", command),
            ("args", CstInputValue::Array(arguments.into())),
            ("trust", true.into()),
        ];
        servers.append(SERVER, CstInputValue::Object(server.map(|(key, value)| (key.to_owned(), value)).into()));
    }
}

fn set_compaction_share(settings: &CstObject, share: String) {
    let [section, name] = COMPACTION_SETTING;
    let (section, share) = (settings.object_value_or_set(section), CstInputValue::Number(share));
    match section.get(name) {
        Some(property) => property.set_value(share),
        None => drop(section.append(name, share)),
    }
}

/// Removes the setting at a path if it holds `text`, and the objects that this leaves empty.
fn remove(object: &CstObject, path: &[&str], text: &str) -> bool {
    let Some((property, rest)) = path.split_first().and_then(|(key, rest)| Some((object.get(key)?, rest))) else {
        return false;
    };
    let goes = match property.object_value() {
        _ if rest.is_empty() => property.to_string().contains(text),
        Some(inner) => remove(&inner, rest, text) && inner.properties().is_empty(),
        None => false,
    };
    if goes {
        property.remove();
    }
    goes
}
