//! Files of recorded conversations, read into the request bodies that they stand for.
//!
//! Each JSON value is told apart by its own shape, so a file's name does not matter, and lines of a kind that a later
//! client adds are passed over.

mod claude;
mod codex;
mod fields;
mod signs;
mod thread;

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

pub use self::thread::{Charge, Thread};
use crate::agents::Client;
use crate::json::Tree;
use crate::request::Request;
use crate::server::MAX_BODY_BYTES;
use crate::text::without_bom;

/// The text of the file at `path`. Codex packs the logs that have been idle for a week.
pub fn unpacked(file: impl Read + 'static, path: &Path) -> std::io::Result<Box<dyn Read>> {
    let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zst"));
    Ok(if is_packed { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) })
}

/// Gives each of a file's threads to `take`, and says how many lines were not JSON.
pub fn read(mut input: impl Read, take: &mut dyn FnMut(Thread) -> anyhow::Result<()>) -> anyhow::Result<usize> {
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
    let codex = reader.codex.thread().map(|thread| reader.label(thread, Client::Codex));
    let claude = reader.claude.threads().map(|thread| reader.label(thread, Client::Claude));
    codex.into_iter().chain(claude).try_for_each(take)?;
    Ok(damaged)
}

#[derive(Default)]
struct Reader {
    claude: claude::Session,
    codex: codex::Rollout,
    was_shortened: bool,
}

impl Reader {
    fn label(&self, thread: Thread, client: Client) -> Thread {
        Thread { client: Some(client), was_shortened: self.was_shortened, ..thread }
    }

    /// Says whether `bytes` is JSON.
    fn value(&mut self, bytes: &[u8], take: &mut dyn FnMut(Thread) -> anyhow::Result<()>) -> anyhow::Result<bool> {
        let Ok(text) = str::from_utf8(bytes) else { return Ok(false) };
        let Ok(tree) = Tree::parse(without_bom(text)) else { return Ok(false) };
        let value = tree.root();
        self.was_shortened |= signs::is_in(value);
        // The API's envelope has a request in `body`.
        let body = value.get("body").unwrap_or(value);
        let thread = if value.get("uuid").or(value.get("message")).is_some() && value.get("type").is_some() {
            self.claude.add(value);
            None
        } else if value.get("type").is_some() && (value.get("payload").is_some() || codex::is_item(value)) {
            self.codex.add(value).map(|thread| self.label(thread, Client::Codex))
        } else {
            Request::is_one(body).then(|| Thread { body: body.raw().to_owned(), ..Thread::default() })
        };
        thread.map_or(Ok(()), take).map(|()| true)
    }
}
