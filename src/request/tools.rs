//! Whether a request gives the model a way to redeem a marker.

use crate::json::Value;

/// The keys under which the four formats nest their tools. Schemas and descriptions are not among them: a tool that
/// only mentions `ccrRetrieve` does not retrieve.
const GROUPS: [&str; 6] = ["function", "custom", "tool", "tools", "functionDeclarations", "function_declarations"];

/// Whether `tools`, which is one tool or any group of them, has `ccrRetrieve` under any prefix.
pub(super) fn offer_retrieval(tools: Value<'_>) -> bool {
    tools.elements().any(offer_retrieval)
        || tools.members().any(|(key, value)| {
            if key.is("name") {
                value
                    .as_str()
                    .is_some_and(|name| name.to_ascii_lowercase().replace(['_', '-'], "").ends_with("ccrretrieve"))
            } else {
                GROUPS.iter().any(|group| key.is(group)) && offer_retrieval(value)
            }
        })
}
