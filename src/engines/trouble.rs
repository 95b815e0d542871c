//! Words that tell of an error.

/// Whether a line says that something failed. A count of no failures does not, and nor does a file's or a test's name.
pub fn reports_failure(line: &str) -> bool {
    let is_zero = |clause: &str| clause.split([' ', '=', ':']).any(|word| word == "0");
    let is_trouble = |word: &str| word != "critical" && !word.contains(['/', '_']) && has_error_word(word);
    let reports = |clause: &str| {
        let says_so = clause.contains("timed out") || clause.split([' ', '\t', ':', '"']).any(is_trouble);
        says_so && (clause.len() > 16 || !is_zero(clause))
    };
    ["FAIL", "not ok", "✗", "✕"].iter().any(|sign| line.contains(sign))
        || has_error_word(line) && line.split([',', ';']).any(reports)
}

pub fn has_error_word(text: &str) -> bool {
    find_error_word(text).is_some()
}

/// Only whole words in their usual cases count, so that random letters do not. `KeyError` is two words.
pub fn find_error_word(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();

    let mut previous = 0_u8;
    bytes.array_windows::<4>().enumerate().position(|(at, start)| {
        let follows_lower = std::mem::replace(&mut previous, start[0]).is_ascii_lowercase();
        if !(start[0].is_ascii_uppercase() | (start[0].is_ascii_lowercase() & !follows_lower)) {
            return false;
        }
        let endings: &[&str] = match &start.map(|letter| letter | 0x20) {
            b"erro" => &["r", "rs", "red"],
            b"abor" => &["ted"],
            b"fail" => &["", "ed", "ure", "ures", "ing"],
            b"fata" => &["l"],
            b"exce" => &["ption"],
            b"pani" => &["c", "cked"],
            b"crit" => &["ical"],
            b"cras" => &["h", "hed"],
            b"time" => &["out", "d out"],
            b"deni" => &["ed"],
            b"refu" => &["sed"],
            b"trac" => &["eback"],
            b"unhe" => &["althy"],
            _ => return false,
        };
        endings.iter().any(|ending| {
            let end = at + 4 + ending.len();
            bytes.get(at + 1..end).is_some_and(|rest| {
                let is_one_case = !rest.iter().any(u8::is_ascii_uppercase) || !rest.iter().any(u8::is_ascii_lowercase);
                is_one_case
                    && rest[3..].eq_ignore_ascii_case(ending.as_bytes())
                    && !bytes.get(end).is_some_and(u8::is_ascii_lowercase)
            })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_of_no_failures_is_not_a_failure() {
        assert!(!reports_failure("test result: ok. 24 passed; 0 failed; 0 ignored"));
        assert!(reports_failure("1 failed, 0 passed") && reports_failure("IndexError: index 0 is out of range"));
    }

    #[test]
    fn a_name_is_not_a_failure() {
        assert!(!reports_failure("\tdocs/disk-failure.md") && !reports_failure("test_error_page [ 66%]"));
        assert!(reports_failure("src/a_b.c:3:1:error: no such type") && reports_failure("connect timed out"));
    }
}
