//! Edits to JSON, which may have comments.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

pub fn parse(text: &str) -> anyhow::Result<CstRootNode> {
    Ok(CstRootNode::parse(text, &Default::default())?)
}

/// `None` if one of the parents is no object.
pub fn set(root: &CstRootNode, parents: &[String], name: &str, value: &Value) -> Option<()> {
    let object = object(root, parents)?;
    match object.get(name) {
        Some(property) => property.set_value(input(value)),
        None => drop(object.append(name, input(value))),
    }
    Some(())
}

/// `None` if there is something else than a list.
pub fn add_item(root: &CstRootNode, parents: &[String], name: &str, item: &Value) -> Option<()> {
    object(root, parents)?.array_value_or_create(name)?.append(input(item));
    Some(())
}

/// Removes a member of an object, or an item of a list.
pub fn remove(root: &CstRootNode, parents: &[String], name: &str) -> Option<()> {
    let parent = find(root, parents)?;
    match parent.as_object() {
        Some(object) => object.get(name)?.remove(),
        None => child(parent, name)?.remove(),
    }
    Some(())
}

/// Whether there is a list or an object with nothing in it, not even a comment.
pub fn is_empty(root: &CstRootNode, keys: &[String]) -> bool {
    let text = find(root, keys).map(|node| node.to_string().replace(char::is_whitespace, ""));
    matches!(text.as_deref(), Some("{}" | "[]"))
}

fn find(root: &CstRootNode, keys: &[String]) -> Option<CstNode> {
    keys.iter().try_fold(root.value()?, |node, key| child(node, key))
}

fn child(node: CstNode, key: &str) -> Option<CstNode> {
    match node.as_array() {
        Some(list) => list.elements().into_iter().nth(key.parse().ok()?),
        None => node.as_object()?.get(key)?.value(),
    }
}

fn object(root: &CstRootNode, keys: &[String]) -> Option<CstObject> {
    keys.iter().try_fold(root.object_value_or_set(), |object, key| object.object_value_or_create(key))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
