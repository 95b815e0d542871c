//! The one definition of a failure line. No engine cuts such a line without saying so.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use foldhash::HashMap;

use crate::spans;

/// Words that report a failure, in any letter case.
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "error", "errors", "errored", "err", "fail", "fails", "failed", "failing", "failure", "failures", "fatal", "panic",
    "panicked", "exception", "traceback", "critical", "crit", "severe", "emerg", "denied", "refused", "rejected",
    "killed", "died", "abort", "aborted", "crash", "crashed", "segfault", "cannot", "unable", "invalid", "missing",
    "unmet", "undefined", "unexpected", "conflict", "corrupt", "corrupted", "mismatch", "unreachable", "unavailable",
    "unhealthy", "broken", "deadlock", "forbidden", "unauthorized", "oom", "evicted", "sigsegv", "sigkill", "sigabrt",
    "econnrefused", "econnreset", "etimedout", "eacces", "enospc", "fehler", "fehlgeschlagen", "erreur", "erro",
    "errore", "fallo", "falha", "fallito",
];
/// Words that report one if one of these follows.
const PHRASES: &[(&str, &[&str])] = &[
    ("not", &[" ok", " found", " permitted", " allowed", " responding"]),
    ("no", &[" such ", " space left"]),
    ("could", &[" not "]),
    ("can", &["'t ", "’t "]),
    ("couldn", &["'t ", "’t "]),
    ("timed", &[" out"]),
    ("out", &[" of memory"]),
    ("segmentation", &[" fault"]),
];
/// Words whose value may report one.
const KEYS: &[&str] = &["status", "statuscode", "code", "exit", "exitcode", "returncode", "rc"];
/// Requests, which report one if a path and a server's error follow, as in `GET /cart 500`.
const METHODS: &[&str] = &["get", "post", "put", "patch", "delete"];
/// No path is looked through further than this, which keeps the time linear.
const LONGEST_PATH: usize = 300;
/// Words that report one if their value is false.
const VERDICTS: &[&str] = &["ok", "success", "passed", "healthy"];
/// Signs, and words outside ASCII, that report a failure wherever they stand.
#[rustfmt::skip]
const SIGNS: &[&str] = &[
    "✗", "✘", "✕", "✖", "❌", "échec", "Échec", "échoué", "błąd", "шибка", "ШИБКА", "错误", "錯誤", "失败", "失敗", "异常", "エラー",
    "오류", "실패",
];
/// How the names of errors and of failed states end, as in `KeyError` and `CrashLoopBackOff`.
const ENDINGS: [&str; 6] = ["Error", "Exception", "Failed", "Failure", "Killed", "BackOff"];

#[derive(Clone, Copy)]
enum Meaning {
    Failure,
    FailureBefore(&'static [&'static str]),
    Key,
    Verdict,
    Method,
    Timeout,
    Http,
}

struct Vocabulary {
    meanings: HashMap<u128, Meaning>,
    /// For each two letters, a bit for each length of the words that start with them. This one lookup rules out nearly
    /// every word of a text.
    lengths: [u32; 1 << 10],
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let words = (WORDS.iter().map(|&word| (word, Meaning::Failure)))
        .chain(PHRASES.iter().map(|&(word, next)| (word, Meaning::FailureBefore(next))))
        .chain(KEYS.iter().map(|&word| (word, Meaning::Key)))
        .chain(VERDICTS.iter().map(|&word| (word, Meaning::Verdict)))
        .chain(METHODS.iter().map(|&word| (word, Meaning::Method)))
        .chain([("timeout", Meaning::Timeout), ("http", Meaning::Http)]);
    let mut lengths = [0; 1 << 10];
    words.clone().for_each(|(word, _)| lengths[first_two(word.as_bytes())] |= 1 << word.len());
    Vocabulary { meanings: words.map(|(word, meaning)| (lower_case(word), meaning)).collect(), lengths }
});
static SIGN_FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(SIGNS).expect("there are few signs")
});

