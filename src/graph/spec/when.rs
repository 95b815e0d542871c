//! A stage's `when`: which blocks it works on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::block::{Kind, Origin, Role};

/// Conditions on a block. All that are given must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct When {
    /// It is of one of these kinds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kind: Vec<Kind>,
    /// It is from one of these roles.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub role: Vec<Role>,
    /// It is the result of one of these tools, in any letter case. A final `*` matches any ending.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool: Vec<String>,
    /// It has at least this many bytes, before any stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_bytes: Option<usize>,
    /// It has at most this many bytes, before any stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_bytes: Option<usize>,
}

impl When {
    pub fn is_always(&self) -> bool {
        *self == Self::default()
    }

    pub fn picks(&self, origin: &Origin, kind: Kind, bytes: usize) -> bool {
        let tool = origin.tool.as_str();
        let is_named = |pattern: &String| match pattern.strip_suffix('*') {
            Some(prefix) => tool.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)),
            None => tool.eq_ignore_ascii_case(pattern),
        };
        (self.kind.is_empty() || self.kind.contains(&kind))
            && (self.role.is_empty() || self.role.contains(&origin.role))
            && (self.tool.is_empty() || self.tool.iter().any(is_named))
            && (self.min_bytes.unwrap_or(0)..=self.max_bytes.unwrap_or(usize::MAX)).contains(&bytes)
    }
}
