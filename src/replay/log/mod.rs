//! Files of recorded conversations, read into the request bodies that they stand for.
//!
//! Each JSON value is told apart by its own shape, so a file's name does not matter, and lines of a kind that a later
//! client adds are passed over.

mod claude;
mod codex;
mod signs;

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use crate::agents::Client;
use crate::bill::Usage;
use crate::json::{self, Document, Value};
use crate::request::{Part, Request};
use crate::server::MAX_BODY_BYTES;
use crate::text::without_bom;

/// One line of descent in a conversation. The requests that were sent are its prefixes.
#[derive(Default)]
pub struct Thread {
    /// A provider's request.
    pub body: String,
    /// How many of the model's first turns a compaction carried over. No request of this thread led to them.
    pub carried_turns: usize,
    /// It starts with the summary of the thread before it.
    pub follows_compaction: bool,
    /// Whose log it is from. `None` for a request's body.
    pub client: Option<Client>,
    /// Its session ran through tokenwring, as far as the log had been read.
    pub was_shortened: bool,
    /// What the provider counted, in order, each with the place in `body` where its reply starts.
    charges: Vec<(usize, Charge)>,
}

/// One request, as its log records it.
#[derive(Debug, Clone, Default)]
pub struct Charge {
    pub model: Arc<str>,
    /// When it was sent, in seconds since 1970.
    pub time: Option<f64>,
    pub usage: Usage,
}

impl Thread {
    /// `key` is what the format calls its list of messages, of which the first `carried` came through a compaction.
    /// Each charge comes with the index of its reply's first message.
    fn new(key: &str, messages: &[String], carried: usize, mut charges: Vec<(usize, Charge)>) -> Self {
        // `age` goes by the model and the cache's lifetime, which logs give only with the usage.
        let model = json::quote(charges.last().map_or("", |(_, charge)| &charge.model));
        let cache = match charges.iter().rev().map(|(_, charge)| charge.usage).find(|usage| usage.cache_write > 0) {
            Some(usage) if usage.cache_write_hour > 0 => r#""cache_control":{"type":"ephemeral","ttl":"1h"},"#,
            Some(_) if key == "messages" => r#""cache_control":{"type":"ephemeral"},"#,
            _ => "",
        };
        let opening = format!(r#"{{"model":{model},{cache}"{key}":["#);
        let body = |count: usize| format!("{opening}{}]}}", messages[..count].join(","));
        let turns = |body: &str| Some(Request::read(Document::parse(body).ok()?.root()).ok()?.turns);

        let mut starts = vec![opening.len()];
        messages.iter().for_each(|message| starts.push(starts[starts.len() - 1] + message.len() + 1));
        charges.iter_mut().for_each(|(at, _)| *at = starts[*at]);
        let carried_turns = turns(&body(carried)).unwrap_or(0);
        Self { body: body(messages.len()), carried_turns, charges, ..Self::default() }
    }

    /// Each charge, with how many times the model had spoken before its request. `request` is this thread's body.
    pub fn charges(&self, request: &Request<'_>) -> Vec<(usize, &Charge)> {
        let starts = request.items.iter().filter_map(|item| match item.part {
            Part::Text { text, .. } | Part::Result { text, .. } => Some((text.span().start, item.turn)),
            Part::Call { arguments, .. } => Some((arguments?.span().start, item.turn)),
        });
        let mut starts = starts.peekable();
        let spoken = |reply: usize| {
            while starts.next_if(|&(start, _)| start < reply).is_some() {}
            starts.peek().map_or(request.turns, |&(_, turn)| turn).saturating_sub(1)
        };
        let turns = self.charges.iter().map(|&(reply, _)| reply).map(spoken);
        turns.zip(self.charges.iter().map(|(_, charge)| charge)).collect()
    }
}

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
        let Ok(document) = Document::parse(without_bom(text)) else { return Ok(false) };
        let value = document.root();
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

/// The value under these keys, one inside another.
fn at<'a>(value: Value<'a>, keys: &[&str]) -> Option<Value<'a>> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}

/// When a line was written, in seconds since 1970.
fn time(line: Value<'_>) -> Option<f64> {
    Some(text(line, &["timestamp"]).parse::<jiff::Timestamp>().ok()?.as_millisecond() as f64 / 1000.0)
}

/// The string under these keys. Empty when there is none.
fn text<'a>(value: Value<'a>, keys: &[&str]) -> std::borrow::Cow<'a, str> {
    at(value, keys).and_then(Value::as_str).unwrap_or_default()
}
