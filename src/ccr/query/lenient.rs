//! Parameters as callers send them: a URL makes every number a string, and a model may leave a string's quotes off.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        Value::Array(_) | Value::Object(_) => Err(D::Error::custom("expected a string or a number")),
        scalar => Ok(Some(scalar.to_string())),
    }
}

pub fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    let parse = |text: String| text.parse().map_err(|_| D::Error::custom(format!("{text:?} is not a count, like 20")));
    text(deserializer)?.filter(|text| !text.is_empty()).map(parse).transpose()
}

pub fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    match text(deserializer)?.as_deref() {
        Some("true" | "True" | "1") => Ok(Some(true)),
        Some("false" | "False" | "0" | "") | None => Ok(None),
        Some(other) => Err(D::Error::custom(format!("{other:?} is not true or false"))),
    }
}
