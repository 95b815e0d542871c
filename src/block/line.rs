//! The one answer each to whether a line is program source, and whether it is a log's entry.

use std::ops::Range;

use crate::text::runs;

/// A log's entry has its time or its level within this many bytes.
const HEAD: usize = 64;

pub fn is_code(line: &str) -> bool {
    let text = line.trim_ascii();
    let name = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.$#".contains(byte)).count();
    let (word, rest) = text.split_at(name);
    // Bytecode and numbered frames end as statements do.
    if word.starts_with(|first: char| first.is_ascii_digit()) || word == "at" {
        return false;
    }
    #[rustfmt::skip]
    let has_keyword = match word {
        "def" | "class" | "fn" | "func" | "function" | "pub" | "let" | "const" | "var" | "return" | "import" | "export"
        | "assert" | "async" | "await" | "raise" | "impl" | "use" | "package" | "from" | "if" | "elif" | "for" | "while"
        | "with" | "#include" | "#define" => rest.starts_with(' ') && !is_row_of_figures(rest),
        "else" | "try" | "except" => true,
        _ => word.starts_with("self."),
    };
    // `Suite#case = 0.01 s` is a test's name.
    let is_variable = || word.split_once('#').is_none_or(|(before, _)| before.is_empty() || before.ends_with('.'));
    let after_index = if rest.starts_with('[') { rest.split_once(']').map_or(rest, |(_, rest)| rest) } else { rest };
    let assigns = name > 0
        && after_index.starts_with(' ')
        && ["= ", ":= ", "+= "].iter().any(|sign| after_index.trim_ascii_start().starts_with(sign))
        && is_variable();
    let has_punctuation = text.ends_with(['{', ';'])
        || name <= 1 && ["}", "//", "/*", "#!/", "\"\"\"", "</"].iter().any(|start| text.starts_with(start));
    has_keyword || assigns || has_punctuation
}

/// `import time: 135 | 781 | os` is no import.
fn is_row_of_figures(text: &str) -> bool {
    text.split('|').skip(1).any(|cell| cell.trim_ascii().parse::<f64>().is_ok())
}

/// Whether the line has a time of day or a level near its start.
pub fn is_log_entry(line: &str) -> bool {
    // `Modified: 2024-01-06 18:08:08` is a record's field.
    let is_field =
        || line.split_ascii_whitespace().next().is_some_and(|word| word.ends_with(':') && !word.contains('"'));
    timestamp(line).is_some() && !is_field() || has_level(&line[..line.floor_char_boundary(HEAD)])
}

/// Where the first time of day near the start of a line is, with about the date before it and its fraction and zone.
pub fn timestamp(line: &str) -> Option<Range<usize>> {
    let bytes = line.as_bytes();
    let colons = memchr::memchr_iter(b':', &bytes[..bytes.len().min(HEAD)]);
    let clock = colons.filter_map(|colon| colon.checked_sub(2)).find(|&start| {
        matches!(
            bytes[start..],
            [b'0'..=b'2', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', ..]
        )
    })?;
    let length = bytes[clock..].iter().take_while(|byte| byte.is_ascii_digit() || b":.,+-".contains(byte)).count();
    Some(clock.saturating_sub("2025-01-01T".len())..clock + length)
}

fn has_level(head: &str) -> bool {
    let bytes = head.as_bytes();
    runs(bytes.len(), |at| bytes[at].is_ascii_alphanumeric() || b"_/-.".contains(&bytes[at])).any(|word| {
        let before = &head[..word.start];
        let key = before.trim_end_matches(['"', ':', '=', ' ']);
        match &head[word] {
            "INFO" | "DEBUG" | "TRACE" | "NOTICE" | "WARN" | "WARNING" | "LOG" => true,
            // A linter's finding may have the severity `info` too, but after its location.
            "info" | "debug" | "trace" | "warn" => {
                before.is_empty()
                    || before.ends_with('[')
                    || ["level", "lvl", "severity"].iter().any(|it| key.ends_with(it))
            }
            _ => false,
        }
    })
}
