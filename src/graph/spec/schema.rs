//! The JSON Schema of a pipeline file, made from the types that read one.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::file::{INPUT, STAGE_LISTS, Spec};
use super::plan::MAX_STAGES;
use crate::engines::{Definition, Registry};

/// In draft 7, which editors know best. What only the whole graph shows, such as a cycle, is left to `wring validate`.
pub fn schema(registry: &Registry) -> Value {
    let mut schema = settings().into_generator().into_root_schema_for::<Spec>().to_value();
    schema["title"] = "tokenwring pipeline".into();
    or_one(&mut schema["properties"]["output"], json!({ "minItems": 1, "uniqueItems": true }));

    let stages = &mut schema["properties"]["stages"];
    stages["maxProperties"] = MAX_STAGES.into();
    stages["propertyNames"] = json!({ "not": { "const": INPUT } });

    let stage = &mut stages["additionalProperties"];
    for list in STAGE_LISTS {
        let limits = if list == "/inputs" { json!({ "minItems": 1, "uniqueItems": true }) } else { json!({}) };
        or_one(stage.pointer_mut(&list.replace('/', "/properties/")).expect("a stage has this list"), limits);
    }
    // A key with nothing after it says nothing.
    for key in ["when", "config"] {
        stage["properties"][key]["type"] = json!(["object", "null"]);
    }
    let choice = |engine: &Definition| json!({ "const": engine.name, "description": engine.summary });
    stage["properties"]["engine"]["oneOf"] = registry.iter().map(choice).collect();
    stage["allOf"] = registry.iter().map(config_of).collect();
    schema
}

fn settings() -> SchemaSettings {
    SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true)
}

/// The rule that a stage with this engine has its options.
fn config_of(engine: &Definition) -> Value {
    let mut config = (engine.schema)(settings().with(|settings| settings.meta_schema = None)).to_value();
    config["type"] = json!(["object", "null"]);
    config["properties"]["enabled"] =
        json!({ "description": "With false, blocks pass through unchanged.", "type": "boolean", "default": true });
    json!({
        "if": { "properties": { "engine": { "const": engine.name } }, "required": ["engine"] },
        "then": { "properties": { "config": config } },
    })
}

/// A list of one may be written as its element.
fn or_one(list: &mut Value, mut many: Value) {
    (many["type"], many["items"]) = ("array".into(), list["items"].clone());
    *list = json!({ "description": list["description"], "anyOf": [many, list["items"]] });
}
