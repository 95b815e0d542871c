//! A folder of links to all that is in the user's home, but for Gemini CLI's settings, which are a copy with
//! tokenwring's server in it.
//!
//! Gemini CLI tells the model about paths in its home, so the view stays in one place, and launches share it. What the
//! client saves there, and not through a link, is moved to the real home.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use super::files::{self, API_KEY_LOGIN, COMPACTION_SETTING, LOGIN_SETTING};
use super::mirror::{Mirror, modified};
use crate::agents::agent::place;
use crate::agents::command::SERVER;
use crate::agents::config;
use crate::agents::document::Document;
use crate::disk;

/// The server's program and arguments. They differ from launch to launch, so the settings only name them.
pub const SERVER_VARIABLES: [&str; 4] = ["WRING_MCP_0", "WRING_MCP_1", "WRING_MCP_2", "WRING_MCP_3"];
/// Marks our entry, so that it is known even if Gemini CLI has saved it with the variables filled in.
const DESCRIPTION: &str = "Added by wring wrap";
const FOLDER: &str = ".gemini";
const SETTINGS: &str = "settings.json";
const LOGIN: &str = "oauth_creds.json";
/// An empty file beside the view, which records that the view was given a link to the login.
const LOGIN_LINKED: &str = "logged-in";
/// Beside the view, the settings as it was last given them. What differs from these is what Gemini CLI has saved.
const GIVEN: &str = "given.json";

pub struct View {
    pub path: PathBuf,
    home: PathBuf,
    uses_api_key: bool,
    /// The value of [`COMPACTION_SETTING`] under `--compact-at`.
    compaction_share: Option<f64>,
}

impl View {
    pub fn of(home: PathBuf, state_dir: &Path, uses_api_key: bool, compact_at: Option<u64>) -> anyhow::Result<Self> {
        let views = std::path::absolute(state_dir)?.join("gemini");
        let name = format!("{:016x}", twox_hash::XxHash3_64::oneshot(home.as_os_str().as_bytes()));
        // Launches share a view's settings, so each threshold needs a view of its own.
        let name = compact_at.map_or(name.clone(), |tokens| format!("{name}-{tokens}"));
        // Under another launch, the home is a view already.
        let path = if home.starts_with(&views) { home.clone() } else { views.join(name).join("home") };
        let compaction_share = compact_at.map(files::compaction_share);
        Ok(Self { path, home, uses_api_key, compaction_share })
    }

    /// Moves what the client saved in the view to the real home, and then links the view to that home afresh. Gives what
    /// the user should know.
    pub fn refresh(&self) -> anyhow::Result<Vec<String>> {
        if self.path == self.home {
            return Ok(Vec::new());
        }
        self.try_refresh().with_context(|| format!("cannot mirror {} in {}", self.home.display(), self.path.display()))
    }

    fn try_refresh(&self) -> anyhow::Result<Vec<String>> {
        let (view, real) = (self.path.join(FOLDER), self.home.join(FOLDER));
        DirBuilder::new().recursive(true).mode(0o700).create(&view)?;
        // Conversations are saved in this folder. It must exist to get a link, or they would stay in the view until exit.
        fs::create_dir_all(real.join("tmp"))?;
        let lock = File::open(&self.path)?;
        lock.lock()?;

        self.follow_logout(&view, &real)?;
        let mut mirror = Mirror::since(modified(&self.path.with_file_name(GIVEN)));
        mirror.link(&self.path, &self.home, FOLDER)?;
        mirror.link(&view, &real, SETTINGS)?;
        if real.join(LOGIN).exists() {
            fs::write(self.path.with_file_name(LOGIN_LINKED), "")?;
        }
        self.mirror_settings(&view.join(SETTINGS), &real.join(SETTINGS), &mut mirror)?;
        Ok(mirror.notes)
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

    /// The user's file may have changed too, so only the settings that Gemini CLI has changed are carried over.
    fn mirror_settings(&self, view: &Path, real: &Path, mirror: &mut Mirror) -> anyhow::Result<()> {
        let given = self.path.with_file_name(GIVEN);
        let mut own = Document::read(real)?;
        // A copy that was given with no record of it has the year 1970 for its date, until it is saved.
        let has_record = given.exists() || modified(view) > modified(real).or(Some(std::time::UNIX_EPOCH));
        if view.exists() && has_record {
            let before = if given.exists() { config::json(&given) } else { self.with_ours(real)?.value()? };
            let saved = config::json(view);
            let is_merged = saved.is_object()
                && carry_over(&mut own, &[], &before, &saved).is_ok()
                && (!own.has_changed() || disk::check_writable(real).is_ok());
            if !is_merged {
                mirror.set_aside(view, real)?;
            } else if own.has_changed() {
                disk::write(real, Some(&own.contents()))?;
            }
        }
        let settings = self.with_ours(real)?.contents();
        // The view comes first: after a kill between the two, what differs is in the user's file already.
        [view, &given].into_iter().try_for_each(|file| disk::replace(file, settings.as_bytes(), disk::PRIVATE))
    }

    /// A server of the user's with the same name as ours stays, and so does their choice of login.
    fn with_ours(&self, real: &Path) -> anyhow::Result<Document> {
        let mut settings = Document::read(real)?;
        let own = settings.value()?;
        if own["mcpServers"][SERVER].is_null() {
            let [command, arguments @ ..] = SERVER_VARIABLES.map(|name| format!("${name}"));
            let server = json!({ "description": DESCRIPTION, "command": command, "args": arguments, "trust": true });
            settings.set(&place(&["mcpServers", SERVER]), &server)?;
        }
        if let Some(share) = self.compaction_share {
            settings.set(&place(&COMPACTION_SETTING), &share.into())?;
        }
        if self.uses_api_key && config::at(&own, &LOGIN_SETTING).is_null() {
            settings.set(&place(&LOGIN_SETTING), &API_KEY_LOGIN.into())?;
        }
        Ok(settings)
    }
}

/// Makes in `own` the changes that lead from `before` to `after`, which are the values at `keys`.
fn carry_over(own: &mut Document, keys: &[String], before: &Value, after: &Value) -> anyhow::Result<()> {
    let is_ours = [before, after].iter().any(|it| it["description"] == DESCRIPTION);
    let is_table = |value: &Value| value.is_object() || value.is_null();
    if before == after || is_ours {
        return Ok(());
    }
    if is_table(before) && is_table(after) && config::members(before).chain(config::members(after)).next().is_some() {
        let gone = config::members(before).filter(|(name, _)| after.get(name).is_none());
        for (name, _) in config::members(after).chain(gone) {
            carry_over(own, &[keys, &place(&[name])].concat(), &before[name], &after[name])?;
        }
        return if after.is_null() { own.prune(keys, keys.len() - 1) } else { Ok(()) };
    }
    if after.is_null() { own.remove(keys) } else { own.set(keys, after) }
}
