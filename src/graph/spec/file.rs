//! A pipeline file, as it is written.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::when::When;

/// The name by which a stage reads the request's own blocks.
pub(super) const INPUT: &str = "input";

/// What is wrong with a pipeline or its options: the place, the cause and the way out.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

/// A tokenwring pipeline: a graph of stages with no cycle.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// What the pipeline is for.
    #[serde(default)]
    pub description: String,
    /// The stages, by name.
    #[schemars(with = "BTreeMap<String, StageSpec>")]
    pub stages: Map<String, Value>,
    /// The stages whose text is sent. Of several, the one with the fewest tokens is.
    pub output: Vec<String>,
}

/// One engine at one place in the graph.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StageSpec {
    /// The engine that it runs.
    pub engine: String,
    /// The stages that it reads from, or `input`. Of several, it takes the version with the fewest tokens.
    pub inputs: Vec<String>,
    /// The blocks that it works on. The others pass through unchanged.
    #[serde(default)]
    pub when: When,
    /// How many blocks may wait for each worker before senders must wait.
    #[serde(default = "default_capacity")]
    #[schemars(range(min = 1, max = MAX_CAPACITY))]
    pub capacity: usize,
    /// How many threads run it.
    #[serde(default = "one")]
    #[schemars(range(min = 1, max = MAX_WORKERS))]
    pub workers: usize,
    /// The engine's options.
    #[serde(default)]
    pub config: Map<String, Value>,
}

/// Where a stage has lists.
pub(super) const STAGE_LISTS: [&str; 4] = ["/inputs", "/when/kind", "/when/role", "/when/tool"];
pub(super) const MAX_CAPACITY: usize = 65_536;
pub(super) const MAX_WORKERS: usize = 64;

fn default_capacity() -> usize {
    64
}

fn one() -> usize {
    1
}

impl Spec {
    pub(super) fn from_yaml(yaml: &str) -> Result<Self, String> {
        let mut value: Value = serde_saphyr::from_str(yaml).map_err(|error| error.to_string())?;
        if !value.is_object() {
            return Err("expected the keys `stages` and `output`".into());
        }
        if is_filter_file(&value) {
            return Err("it is a filter file, and not a pipeline: give it to --filters".into());
        }
        enlist(value.get_mut("output"));
        crate::typed(value)
    }

    /// The engines one after another. An engine's second stage is `name-2`.
    pub(super) fn chain(engines: &[impl AsRef<str>]) -> Self {
        let mut stages = Map::new();
        let mut last = INPUT.to_owned();
        for (at, engine) in engines.iter().map(AsRef::as_ref).enumerate() {
            let name = match engines[..at].iter().filter(|earlier| earlier.as_ref() == engine).count() {
                0 => engine.to_owned(),
                earlier => format!("{engine}-{}", earlier + 1),
            };
            stages.insert(name.clone(), serde_json::json!({ "engine": engine, "inputs": [last] }));
            last = name;
        }
        Self { description: String::new(), stages, output: vec![last] }
    }
}

impl StageSpec {
    pub(super) fn from_value(mut value: Value) -> Result<Self, String> {
        for list in STAGE_LISTS {
            enlist(value.pointer_mut(list));
        }
        // `config:` with nothing after it says nothing.
        if let Some(fields) = value.as_object_mut() {
            fields.retain(|_, field| !field.is_null());
        }
        crate::typed(value)
    }
}

/// Whether a YAML document holds filters, which are easily given in a pipeline's place.
pub fn is_filter_file(document: &Value) -> bool {
    document.get("filters").is_some() && document.get("stages").is_none()
}

/// A list of one may be written as its element.
fn enlist(value: Option<&mut Value>) {
    if let Some(one @ (Value::String(_) | Value::Null)) = value {
        *one = Value::Array(vec![one.take()]);
    }
}

/// " (did you mean `x`?)" for a near miss, and otherwise the choices.
pub(crate) fn suggest<'a>(wrong: &str, choices: impl Iterator<Item = &'a str> + Clone) -> String {
    let distance = |choice: &&str| strsim::damerau_levenshtein(&wrong.to_lowercase(), choice);
    match choices.clone().filter(|choice| choice.len().abs_diff(wrong.len()) <= 2).min_by_key(distance) {
        Some(near) if distance(&near) <= 2 => format!("(did you mean `{near}`?)"),
        _ => format!("(choose from {})", choices.collect::<Vec<_>>().join(", ")),
    }
}
