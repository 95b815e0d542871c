//! The one definition of a failure line. No engine cuts such a line without saying so.

/// Signs, and words outside ASCII, that report a failure wherever they stand.
#[rustfmt::skip]
const SIGNS: &[&str] = &[
    "✗", "✘", "✕", "✖", "❌", "échec", "Échec", "échoué", "błąd", "шибка", "ШИБКА", "错误", "錯誤", "失败", "失敗", "异常", "エラー",
    "오류", "실패",
];
/// How the names of errors and of failed states end, as in `KeyError` and `CrashLoopBackOff`.
const ENDINGS: [&str; 6] = ["Error", "Exception", "Failed", "Failure", "Killed", "BackOff"];

/// Whether a line says that something failed. A count of no failures does not, and nor does a file's or a test's name.
pub fn reports_failure(line: &str) -> bool {
    find_failure(line).is_some()
}

/// Where `text` first says that something failed.
pub fn find_failure(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut end = 0;
    while let Some(skipped) = bytes[end..].iter().position(u8::is_ascii_alphabetic) {
        let start = end + skipped;
        end = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let word = Word { before: &text[..start], text: &text[start..end], after: &text[end..] };
        if word.reports_failure() {
            return Some(start);
        }
    }
    if text.is_ascii() { None } else { SIGNS.iter().filter_map(|sign| text.find(sign)).min() }
}

/// A run of ASCII letters, with the text around it.
struct Word<'a> {
    before: &'a str,
    text: &'a str,
    after: &'a str,
}

impl Word<'_> {
    fn reports_failure(&self) -> bool {
        let mut lower = [0; 16];
        let length = self.text.len().min(lower.len());
        lower.iter_mut().zip(self.text.bytes()).for_each(|(copy, letter)| *copy = letter | 0x20);
        let next_is = |words: &[&str]| {
            words.iter().any(|word| self.after.get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word)))
        };
        #[rustfmt::skip]
        let is_listed = match &lower[..length] {
            b"error" | b"errors" | b"errored" | b"err" | b"fail" | b"fails" | b"failed" | b"failing" | b"failure"
            | b"failures" | b"fatal" | b"panic" | b"panicked" | b"exception" | b"traceback" | b"critical" | b"crit"
            | b"severe" | b"emerg" | b"denied" | b"refused" | b"rejected" | b"killed" | b"died" | b"abort" | b"aborted"
            | b"crash" | b"crashed" | b"segfault" | b"cannot" | b"unable" | b"invalid" | b"missing" | b"unmet"
            | b"undefined" | b"unexpected" | b"conflict" | b"corrupt" | b"corrupted" | b"mismatch" | b"unreachable"
            | b"unavailable" | b"unhealthy" | b"broken" | b"deadlock" | b"forbidden" | b"unauthorized" | b"oom"
            | b"evicted" | b"sigsegv" | b"sigkill" | b"sigabrt" | b"econnrefused" | b"econnreset" | b"etimedout"
            | b"eacces" | b"enospc" | b"fehler" | b"fehlgeschlagen" | b"erreur" | b"erro" | b"errore" | b"fallo"
            | b"falha" | b"fallito" => true,
            // With a number after it, it is a setting.
            b"timeout" => !self.value().starts_with(|first: char| first.is_ascii_digit()),
            b"not" => next_is(&[" ok", " found", " permitted", " allowed", " responding"]),
            b"no" => next_is(&[" such ", " space left"]),
            b"could" => next_is(&[" not "]),
            b"can" | b"couldn" => next_is(&["'t ", "’t "]),
            b"timed" => next_is(&[" out"]),
            b"out" => next_is(&[" of memory"]),
            b"segmentation" => next_is(&[" fault"]),
            b"http" => return self.after.strip_prefix('/').and_then(|rest| rest.split_once(' ')).is_some_and(
                |(version, rest)| version.len() <= 4 && is_server_error(rest),
            ),
            b"status" | b"statuscode" | b"code" | b"exit" | b"exitcode" | b"returncode" | b"rc" => {
                return is_server_error(self.value()) || self.is_failed_exit();
            }
            _ => return length > 5 && ENDINGS.iter().any(|end| self.text.ends_with(end)) && !self.is_denied(),
        };
        is_listed && !self.is_in_a_name() && !self.is_denied()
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
        let is_key = self.after.trim_start_matches(['"', '\'']).starts_with([':', '='])
            && (self.after.starts_with('=') || !rest.starts_with(' '));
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
            "process exited with code 137",
            "Verbindung fehlgeschlagen",
            "连接失败",
            "Ошибка чтения",
        ] {
            assert!(reports_failure(line), "{line}");
        }
    }

    #[test]
    fn names_settings_and_counts_of_nothing_are_not_failures() {
        for line in [
            "test result: ok. 24 passed; 0 failed; 0 ignored",
            "Tests run: 5, Failures: 0, Errors: 0",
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
