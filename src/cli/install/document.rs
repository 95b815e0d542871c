//! A client's settings file, edited in memory so that its comments and layout stay.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use super::disk;
use crate::cli::clients::config;
use crate::text::without_bom;

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// With or without comments.
    Json,
    Toml,
    Dotenv,
}

pub struct Document {
    pub path: PathBuf,
    syntax: Syntax,
    /// The file as it was read, if it was there, and the settings in it.
    pub original: Option<String>,
    original_value: Value,
    /// With no byte-order mark, and with `\n` where the file has `\r\n` throughout.
    text: String,
}

impl Document {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let syntax = match path.extension() {
            Some(extension) if extension == "toml" => Syntax::Toml,
            Some(_) => Syntax::Json,
            None => Syntax::Dotenv,
        };
        let original = disk::read(path)?;
        let text = without_bom(original.as_deref().unwrap_or_default());
        let text = if is_crlf(text) { text.replace("\r\n", "\n") } else { text.into() };
        let document = Self { path: path.into(), syntax, original, original_value: Value::Null, text };
        let original_value = document.value().with_context(|| format!("{} is broken", path.display()))?;
        Ok(Self { original_value, ..document })
    }

    pub fn value(&self) -> anyhow::Result<Value> {
        Ok(match self.syntax {
            Syntax::Json => {
                let value = self.json()?.to_serde_value().unwrap_or(json!({}));
                ensure!(value.is_object(), "it holds no JSON object");
                value
            }
            // The error's own text quotes the line, which may hold a credential.
            Syntax::Toml => toml_edit::de::from_str(&self.text).map_err(|error| {
                let before = error.span().and_then(|span| self.text.get(..span.start)).unwrap_or_default();
                anyhow::anyhow!("{} on line {}", error.message(), before.split('\n').count())
            })?,
            Syntax::Dotenv => config::dotenv(&self.text),
        })
    }

    pub fn has_changed(&self) -> bool {
        self.value().is_ok_and(|value| value != self.original_value)
    }

    /// Whether it has neither settings nor comments.
    pub fn is_blank(&self) -> bool {
        self.text.chars().all(|character| character.is_whitespace() || "{}".contains(character))
    }

    /// The text to save, with the original's byte-order mark and line ends.
    pub fn contents(&self) -> String {
        let original = self.original.as_deref().unwrap_or_default();
        let mark = &original[..original.len() - without_bom(original).len()];
        mark.to_owned() + &if is_crlf(original) { self.text.replace('\n', "\r\n") } else { self.text.clone() }
    }

    /// Sets the value that `keys` lead to, or with `None` removes it.
    pub fn set(&mut self, keys: &[String], value: Option<&Value>) -> anyhow::Result<()> {
        let (name, parents) = keys.split_last().context("a setting needs a name")?;
        self.text = match self.syntax {
            Syntax::Json => self.edit_json(parents, |object| {
                match (object.get(name), value) {
                    (Some(property), Some(value)) => property.set_value(json_input(value)),
                    (Some(property), None) => property.remove(),
                    (None, Some(value)) => drop(object.append(name, json_input(value))),
                    (None, None) => {}
                }
                Some(())
            })?,
            Syntax::Toml => self.set_toml(parents, name, value)?,
            Syntax::Dotenv => self.set_variable(name, value.and_then(Value::as_str))?,
        };
        Ok(())
    }

    /// Adds an item to a JSON list, or removes it.
    pub fn set_item(&mut self, keys: &[String], item: &Value, is_present: bool) -> anyhow::Result<()> {
        let (name, parents) = keys.split_last().context("a setting needs a name")?;
        self.text = self.edit_json(parents, |object| {
            let list = object.array_value_or_create(name)?;
            match list.elements().into_iter().find(|element| element.to_serde_value().as_ref() == Some(item)) {
                Some(element) if !is_present => element.remove(),
                None if is_present => drop(list.append(json_input(item))),
                _ => {}
            }
            Some(())
        })?;
        Ok(())
    }

    fn json(&self) -> anyhow::Result<CstRootNode> {
        Ok(CstRootNode::parse(&self.text, &Default::default())?)
    }

    fn edit_json(&self, keys: &[String], edit: impl FnOnce(&CstObject) -> Option<()>) -> anyhow::Result<String> {
        let root = self.json()?;
        let object = keys.iter().try_fold(root.object_value_or_set(), |object, key| object.object_value_or_create(key));
        object.as_ref().and_then(edit).with_context(|| self.wrong_type(keys))?;
        Ok(root.to_string())
    }

    fn set_toml(&self, parents: &[String], name: &str, value: Option<&Value>) -> anyhow::Result<String> {
        let mut document: DocumentMut = self.text.parse()?;
        let mut parent = document.as_item_mut();
        for key in parents {
            let mut table = Table::new();
            table.set_implicit(true);
            parent = parent
                .as_table_like_mut()
                .with_context(|| self.wrong_type(parents))?
                .entry(key)
                .or_insert(table.into());
        }
        let takes_sections = parent.is_table();
        let table = parent.as_table_like_mut().with_context(|| self.wrong_type(parents))?;
        match (value.map(config::toml_value).transpose()?, table.get_mut(name).and_then(Item::as_value_mut)) {
            (None, _) => drop(table.remove(name)),
            (Some(toml_edit::Value::InlineTable(new)), None) if takes_sections => {
                table.insert(name, new.into_table().into());
            }
            (Some(mut new), Some(old)) => {
                // The comment after the value.
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            (Some(new), None) => drop(table.insert(name, new.into())),
        }
        Ok(document.to_string())
    }

    /// The last assignment of a name is the one that counts.
    fn set_variable(&self, name: &str, value: Option<&str>) -> anyhow::Result<String> {
        let mut lines: Vec<String> = self.text.lines().map(String::from).collect();
        let at = lines.iter().rposition(|line| config::assignment(line).is_some_and(|(found, _)| found == name));
        match (at, value) {
            (Some(at), Some(value)) => {
                let (_, old) = config::assignment(&lines[at]).unwrap_or_default();
                let (start, rest) = lines[at].split_once('=').unwrap_or_default();
                // Replaced in place, the value keeps its quotes and its comment.
                let is_plain = !old.is_empty() && rest.contains(&old);
                let rest = if is_plain { rest.replacen(&old, value, 1) } else { shlex::try_quote(value)?.into() };
                lines[at] = format!("{start}={rest}");
            }
            (Some(at), None) => drop(lines.remove(at)),
            (None, Some(value)) => lines.push(format!("{name}={}", shlex::try_quote(value)?)),
            (None, None) => {}
        }
        let ends_line = !lines.is_empty() && (self.text.is_empty() || self.text.ends_with('\n'));
        Ok(lines.join("\n") + if ends_line { "\n" } else { "" })
    }

    fn wrong_type(&self, keys: &[String]) -> String {
        format!(
            "{}: `{}` does not have the usual form, so nothing can be added to it",
            self.path.display(),
            keys.join(".")
        )
    }
}

fn is_crlf(text: &str) -> bool {
    text.contains("\r\n") && text.matches('\n').count() == text.matches("\r\n").count()
}

fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), json_input(value))).collect())
        }
    }
}
