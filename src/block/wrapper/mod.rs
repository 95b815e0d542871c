//! What clients put around a result: headers, tags, footers and reminders.

mod unescape;

use std::borrow::Cow;

use bytestring::ByteString;

use super::purpose::Purpose;
use super::{Origin, Outcome, Role};
use crate::text::{lines, split_at_last};

const CODEX_SHELLS: &[&str] =
    &["shell", "shell_command", "local_shell", "container.exec", "exec", "exec_command", "write_stdin"];
/// How a result starts that Codex has written as JSON.
const CODEX_JSON: &[&str] = &["{\"output\":", "{\"chunk_id\":"];
/// How mini-swe-agent's result starts.
const MINI_JSON: &str = "{\n  \"returncode\": ";
/// Lines of Codex's header that differ on every call and tell the model nothing.
const BOOKKEEPING: &[&str] = &["Chunk ID:", "Wall time", "Original token count:"];
/// Lines of Codex's header that stay.
const STATUS: &[&str] = &[
    "Process exited with code",
    "Process running with session",
    "Exit code:",
    "Script completed",
    "Script failed",
    "Script running",
    "Script terminated",
];

/// First lines that are the client's.
const HEADERS: &[&str] = &[
    "OBSERVATION:",
    "EXECUTION RESULT of [",
    "Exit code ",
    "<returncode>",
    "Warning: truncated output (",
    "Total output lines:",
];
/// Last lines that are the client's.
const FOOTERS: &[&str] = &[
    "[The command completed with exit code",
    "[Command finished with exit code",
    "[Current working directory:",
    "[Python interpreter:",
    "Command exited with code",
    "Exit Code:",
    "Process Group PGID:",
    "(End of file",
    "(Showing lines",
    "[Showing lines",
    "Shell cwd was reset to",
];
/// What the client's own text starts with, what the tool's text comes after, and what it comes before.
const TAGS: &[(&str, &str, &str)] = &[
    ("<untrusted_context>\nOutput: ", "Output: ", "\n</untrusted_context>"),
    ("<untrusted_context>\n", "\n", "\n</untrusted_context>"),
    ("<tool_use_error>", ">", "</tool_use_error>"),
    ("<warning>", "<output_head>\n", "\n</output_tail>"),
    ("<path>", "<content>\n", "\n</content>"),
    ("<status>", "<stdout>\n", "\n</stdout>"),
    ("<persisted-output>", "KB):\n", "\n</persisted-output>"),
];
const BEFORE_EXIT_CODE: &[&str] = &[
    "exited with code ",
    "Exit code: ",
    "Exit code ",
    "Exit Code: ",
    "with exit code ",
    "<returncode>",
    "<exit_code>",
];

/// The part of a result that is the client's and not the tool's.
#[derive(Debug, Clone, Default)]
pub struct Wrapper {
    head: String,
    tail: String,
    /// `head` and `tail` around the body are not the text as it came.
    tidied: bool,
    pub(super) outcome: Outcome,
    /// The result as it came, where the body is no part of it under JSON's rules of escaping.
    pub(super) raw: Option<ByteString>,
}

