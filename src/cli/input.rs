//! A command's input: a file, or standard input.

use std::io::{IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, bail, ensure};

use crate::json::Tree;
use crate::request::Request;
use crate::server::MAX_BODY_BYTES;
use crate::text::without_bom;

/// Standard input when there is no file, or the file is `-`.
pub fn open(file: Option<&Path>) -> anyhow::Result<Box<dyn Read>> {
    match file.filter(|path| path.as_os_str() != "-") {
        Some(path) => {
            Ok(Box::new(std::fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?))
        }
        None => {
            ensure!(!std::io::stdin().is_terminal(), "there is no input: name a file, or pipe text in");
            Ok(Box::new(std::io::stdin()))
        }
    }
}

/// Reads up to one byte past the limit, and leaves the rest in `input`.
pub fn read(input: &mut dyn Read) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut bytes).context("cannot read the input")?;
    Ok(bytes)
}

pub fn text(bytes: &[u8]) -> anyhow::Result<&str> {
    ensure!(bytes.len() <= MAX_BODY_BYTES, "the input is over the limit of {} MiB", MAX_BODY_BYTES >> 20);
    str::from_utf8(bytes).context("the input is not UTF-8")
}

/// The JSON of a text that is a provider's request. One that starts like a request and is broken is an error, since
/// shortening it as text would ruin it.
pub fn as_request(text: &str) -> anyhow::Result<Option<&str>> {
    let json = without_bom(text);
    let has_keys = |keys: &[&str]| keys.iter().any(|key| json.contains(&format!("\"{key}\"")));
    if !json.trim_start().starts_with('{') || !has_keys(&["messages", "input", "contents"]) {
        return Ok(None);
    }
    let tree = match Tree::parse(json) {
        Ok(tree) => tree,
        // JSON lines start with a whole value.
        Err(_) if Tree::parse_prefix(json).is_ok() || !has_keys(&["role"]) => return Ok(None),
        Err(error) => {
            bail!("this looks like a request, but is not JSON: {error} (give --command if it is a tool's output)")
        }
    };
    Ok(Request::is_one(tree.root()).then_some(json))
}
