//! A client's settings file, edited in memory so that its comments and layout stay.

mod json;
mod patch;
mod toml;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jsonc_parser::cst::CstRootNode;
use serde_json::{Value, json};

pub use self::patch::Patch;
use super::config;
use crate::disk;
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
                let value = json::parse(&self.text)?.to_serde_value().unwrap_or(json!({}));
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

    /// What leads from this text back to another state of the same file.
    pub fn patch_to(&self, other: &Self) -> Patch {
        Patch::between(&self.text, &other.text)
    }

    /// Applies a patch if it was made from this very text, and says whether it was.
    pub fn apply(&mut self, patch: &Patch) -> bool {
        patch.apply(&self.text).map(|text| self.text = text).is_some()
    }

    pub fn set(&mut self, keys: &[String], value: &Value) -> anyhow::Result<()> {
        let (name, parents) = keys.split_last().context("a setting needs a name")?;
        let text = match self.syntax {
            Syntax::Json => self.edit_json(|root| json::set(root, parents, name, value))?,
            Syntax::Toml => toml::set(&self.text, parents, name, value)?,
            Syntax::Dotenv => Some(self.set_variable(name, value.as_str())?),
        };
        self.text = text.with_context(|| self.wrong_type(parents))?;
        Ok(())
    }

    /// Adds an item to a JSON list.
    pub fn add_item(&mut self, keys: &[String], item: &Value) -> anyhow::Result<()> {
        let (name, parents) = keys.split_last().context("a setting needs a name")?;
        let text = self.edit_json(|root| json::add_item(root, parents, name, item))?;
        self.text = text.with_context(|| self.wrong_type(keys))?;
        Ok(())
    }

    /// Removes the value that `keys` lead to, if there is one. The comments around it stay.
    pub fn remove(&mut self, keys: &[String]) -> anyhow::Result<()> {
        let (name, parents) = keys.split_last().context("a setting needs a name")?;
        self.text = match self.syntax {
            Syntax::Json => self.edit_json(|root| json::remove(root, parents, name))?.unwrap_or(self.text.clone()),
            Syntax::Toml => toml::remove(&self.text, parents, name)?,
            Syntax::Dotenv => self.set_variable(name, None)?,
        };
        Ok(())
    }

    /// Removes the list or table at `keys` if it is empty, and so on upwards, but for the first `kept` keys.
    pub fn prune(&mut self, keys: &[String], kept: usize) -> anyhow::Result<()> {
        for keys in (kept + 1..=keys.len()).rev().map(|count| &keys[..count]) {
            let is_empty = match self.syntax {
                Syntax::Json => json::is_empty(&json::parse(&self.text)?, keys),
                _ => *config::at(&self.value()?, keys) == json!({}),
            };
            if is_empty {
                self.remove(keys)?;
            }
        }
        Ok(())
    }

    fn edit_json(&self, edit: impl FnOnce(&CstRootNode) -> Option<()>) -> anyhow::Result<Option<String>> {
        let root = json::parse(&self.text)?;
        Ok(edit(&root).map(|()| root.to_string()))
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
            (Some(at), None) => match lines[at].split_once(" #") {
                Some((_, comment)) => lines[at] = format!("#{comment}"),
                None => drop(lines.remove(at)),
            },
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
