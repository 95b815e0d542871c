//! A stage's `when`: which blocks it works on.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::json;

use crate::block::{Kind, Origin, Role};

/// Conditions on a block. All that are given must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct When {
    /// It is of one of these kinds, and of none that has `!` before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kind: Vec<Term<Kind>>,
    /// It is from one of these roles, and from none that has `!` before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub role: Vec<Term<Role>>,
    /// It is the result of one of these tools, and of none that has `!` before it. Letter case does not matter, and a
    /// final `*` matches any ending.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool: Vec<Term<String>>,
    /// It has at least this many bytes, before any stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_bytes: Option<usize>,
    /// It has at most this many bytes, before any stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_bytes: Option<usize>,
}

/// One element of a condition's list: `log` includes logs, and `!log` excludes them.
#[derive(Debug, Clone, PartialEq)]
pub struct Term<T> {
    pub value: T,
    pub excludes: bool,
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
        holds(&self.kind, |it| *it == kind)
            && holds(&self.role, |it| *it == origin.role)
            && holds(&self.tool, is_named)
            && (self.min_bytes.unwrap_or(0)..=self.max_bytes.unwrap_or(usize::MAX)).contains(&bytes)
    }
}

/// The values that a list includes by name.
pub(super) fn included<T>(terms: &[Term<T>]) -> impl Iterator<Item = &T> {
    terms.iter().filter(|term| !term.excludes).map(|term| &term.value)
}

/// An exclusion always wins. A list that includes nothing by name includes everything else.
fn holds<T>(terms: &[Term<T>], matches: impl Fn(&T) -> bool) -> bool {
    !terms.iter().any(|term| term.excludes && matches(&term.value))
        && (included(terms).next().is_none() || included(terms).any(matches))
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Term<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // YAML reads a bare `!log` as a tag with no value.
        let word = Option::<String>::deserialize(deserializer)?.unwrap_or_default();
        let (name, excludes) = word.strip_prefix('!').map_or((&*word, false), |name| (name.trim_start(), true));
        if name.is_empty() {
            return Err(de::Error::custom("a name is missing: to exclude one, put it in quotes, as in \"!name\""));
        }
        T::deserialize(name.into_deserializer()).map(|value| Self { value, excludes })
    }
}

impl<T: Serialize> Serialize for Term<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sign = if self.excludes { "!" } else { "" };
        serializer.collect_str(&format_args!("{sign}{}", name(&self.value)))
    }
}

/// A kind, a role or a tool, as a file spells it.
pub(super) fn name(value: &impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_owned()
}

impl<T: JsonSchema> JsonSchema for Term<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}Term", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let excluded = json!({ "description": "Excludes what follows the `!`.", "type": "string", "pattern": "^!." });
        schemars::json_schema!({ "anyOf": [generator.subschema_for::<T>(), excluded] })
    }
}
