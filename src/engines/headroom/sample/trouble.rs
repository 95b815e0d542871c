//! Fields' names that tell of an error.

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
