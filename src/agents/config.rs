//! Reading clients' own settings. A file that is missing or broken has none: the client says what is wrong with it.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use serde_json::Value;

use crate::server::proxy::BaseUrl;
use crate::text::without_bom;

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The folder that a variable names, or else one in the user's home.
pub fn folder(name: &str, in_home: &str) -> anyhow::Result<PathBuf> {
    let usual = || Some(std::env::home_dir()?.join(in_home));
    let folder = variable(name).map(PathBuf::from).or_else(usual);
    Ok(std::path::absolute(folder.with_context(|| format!("there is no home directory: set {name}"))?)?)
}

/// The user's value of a client's setting `name`. An empty one is not set.
pub fn base_url(name: &str, value: Option<&str>) -> anyhow::Result<Option<BaseUrl>> {
    value.filter(|value| !value.is_empty()).map(str::parse).transpose().with_context(|| name.to_owned())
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

pub fn toml(path: &Path) -> Value {
    toml_edit::de::from_str(&text(path)).unwrap_or_default()
}

/// A value as TOML writes it on one line.
pub fn toml_value(value: &Value) -> anyhow::Result<toml_edit::Value> {
    Ok(value.serialize(toml_edit::ser::ValueSerializer::new())?)
}

/// The assignments of a `.env` file.
pub fn dotenv(text: &str) -> Value {
    Value::Object(text.lines().filter_map(assignment).map(|(name, value)| (name.into(), value.into())).collect())
}

/// The name and the value in one line of a `.env` file.
pub fn assignment(line: &str) -> Option<(&str, String)> {
    let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
    Some((name.trim(), shlex::Shlex::new(value).next().unwrap_or_default()))
}

/// The value that these keys lead to, or `null`. In a list, a key is a place.
pub fn at<'a>(settings: &'a Value, keys: &[impl AsRef<str>]) -> &'a Value {
    keys.iter().fold(settings, |value, key| match key.as_ref().parse::<usize>() {
        Ok(place) if value.is_array() => &value[place],
        _ => &value[key.as_ref()],
    })
}

/// Nothing, if the value is not a list.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Nothing, if the value is not an object.
pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The members whose values are strings, as variables for the proxy.
pub fn strings(value: &Value) -> Vec<(String, String)> {
    members(value).filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))).collect()
}

/// Merges objects key by key. A later one wins, and a list replaces a list.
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

/// The JSON-lines files up to this deep in a folder, with the one that was written last first.
pub fn logs_from_newest(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).max_depth(depth).into_iter().flatten();
    let mut logs: Vec<_> =
        entries.map(|it| it.into_path()).filter(|it| it.extension() == Some("jsonl".as_ref())).collect();
    logs.sort_by_cached_key(|log| std::cmp::Reverse(log.metadata().and_then(|it| it.modified()).ok()));
    logs
}

/// A folder and those above it, as far as the root of its Git repository.
pub fn up_to_repository(folder: &Path) -> impl Iterator<Item = &Path> {
    let root = folder.ancestors().position(|folder| folder.join(".git").exists());
    folder.ancestors().take(root.map_or(usize::MAX, |root| root + 1))
}

/// The values of `NO_PROXY` that keep loopback from the user's HTTP proxy, if there is one. Sent through that proxy, a
/// request for ours would fail, and would show it the key.
pub fn loopback_exceptions(lookup: impl Fn(&str) -> Option<String>) -> Vec<(&'static str, String)> {
    let either_case = |name: &str| lookup(name).or_else(|| lookup(&name.to_uppercase()));
    let has_proxy = ["http_proxy", "https_proxy", "all_proxy"].into_iter().any(|name| either_case(name).is_some());
    let with_loopback = |name| match lookup(name).or_else(|| either_case("no_proxy")) {
        Some(hosts) if hosts == "*" => (name, hosts),
        Some(hosts) => (name, format!("{hosts},127.0.0.1")),
        None => (name, "127.0.0.1".into()),
    };
    ["no_proxy", "NO_PROXY"].into_iter().filter(|_| has_proxy).map(with_loopback).collect()
}
