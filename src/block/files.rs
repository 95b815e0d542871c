//! What a file holds, from its extension. The other letters of its path decide nothing.

use super::purpose::Purpose;
use crate::text::file_name;

const LOG_EXTENSIONS: &[&str] = &["log", "jsonl", "ndjson"];
const DATA_EXTENSIONS: &[&str] =
    &["out", "err", "json", "geojson", "har", "ipynb", "csv", "tsv", "lock", "sum", "trace"];
const COMPRESSED_EXTENSIONS: &[&str] = &["gz", "xz", "bz2", "zst", "lz4", "br"];
const SOURCE_EXTENSIONS: &[&str] = &[
    "md", "mdx", "rst", "py", "rs", "go", "ts", "tsx", "c", "h", "cpp", "java", "rb", "sh", "sql", "toml", "yaml",
    "yml", "js", "mjs", "jsx", "css", "txt", "ini", "conf", "cfg", "env", "tf", "proto", "xml", "patch", "diff", "ps1",
];
/// Parts of the addresses at which hosts serve files as they are stored.
const RAW_HOSTS: &[&str] =
    &["raw.", "githubusercontent.", "s3.", "s3-", "storage.googleapis.", ".blob.core.", "unpkg.", "jsdelivr."];
const RAW_ROUTES: &[&str] = &["/raw/", "/plain/", "?raw", "&raw", "format=TEXT", "alt=media"];

/// The purpose of printing the whole file.
pub fn purpose(path: &str) -> Purpose {
    let path = path.to_ascii_lowercase();
    let name = file_name(&path);
    // A rotated log ends in a number, and may be compressed.
    let extension = name
        .split('.')
        .skip(1)
        .filter(|part| part.parse::<u32>().is_err() && !COMPRESSED_EXTENSIONS.contains(part))
        .last();

    match extension {
        Some(extension) if LOG_EXTENSIONS.contains(&extension) => Purpose::LogFile,
        Some(extension) if DATA_EXTENSIONS.contains(&extension) || name == "pnpm-lock.yaml" => Purpose::DataFile,
        _ => Purpose::Read,
    }
}

/// The purpose of fetching `word`, if it is the address of a file as it is stored. A page that a server renders is not one.
pub fn purpose_of_url(word: &str) -> Option<Purpose> {
    let (scheme, rest) = word.split_once("://")?;
    let (host, path) = rest.split(['?', '#']).next()?.split_once('/')?;
    let extension = file_name(path).rsplit_once('.').map(|(_, extension)| extension);
    let is_raw = ["file", "ftp", "sftp", "s3", "gs"].contains(&scheme)
        || RAW_HOSTS.iter().any(|part| host.contains(part))
        || RAW_ROUTES.iter().any(|part| rest.contains(part))
        || path.ends_with("/raw");
    let is_stored = |extension| SOURCE_EXTENSIONS.contains(&extension);
    let is_source = !path.contains("blob/") && extension.is_some_and(is_stored);
    (is_raw || is_source).then(|| purpose(path))
}
