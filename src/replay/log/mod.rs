//! Files of recorded conversations, read into the request bodies that they stand for.
//!
//! Each JSON value is told apart by its own shape, so a file's name does not matter, and lines of a kind that a later
//! client adds are passed over.

mod claude;
mod codex;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::json::{Document, Value};
use crate::request::Request;
use crate::server::MAX_BODY_BYTES;
use crate::text::without_bom;

/// One line of descent in a conversation. The requests that were sent are its prefixes.
pub struct Thread {
    /// A provider's request.
    pub body: String,
    /// How many of the model's first turns a compaction carried over. No request of this thread led to them.
    pub carried_turns: usize,
}

impl Thread {
    /// `key` is what the format calls its list of messages, of which the first `carried` came through a compaction.
    fn new(key: &str, messages: &[impl std::borrow::Borrow<str>], carried: usize) -> Self {
        let body = |count: usize| format!(r#"{{"{key}":[{}]}}"#, messages[..count].join(","));
        let turns = |body: &str| Some(Request::read(Document::parse(body).ok()?.root()).ok()?.turns);
        Self { body: body(messages.len()), carried_turns: turns(&body(carried)).unwrap_or(0) }
    }
}

/// Gives each of a file's threads to `take`, and says how many lines were not JSON.
pub fn read(path: &Path, take: &mut dyn FnMut(Thread) -> anyhow::Result<()>) -> anyhow::Result<usize> {
    let mut input: Box<dyn Read> = Box::new(File::open(path)?);
    // Codex packs the logs that have been idle for a week.
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zst")) {
        input = Box::new(zstd::Decoder::new(input)?);
    }
    let mut start = Vec::new();
    input.by_ref().take(MAX_BODY_BYTES as u64).read_to_end(&mut start)?;
    let mut reader = Reader::default();
    let mut damaged = 0;
    // A request may span lines, and a log has a value on each.
    if start.len() == MAX_BODY_BYTES || !reader.value(&start, take)? {
        for line in BufReader::new(start.as_slice().chain(input)).split(b'\n') {
            let line = line?;
            damaged += usize::from(!line.trim_ascii().is_empty() && !reader.value(&line, take)?);
        }
    }
    reader.codex.thread().into_iter().chain(reader.claude.threads()).try_for_each(take)?;
    Ok(damaged)
}

#[derive(Default)]
struct Reader {
    claude: claude::Session,
    codex: codex::Rollout,
}

impl Reader {
    /// Says whether `bytes` is JSON.
    fn value(&mut self, bytes: &[u8], take: &mut dyn FnMut(Thread) -> anyhow::Result<()>) -> anyhow::Result<bool> {
        let Ok(text) = str::from_utf8(bytes) else { return Ok(false) };
        let Ok(document) = Document::parse(without_bom(text)) else { return Ok(false) };
        let value = document.root();
        // The API's envelope has a request in `body`.
        let body = value.get("body").unwrap_or(value);
        let thread = if value.get("uuid").or(value.get("message")).is_some() && value.get("type").is_some() {
            self.claude.add(value);
            None
        } else if value.get("type").is_some() && (value.get("payload").is_some() || codex::is_item(value)) {
            self.codex.add(value)
        } else {
            Request::is_one(body).then(|| Thread { body: body.raw().to_owned(), carried_turns: 0 })
        };
        thread.map_or(Ok(()), take).map(|()| true)
    }
}

/// The value under these keys, one inside another.
fn at<'a>(value: Value<'a>, keys: &[&str]) -> Option<Value<'a>> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}

/// The string under these keys. Empty when there is none.
fn text<'a>(value: Value<'a>, keys: &[&str]) -> std::borrow::Cow<'a, str> {
    at(value, keys).and_then(Value::as_str).unwrap_or_default()
}
