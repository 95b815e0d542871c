//! Names and words that tell of an error.

/// How a field's name says that its value is bad news.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Signal {
    #[default]
    None,
    /// Any value but a blank, zero or false, as in `error`.
    AnyValue,
    HttpStatus,
    /// False, as in `success`.
    False,
}

impl Signal {
    pub fn of(path: &str) -> Self {
        let name = path.rsplit('.').next().unwrap_or_default().to_lowercase().replace(['_', '-', '"'], "");
        match name.as_str() {
            "err" | "exception" | "failures" | "failed" | "exitcode" => Self::AnyValue,
            name if name.starts_with("error") || name.ends_with("error") => Self::AnyValue,
            "status" | "statuscode" | "httpstatus" => Self::HttpStatus,
            "ok" | "success" | "passed" | "healthy" | "ready" | "valid" => Self::False,
            _ => Self::None,
        }
    }
}

/// Only whole words in their usual cases count, so that random letters do not. `KeyError` is two words.
pub fn has_error_word(text: &str) -> bool {
    let bytes = text.as_bytes();

    let mut previous = 0_u8;
    bytes.array_windows::<4>().enumerate().any(|(at, start)| {
        let follows_lower = std::mem::replace(&mut previous, start[0]).is_ascii_lowercase();
        if !(start[0].is_ascii_uppercase() | (start[0].is_ascii_lowercase() & !follows_lower)) {
            return false;
        }
        let endings: &[&str] = match &start.map(|letter| letter | 0x20) {
            b"erro" => &["r", "rs", "red"],
            b"fail" => &["ed", "ure", "ures", "ing"],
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
