//! What a file holds, from its name.

use super::purpose::Purpose;
use crate::text::file_name;

const DATA_EXTENSIONS: &[&str] =
    &["log", "out", "err", "jsonl", "ndjson", "json", "geojson", "har", "csv", "tsv", "lock", "sum", "gz", "trace"];
const SOURCE_EXTENSIONS: &[&str] = &[
    "md", "mdx", "rst", "py", "rs", "go", "ts", "tsx", "c", "h", "cpp", "java", "rb", "sh", "sql", "toml", "yaml",
    "yml",
];
/// Parts of the names of JSON files that people edit.
const SETTINGS_NAMES: &[&str] = &[
    "config",
    "settings",
    "package.json",
    "composer.json",
    "manifest",
    "schema",
    "rc.json",
    "locale",
    "i18n",
    "theme",
    "openapi",
    "swagger",
];

/// The purpose of printing the whole file.
pub fn purpose(path: &str) -> Purpose {
    let path = path.to_ascii_lowercase();
    let name = file_name(&path);
    // A rotated log ends in a number.
    let extension = name.split('.').skip(1).filter(|part| part.parse::<u32>().is_err()).last();

    match extension {
        _ if name.contains("-lock.") => Purpose::Dump,
        Some(extension) if DATA_EXTENSIONS.contains(&extension) && !is_settings(&path) => Purpose::Dump,
        None | Some("txt" | "output") => Purpose::DumpText,
        Some(_) => Purpose::Read,
    }
}

pub fn is_settings(path: &str) -> bool {
    path.ends_with(".json") && SETTINGS_NAMES.iter().any(|part| path.contains(part))
        || path.ends_with(".yaml")
        || path.ends_with(".yml")
}

/// A file that is fetched as it is written, to be read or copied. A page that a server renders is not one.
pub fn is_source_url(word: &str) -> bool {
    let path = word.split_once("://").and_then(|(_, rest)| rest.split(['?', '#']).next()?.split_once('/'));
    let extension = path.and_then(|(_, path)| file_name(path).rsplit_once('.')).map(|(_, extension)| extension);
    !word.contains("/blob/") && extension.is_some_and(|extension| SOURCE_EXTENSIONS.contains(&extension))
}
