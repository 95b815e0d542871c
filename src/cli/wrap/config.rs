//! Reading clients' own settings. A file that is missing or broken has none: the client says what is wrong with it.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::Value;

use crate::text::without_bom;

/// An empty variable is not set.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The folder that a variable names, or else one in the user's home.
pub fn folder(name: &str, in_home: &str) -> anyhow::Result<PathBuf> {
    let usual = || Some(std::env::home_dir()?.join(in_home));
    variable(name).map(PathBuf::from).or_else(usual).with_context(|| format!("there is no home directory: set {name}"))
}

pub fn text(path: &Path) -> String {
    without_bom(&std::fs::read_to_string(path).unwrap_or_default()).into()
}

/// JSON, with or without comments.
pub fn parse(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default()
}

pub fn json(path: &Path) -> Value {
    parse(&text(path))
}

/// Lays each one's values over those before it, key by key.
pub fn layered(layers: impl IntoIterator<Item = Value>) -> Value {
    let mut all = Value::Object(Default::default());
    layers.into_iter().filter(Value::is_object).for_each(|layer| merge(&mut all, layer));
    all
}

fn merge(under: &mut Value, over: Value) {
    match (under, over) {
        (Value::Object(under), Value::Object(over)) => {
            over.into_iter().for_each(|(key, value)| merge(under.entry(key).or_insert(Value::Null), value));
        }
        (under, over) => *under = over,
    }
}

/// A folder and those above it, as far as the root of its Git repository.
pub fn up_to_repository(folder: &Path) -> impl Iterator<Item = &Path> {
    let root = folder.ancestors().position(|folder| folder.join(".git").exists());
    folder.ancestors().take(root.map_or(usize::MAX, |root| root + 1))
}
