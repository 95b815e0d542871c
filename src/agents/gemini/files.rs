//! Gemini CLI's files, and how it chooses a login.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::config;

pub const BASE_URL: &str = "GOOGLE_GEMINI_BASE_URL";
pub const VERTEX: &str = "GOOGLE_VERTEX_BASE_URL";
/// Where a Google login's requests go.
pub const CODE_ASSIST: &str = "CODE_ASSIST_ENDPOINT";

/// The setting that names the kind of login, and its value for an API key.
pub const LOGIN_SETTING: [&str; 3] = ["security", "auth", "selectedType"];
pub const API_KEY_LOGIN: &str = "gemini-api-key";

/// The folder that holds `.gemini`.
pub fn home() -> anyhow::Result<PathBuf> {
    config::folder("GEMINI_CLI_HOME", "")
}

pub fn settings_file() -> anyhow::Result<PathBuf> {
    Ok(home()?.join(".gemini/settings.json"))
}

/// The one file that Gemini CLI reads in a trusted folder.
pub fn env_file(home: &Path, here: &Path, ignores_local: bool) -> Option<PathBuf> {
    let in_folder = |folder: &Path| {
        [Some(folder.join(".gemini/.env")), (!ignores_local || folder == home).then(|| folder.join(".env"))]
    };
    here.ancestors().chain([home]).flat_map(in_folder).flatten().find(|file| file.exists())
}

/// The one in the user's home. Gemini CLI reads only one, so a new one must not hide the one that has the user's key.
pub fn own_env_file() -> anyhow::Result<PathBuf> {
    let home = home()?;
    Ok(env_file(&home, &home, false).filter(|found| found.starts_with(&home)).unwrap_or(home.join(".gemini/.env")))
}

/// Whether the settings must name the API key as the login. With no choice there, Gemini CLI takes a base URL for a
/// kind of login that does not work.
pub fn needs_login_setting(settings: &Value, lookup: impl Fn(&str) -> Option<String>) -> bool {
    let is_on = |name| lookup(name).is_some_and(|value| value == "true");
    let is_chosen = config::at(settings, &LOGIN_SETTING).is_string()
        || ["GOOGLE_GENAI_USE_GCA", "GOOGLE_GENAI_USE_VERTEXAI"].into_iter().any(is_on);
    !is_chosen && lookup("GEMINI_API_KEY").is_some()
}

/// The setting that says when Gemini CLI compacts, as a share of the context window.
pub const COMPACTION_SETTING: [&str; 2] = ["model", "compressionThreshold"];

pub fn compaction_share(tokens: u64) -> f64 {
    /// Gemini CLI assumes this for every Gemini model.
    const WINDOW: f64 = 1_048_576.0;
    // With few digits, it reads back exactly from a file that Gemini CLI has saved.
    (tokens as f64 / WINDOW * 1e5).round() / 1e5
}
