//! Splitting a reply into its events: the lines of a stream, or the whole of a reply that is one JSON value.

use crate::json::Tree;

/// The most that is held of one event. A longer one comes out in parts, which are not JSON and so are not read.
const LONGEST: usize = 16 << 20;

/// Every byte that goes in comes out once, in order.
#[derive(Default)]
pub(super) struct Splitter {
    /// `None` until the first byte that is not blank.
    by_line: Option<bool>,
    pending: Vec<u8>,
}

impl Splitter {
    /// For a stream of JSON lines, which starts as one JSON value would.
    pub fn by_line() -> Self {
        Self { by_line: Some(true), ..Self::default() }
    }

    /// Gives `each` the events that `bytes` completes.
    pub fn push(&mut self, mut bytes: &[u8], mut each: impl FnMut(&[u8])) {
        // Not every upstream labels its stream with a content type.
        self.by_line = self.by_line.or_else(|| bytes.trim_ascii_start().first().map(|first| !b"{[".contains(first)));
        while self.by_line == Some(true)
            && let Some(end) = memchr::memchr(b'\n', bytes)
        {
            let line;
            (line, bytes) = bytes.split_at(end + 1);
            self.pending.extend_from_slice(line);
            self.flush(&mut each);
        }
        self.pending.extend_from_slice(bytes);
        if self.pending.len() > LONGEST {
            self.flush(each);
        }
    }

    /// Gives `each` what is left.
    pub fn flush(&mut self, mut each: impl FnMut(&[u8])) {
        each(&self.pending);
        self.pending.clear();
    }
}

/// An event's JSON, and the length of the `data:` before it.
pub(super) fn parse(event: &[u8]) -> Option<(usize, Tree<'_>)> {
    let json = event.strip_prefix(b"data:").unwrap_or(event);
    Some((event.len() - json.len(), Tree::parse_any_depth(str::from_utf8(json).ok()?).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The JSON of each event, which must not depend on how the reply is cut into chunks.
    #[track_caller]
    fn events_of(reply: &str) -> Vec<String> {
        let [whole, by_byte] = [reply.len(), 1].map(|size| {
            let (mut splitter, mut pieces) = (Splitter::default(), Vec::new());
            reply.as_bytes().chunks(size).for_each(|chunk| splitter.push(chunk, |it| pieces.push(it.to_vec())));
            splitter.flush(|it| pieces.push(it.to_vec()));
            assert_eq!(pieces.concat(), reply.as_bytes());
            pieces.iter().filter_map(|it| Some(parse(it)?.1.root().raw().to_owned())).collect::<Vec<_>>()
        });
        assert_eq!(whole, by_byte);
        whole
    }

    #[test]
    fn a_stream_has_an_event_on_each_data_line() {
        assert_eq!(
            events_of("\nevent: a\r\ndata: {\"a\":1}\r\n\r\n: ping\n\ndata:[2]\n\ndata: [DONE]"),
            ["{\"a\":1}", "[2]"]
        );
    }

    #[test]
    fn a_json_reply_is_one_event_whatever_its_lines() {
        assert_eq!(events_of("\n{\n\"a\": [\n1\n]\n}\n"), ["{\n\"a\": [\n1\n]\n}"]);
    }
}