/// Whether a line says that something failed. A count of no failures does not, and nor does a file's or a test's name.
pub fn reports_failure(line: &str) -> bool {
    find_failure(line).is_some()
}

/// Whether the value of a field with this name can report a failure that the value alone does not, as `status` can.
pub fn is_telling_name(name: &str) -> bool {
    ["1", "500", "false"].iter().any(|value| field_reports_failure(name, value))
}

/// Whether a record's field says that something failed. It does if it would in a line.
pub fn field_reports_failure(name: &str, value: &str) -> bool {
    reports_failure(&format!("{name}={value}"))
}

/// Where `text` first says that something failed.
pub fn find_failure(text: &str) -> Option<usize> {
    let (bytes, lengths) = (text.as_bytes(), &VOCABULARY.lengths);
    for Range { start, end } in spans::letters(text) {
        // These two tests take no branch that depends on the word.
        let may_be_listed = lengths[first_two(&bytes[start..])] >> (end - start).min(31) & 1 == 1;
        let last = bytes[..end].last_chunk::<4>();
        let may_be_name = ENDINGS.iter().fold(false, |is, ending| is | (ending.as_bytes().last_chunk() == last));
        let word = || Word { before: &text[..start], text: &text[start..end], after: &text[end..] };
        if may_be_listed | may_be_name && word().reports_failure() {
            return Some(start);
        }
    }
    if text.is_ascii() { None } else { SIGN_FINDER.find(text).map(|sign| sign.start()) }
}

/// The first two letters of a word as one number, whatever their case.
fn first_two(word: &[u8]) -> usize {
    word.first_chunk().map_or(0, |[first, second]| usize::from(first & 31) << 5 | usize::from(second & 31))
}

/// The first sixteen letters of a word in lower case, as one number.
fn lower_case(word: &str) -> u128 {
    word.bytes().take(16).fold(0, |letters, letter| letters << 8 | u128::from(letter | 0x20))
}

/// A run of ASCII letters, with the text around it.
struct Word<'a> {
    before: &'a str,
    text: &'a str,
    after: &'a str,
}

