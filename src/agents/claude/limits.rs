//! An organisation's limits on Claude Code's features, as in its `policy-limits.json`.
//!
//! Nearly every organisation has this file, and most of what it says is no rule that a proxy could switch off. What is
//! known to be harmless is listed here, and anything else counts as a rule.

use serde_json::Value;

use crate::agents::config;

/// Features that a base URL turns off anyway: Remote Control, the set-up for the web, and Artifacts.
const OFF_BEHIND_A_BASE_URL: [&str; 3] = ["allow_remote_control", "allow_quick_web_setup", "allow_cobalt_plinth"];

/// Whether a proxy, behind which Claude Code ignores these limits, would switch a rule off.
pub fn has_rule(limits: &Value) -> bool {
    !limits.is_object()
        || config::members(limits).any(|(section, content)| match section.as_str() {
            "restrictions" if content.is_object() => config::members(content).any(is_rule),
            "defaults" if content.is_object() => {
                config::members(content).any(|(name, _)| name != "remote_control_at_startup")
            }
            _ => !content.is_null() && content.as_array().is_none_or(|items| !items.is_empty()),
        })
}

/// `allowed` says whether a feature may be used, or for `enforce_…` and `require_…`, whether the rule is on.
fn is_rule((name, restriction): (&String, &Value)) -> bool {
    match (name.split('_').next(), restriction["allowed"].as_bool()) {
        (Some("allow"), Some(is_allowed)) => !is_allowed && !OFF_BEHIND_A_BASE_URL.contains(&name.as_str()),
        (Some("enforce" | "require"), Some(is_on)) => is_on,
        _ => true,
    }
}
