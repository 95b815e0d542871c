//! Small readers for a log's lines.

use crate::json::Value;

/// The value under these keys, one inside another.
pub(super) fn at<'a>(value: Value<'a>, keys: &[&str]) -> Option<Value<'a>> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}

/// When a line was written, in seconds since 1970.
pub(super) fn time(line: Value<'_>) -> Option<f64> {
    Some(text(line, &["timestamp"]).parse::<jiff::Timestamp>().ok()?.as_millisecond() as f64 / 1000.0)
}

/// The string under these keys. Empty when there is none.
pub(super) fn text<'a>(value: Value<'a>, keys: &[&str]) -> std::borrow::Cow<'a, str> {
    at(value, keys).and_then(Value::as_str).unwrap_or_default()
}
