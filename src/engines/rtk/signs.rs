//! What a line's words say about it: trouble, routine, a log entry, a library's file.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

/// The runs of letters that stand alone, and are not part of a path or an identifier.
fn free_words(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    super::sheet::runs(bytes.len(), |index| bytes[index].is_ascii_alphabetic()).filter_map(move |run| {
        let before = run.start.checked_sub(1).map(|index| bytes[index]);
        let joined = matches!(before, Some(b'/' | b'_' | b'-'))
            || matches!(bytes[run.end..], [b'/' | b'_', ..] | [b'.' | b'-', b'a'..=b'z', ..]);
        (!joined).then(|| &text[run])
    })
}

/// `word` in lower case, or nothing if it is longer than any word that is looked for.
fn lower<'a>(word: &str, buffer: &'a mut [u8; 16]) -> &'a [u8] {
    let Some(copy) = buffer.get_mut(..word.len()) else { return &[] };
    copy.copy_from_slice(word.as_bytes());
    copy.make_ascii_lowercase();
    copy
}

/// Whether the line tells of something that went wrong, or may. It only keeps a line from being cut, so it takes many
/// more words than [`trouble`](crate::engines::trouble), whose verdict the model is told.
pub fn is_alarm(text: &str) -> bool {
    let alarming = |word: &str| {
        #[rustfmt::skip]
        let listed = matches!(
            lower(word, &mut [0; 16]),
            b"error" | b"errors" | b"err" | b"fail" | b"fails" | b"failed" | b"failing" | b"failure" | b"failures"
                | b"fatal" | b"panic" | b"panicked" | b"exception" | b"traceback" | b"warn" | b"warning" | b"warnings"
                | b"critical" | b"crit" | b"severe" | b"alert" | b"emerg" | b"denied" | b"refused" | b"rejected"
                | b"timeout" | b"timed" | b"killed" | b"abort" | b"aborted" | b"crash" | b"crashed" | b"segfault"
                | b"cannot" | b"unable" | b"not" | b"invalid" | b"missing" | b"unmet" | b"undefined" | b"unexpected"
                | b"conflict" | b"corrupt" | b"corrupted" | b"deprecated" | b"mismatch" | b"unreachable" | b"broken"
                | b"unhealthy" | b"extraneous" | b"vulnerable" | b"deadlock" | b"forbidden" | b"unauthorized" | b"oom"
        );
        listed || ["Error", "Exception", "Warning"].iter().any(|end| word.ends_with(end))
    };
    free_words(text).any(alarming) || !text.is_ascii() && text.contains(['✗', '✘', '✕', '✖', '❌', '⚠'])
}

/// Where the first time of day in the start of a line is.
fn clock(text: &str) -> Option<usize> {
    let head = &text.as_bytes()[..text.len().min(80)];
    memchr::memchr_iter(b':', head).filter_map(|colon| colon.checked_sub(2)).find(|&start| {
        matches!(
            head[start..],
            [b'0'..=b'2', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', ..]
        )
    })
}

/// Where the time of day is, in a line that starts with a timestamp.
pub fn leading_clock(text: &str) -> Option<usize> {
    clock(text).filter(|&start| {
        let date = &text[..start];
        start <= 20 && date.bytes().filter(u8::is_ascii_alphabetic).count() <= 4 && !date.contains([':', '"'])
    })
}

/// Whether the line is a log's entry: it has a time of day or a level near its start.
pub fn is_logged(text: &str) -> bool {
    // `Modified: 2024-01-06 18:08:08` is a record's field.
    let is_field =
        || text.split_ascii_whitespace().next().is_some_and(|word| word.ends_with(':') && !word.contains('"'));
    clock(text).is_some() && !is_field() || has_level(text)
}

/// Whether one of the line's first words is a log level or a request's method.
pub fn has_level(text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(80)];
    let is_level = |word: &str| match word {
        "INFO" | "DEBUG" | "TRACE" | "NOTICE" | "WARN" | "LOG" | "GET" | "POST" => true,
        "info" | "debug" => introduces_level(&head[..word.as_ptr().addr() - head.as_ptr().addr()]),
        _ => false,
    };
    free_words(head).any(is_level) && !starts_with_location(head)
}

/// Whether a level may follow `before`: a program's name at most, a time, a bracket or a field's name.
fn introduces_level(before: &str) -> bool {
    let key = before.trim_end_matches(['"', ':', '=', ' ']);
    before.trim_ascii_end().bytes().all(|byte| byte.is_ascii_lowercase())
        || before.ends_with(['[', '<'])
        || ["level", "lvl", "severity"].iter().any(|name| key.ends_with(name))
        || clock(before).is_some()
}

/// Whether the first word is `path:12`, `path:12:5:` or `12:5`. A level after that is a finding's severity.
fn starts_with_location(text: &str) -> bool {
    let first = text.split_ascii_whitespace().next().unwrap_or_default();
    let Some((path, place)) = first.split_once(':') else { return false };
    let is_address = path.contains('.') && !path.bytes().any(|byte| byte.is_ascii_alphabetic());
    place.starts_with(|c: char| c.is_ascii_digit()) && !is_address && clock(text).is_none()
}

/// Where runtimes, the system and installed packages are.
#[rustfmt::skip]
const PLACES: &[&str] = &[
    "site-packages/", "site-packages\\", "dist-packages/", "/lib/python", "<frozen ", "node_modules/",
    "node_modules\\", "(node:", "at node:", "at async node:", "(<anonymous>)", "/rustc/", "/.cargo/registry/",
    "/.rustup/", "/usr/include/", "/usr/lib/", "/lib/x86_64-", "/lib/aarch64-", "/include/c++/", "/sysdeps/",
    "/csu/", "libsanitizer/", "__libc_start", "/go/src/runtime/", "/go/src/testing/", "/go/src/net/",
    "/go/src/reflect/", "/pkg/mod/", "/gems/", "/lib/ruby/", "<internal:", "/vendor/", "at java.", "at javax.",
    "at jakarta.", "at jdk.", "at sun.", "at com.sun.", "at kotlin.", "at kotlinx.", "at scala.", "at android.",
    "at org.junit.", "at org.springframework.", "at org.apache.", "at org.gradle.", "at org.hibernate.",
    "at org.eclipse.", "at org.mockito.", "at io.netty.", "at reactor.", "at System.", "at Microsoft.",
    " std::", " core::", " std[", " core[", " <core", " <std", " <alloc", "__rust", " _start", "<unknown>",
];

static PLACE_FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| AhoCorasick::new(PLACES).expect("a few short patterns"));

/// Whether a frame or a location is in one of the [`PLACES`].
pub fn is_library(text: &str) -> bool {
    PLACE_FINDER.is_match(text)
}

pub fn prepare() {
    LazyLock::force(&PLACE_FINDER);
}