impl Wrapper {
    /// Splits a result of `origin`. A message has no wrapper, and a file that only looks like one keeps its lines.
    pub(super) fn peel_from<'a>(origin: &Origin, raw: &'a str) -> (Self, Cow<'a, str>) {
        let names_a_file = origin.path.is_some() && origin.command.is_none();
        // A poll names no command, but the session of an earlier call.
        let command = (origin.tool != "write_stdin").then(|| origin.subject());
        let peeled = (origin.role == Role::Tool).then(|| Self::peel_as(raw, command, may_lose_words(origin, raw)));
        let is_sound = |(wrapper, _): &(Self, _)| !(names_a_file && wrapper.tidied && wrapper.raw.is_none());
        peeled.filter(is_sound).unwrap_or_else(|| (Self::default(), raw.into()))
    }

    /// Splits a result into its wrapper and its body.
    pub fn peel(raw: &str) -> (Self, Cow<'_, str>) {
        Self::peel_as(raw, Some(""), true)
    }

    fn peel_as<'a>(raw: &'a str, command: Option<&str>, may_lose_words: bool) -> (Self, Cow<'a, str>) {
        let mut wrapper = Self::default();
        let text = wrapper.peel_reminders(raw);
        let text = may_lose_words.then(|| wrapper.peel_codex_header(text, command)).flatten().unwrap_or(text);
        let text = wrapper.peel_cline_heading(text);
        let text = wrapper.peel_headers(text);
        let text = wrapper.peel_tags(text);
        let text = wrapper.peel_footers(text);
        let body = may_lose_words.then(|| wrapper.unescape(text)).flatten().map_or(Cow::Borrowed(text), Cow::Owned);
        wrapper.read_outcome();
        wrapper.shorten_status();
        (wrapper, body)
    }

    /// Puts the wrapper back around a body, without its bookkeeping.
    pub fn wrap(&self, body: &str) -> String {
        [&self.head, body, &self.tail].concat()
    }

    /// Whether [`wrap`](Self::wrap) would save something even around the same body.
    pub fn has_bookkeeping(&self) -> bool {
        self.tidied
    }

    /// Whether the client says that the command has more to print.
    pub(crate) fn is_running(&self) -> bool {
        ["Process running with session", "<status>running"].iter().any(|words| self.head.contains(words))
    }

    /// What [`wrap`](Self::wrap) puts before a body, and after it.
    pub(crate) fn ends(&self) -> [&str; 2] {
        [&self.head, &self.tail]
    }

    /// Moves all of `text` but `start..end` into the wrapper.
    fn keep_around<'a>(&mut self, text: &'a str, start: usize, end: usize) -> &'a str {
        self.head.push_str(&text[..start]);
        self.tail.insert_str(0, &text[end..]);
        &text[start..end]
    }

    fn peel_reminders<'a>(&mut self, text: &'a str) -> &'a str {
        let (open, close) = ("<system-reminder>", "</system-reminder>");
        let mut end = text.len();
        while text[..end].trim_end().ends_with(close)
            && let Some(start) = text[..end].rfind(open)
        {
            end = text[..start].trim_end_matches('\n').len();
        }
        let after_first = text[..end].strip_prefix(open).and_then(|rest| rest.split_once(close));
        let start = after_first.map_or(0, |(_, body)| end - body.trim_start_matches('\n').len());
        self.keep_around(text, start, end)
    }

    fn peel_codex_header<'a>(&mut self, text: &'a str, command: Option<&str>) -> Option<&'a str> {
        // Some versions first say the command again, on each poll too. Only one that is not this call's own stays.
        let echo = text.strip_prefix("Command: ").and_then(|rest| Some(rest.split_once("\nChunk ID: ")?.0));
        let mut at = echo.map_or(0, |echo| "Command: ".len() + echo.len() + 1);
        let is_own =
            |command| echo.and_then(shlex::split).is_some_and(|words| words.last().is_some_and(|last| last == command));
        let mut kept = if command.is_none_or(is_own) { String::new() } else { text[..at].to_owned() };
        for line in lines(&text[at..]).take(8) {
            at += line.len();
            if line.trim_end() == "Output:" && at > line.len() {
                self.head.push_str(&kept);
                self.tidied = true;
                return Some(&text[at..]);
            } else if starts_with_any(line, STATUS) {
                kept.push_str(line);
            } else if !starts_with_any(line, BOOKKEEPING) {
                break;
            }
        }
        None
    }

    /// `[execute_command for 'make'] Result:`, and the two lines that then come before a command's output.
    fn peel_cline_heading<'a>(&mut self, text: &'a str) -> &'a str {
        let is_headed = text.strip_prefix('[').is_some_and(|rest| {
            rest.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_').starts_with(" for '")
        });
        let mut body = is_headed.then(|| text.split_once("] Result:\n")).flatten().map_or(text, |(_, body)| body);
        if body.starts_with("Command executed") {
            body = body.split_once('\n').and_then(|(_, rest)| rest.strip_prefix("Output:\n")).unwrap_or(body);
        }
        self.keep_around(text, text.len() - body.len(), text.len())
    }

    fn peel_headers<'a>(&mut self, text: &'a str) -> &'a str {
        let headers =
            lines(text).take(2).take_while(|line| starts_with_any(line, HEADERS) || starts_with_any(line, STATUS));
        self.keep_around(text, headers.map(str::len).sum(), text.len())
    }

    fn peel_tags<'a>(&mut self, text: &'a str) -> &'a str {
        if self.head.ends_with("</returncode>\n")
            && let Some(body) = text.strip_prefix("<output>\n").and_then(|rest| rest.strip_suffix("</output>"))
        {
            if body.is_empty() || body.ends_with('\n') {
                self.tidied = true;
                return body;
            }
            return self.keep_around(text, "<output>\n".len(), text.len() - "</output>".len());
        }
        let inside = TAGS.iter().filter(|(first, ..)| text.starts_with(first)).find_map(|(_, before, after)| {
            let start = text.find(before)? + before.len();
            Some((start, start + text[start..].rfind(after)?))
        });
        inside.map_or(text, |(start, end)| self.keep_around(text, start, end))
    }

    fn peel_footers<'a>(&mut self, text: &'a str) -> &'a str {
        let mut body = text;
        while let Some((before, last)) = split_at_last(body.trim_end_matches('\n'), b'\n')
            && (starts_with_any(last, FOOTERS) || last.starts_with("... (") && last.contains("Use offset="))
        {
            body = before;
        }
        self.keep_around(text, 0, body.len())
    }

    fn shorten_status(&mut self) {
        let Some(code) = self.outcome.exit_code else { return };
        let tagged = self.head.strip_prefix(&format!("<returncode>{code}</returncode>\n"));
        if let Some(rest) = tagged.or((self.head == "Process exited with code 0\n").then_some("")) {
            self.head = format!("Exit code {code}\n{rest}");
            self.tidied = true;
        }
    }

    fn read_outcome(&mut self) {
        let code_in = |text: &str| {
            if text.is_empty() {
                return None;
            }
            let after = BEFORE_EXIT_CODE.iter().find_map(|before| Some(text.split_once(before)?.1))?;
            after.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
        };
        let exit_code = self.outcome.exit_code.or_else(|| code_in(&self.head)).or_else(|| code_in(&self.tail));
        let says_so = ["<tool_use_error>", "Script failed"].iter().any(|words| self.head.contains(words));
        let failed = self.outcome.failed || says_so || exit_code.is_some_and(|code| code != 0);
        self.outcome = Outcome { exit_code, failed };
    }
}

/// Codex's and mini-swe-agent's wrappers lose words when they are peeled. From another client's shell, text that looks like one is the
/// program's own, unless it starts as only they do and is not a file.
fn may_lose_words(origin: &Origin, raw: &str) -> bool {
    origin.command.is_none()
        || CODEX_SHELLS.contains(&origin.tool.as_str())
        || raw.starts_with("Chunk ID:")
        || raw.starts_with(MINI_JSON) && !origin.subject().contains(".json")
        || (starts_with_any(raw, STATUS) || starts_with_any(raw, CODEX_JSON)) && !Purpose::of(origin).prints_a_file()
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}