impl Word<'_> {
    fn reports_failure(&self) -> bool {
        let next_is = |words: &[&str]| {
            words.iter().any(|word| self.after.get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word)))
        };
        let is_listed = match VOCABULARY.meanings.get(&lower_case(self.text)) {
            Some(Meaning::Failure) => true,
            Some(Meaning::FailureBefore(words)) => next_is(words),
            // With a number after it, it is a setting.
            Some(Meaning::Timeout) => !self.value().starts_with(|first: char| first.is_ascii_digit()),
            Some(Meaning::Http) => {
                // As in `HTTP/1.1" 502`.
                let space = self.after.bytes().take("/1.1\" ".len()).position(|byte| byte == b' ');
                return self.after.starts_with('/') && space.is_some_and(|at| is_server_error(&self.after[at + 1..]));
            }
            Some(Meaning::Verdict) => {
                return self.has_value() && ["false", "False"].iter().any(|no| self.value().starts_with(no));
            }
            Some(Meaning::Method) => {
                let Some(path) = self.after.strip_prefix(" /") else { return false };
                let status = path.bytes().take(LONGEST_PATH).position(|byte| byte == b' ').map(|end| &path[end + 1..]);
                // A larger number may be a size.
                return status.is_some_and(|status| is_server_error(status) && status[..3] <= *"504");
            }
            Some(Meaning::Key) => return is_server_error(self.value()) || self.is_failed_exit(),
            None => {
                return self.text.len() > 5 && ENDINGS.iter().any(|end| self.text.ends_with(end)) && !self.is_denied();
            }
        };
        is_listed && !self.is_in_a_name() && !self.is_denied()
    }

    fn has_value(&self) -> bool {
        self.after.trim_start_matches(['"', '\'']).starts_with([':', '='])
    }

    /// What follows the word as a key.
    fn value(&self) -> &str {
        self.after.trim_start_matches(['"', '\'', ':', '=', ' '])
    }

    /// `exit=1`, `exit status 2`, `exited with code 137`.
    fn is_failed_exit(&self) -> bool {
        let is_exit = !["status", "code", "statuscode"].iter().any(|word| self.text.eq_ignore_ascii_case(word))
            || ["xit ", "xit_", "xited with "].iter().any(|words| self.before.ends_with(words));
        let is_set_apart = self.value().len() < self.after.len();
        is_exit && is_set_apart && self.value().starts_with(|first| ('1'..='9').contains(&first))
    }

    /// Part of a path or an identifier. A constant such as `CONNECTION_REFUSED` is a report all the same.
    fn is_in_a_name(&self) -> bool {
        let is_joined = self.before.ends_with(['/', '\\', '_', '-'])
            || self.before.ends_with("::")
            || matches!(self.after.as_bytes(), [b'/' | b'_', ..] | [b'.' | b'-', b'a'..=b'z', ..] | [b':', b':', ..]);
        is_joined && !self.text.bytes().all(|letter| letter.is_ascii_uppercase())
    }

    /// `0 failed`, `no errors`, `errors=0`, `"error": null`.
    fn is_denied(&self) -> bool {
        let previous = self.before.strip_suffix(' ').and_then(|before| before.rsplit([' ', '(', '[']).next());
        // In `worker 0 failed to start`, the 0 is a name.
        let ends_clause = !matches!(self.after.as_bytes(), [b' ', b'a'..=b'z', ..] | [b':', ..]);
        let value = self.value().split([' ', ',', ';', '}', ')', '\r', '\n']).next().unwrap_or_default();
        let rest = &self.value()[value.len()..];
        let is_key = self.has_value() && (self.after.starts_with('=') || !rest.starts_with(' '));
        matches!(previous, Some("no" | "No" | "without"))
            || previous == Some("0") && ends_clause && self.text.starts_with(char::is_lowercase)
            || is_key && matches!(value, "0" | "null" | "None" | "nil" | "<nil>" | "false" | "False" | "[]")
    }
}

fn is_server_error(text: &str) -> bool {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    digits == 3 && text.starts_with('5')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_are_known_in_many_spellings() {
        for line in [
            "1 failed, 0 passed",
            "IndexError: index 0 is out of range",
            "src/a_b.c:3:1:error: no type",
            "worker 0 failed to start",
            "error: 0 is not a port",
            "connect timed out",
            "Killed (OOM)",
            "web-1   0/1   CrashLoopBackOff",
            "state=CONNECTION_REFUSED",
            "\"GET /cart HTTP/1.1\" 502 157",
            "{\"status\": 503}",
            "{\"success\": false}",
            "INFO GET /api/items/3 500 20ms",
            "process exited with code 137",
            "Verbindung fehlgeschlagen",
            "连接失败",
            "Ошибка чтения",
        ] {
            assert!(reports_failure(line), "{line}");
        }
    }

    #[test]
    fn a_line_of_a_million_bytes_without_a_space_is_read_once() {
        assert!(!reports_failure(&"http/".repeat(200_000)));
    }

    #[test]
    fn names_settings_and_counts_of_nothing_are_not_failures() {
        for line in [
            "test result: ok. 24 passed; 0 failed; 0 ignored",
            "Tests run: 5, Failures: 0, Errors: 0",
            "INFO GET /api/items/3 200 500ms",
            "finished with no errors",
            "{\"error\":null,\"status\":200}",
            "exit=0 timeout=30 release 1.0rc1",
            "\tdocs/disk-failure.md",
            "test_error_page [ 66%]",
            "\"GET /cart HTTP/1.1\" 200 512",
        ] {
            assert!(!reports_failure(line), "{line}");
        }
    }
}
