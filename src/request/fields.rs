//! Small readers for the members of a request's objects. A member of the wrong type counts as absent.

use std::borrow::Cow;

use crate::block::Role;
use crate::json::{Type, Value};

/// The strings of a content field: itself, or its text parts. Citations point into a part's text, so it is left out.
pub(super) fn texts(content: Option<Value<'_>>) -> impl Iterator<Item = Value<'_>> {
    let is_text = |part: &Value<'_>| {
        matches!(&*field(*part, "type"), "text" | "input_text" | "output_text") && !has(*part, "citations")
    };
    let parts = content.into_iter().flat_map(Value::elements).filter(is_text).filter_map(|part| part.get("text"));
    content.into_iter().chain(parts).filter(|text| text.kind() == Type::String)
}

/// A member that is a string. Empty when there is none.
pub(crate) fn field<'a>(object: Value<'a>, key: &str) -> Cow<'a, str> {
    object.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// The elements of a member that is an array.
pub(crate) fn list<'a>(object: Value<'a>, key: &str) -> impl Iterator<Item = Value<'a>> + Clone + use<'a> {
    object.get(key).into_iter().flat_map(Value::elements)
}

/// Whether a member is there, and is not null, false or an empty array.
pub(crate) fn has(object: Value<'_>, key: &str) -> bool {
    object.get(key).is_some_and(|value| match value.kind() {
        Type::Array => value.elements().next().is_some(),
        _ => !matches!(value.raw(), "null" | "false"),
    })
}

/// Whether a call or a result belongs to code that the provider runs, which calls tools on the model's behalf.
pub(super) fn has_program_caller(item: Value<'_>) -> bool {
    item.get("caller").is_some_and(|caller| caller.kind() == Type::Object && field(caller, "type") != "direct")
}

pub(super) fn role_named(name: &str) -> Role {
    match name {
        "assistant" | "model" => Role::Assistant,
        "system" | "developer" => Role::System,
        "tool" | "function" => Role::Tool,
        _ => Role::User,
    }
}
