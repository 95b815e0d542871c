//! Changes to a client's settings, each recorded with what it takes to undo it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::disk;
use super::document::Document;
use crate::cli::clients::{SERVER, config};

/// Receipts hold these, and later releases must still read them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub file: PathBuf,
    pub keys: Vec<String>,
    pub value: Value,
    /// The value was added to a list, and did not replace one.
    pub is_item: bool,
    /// What it replaced, or `null`.
    pub previous: Value,
    /// How many of the keys were there already. The others go again if they are left empty.
    existing_keys: usize,
    file_existed: bool,
}

/// The files that have been read, with the edits made to them so far.
#[derive(Default)]
pub struct Editor {
    documents: Vec<Document>,
    pub edits: Vec<Edit>,
    /// Files that an undone edit had made.
    made: Vec<PathBuf>,
}

impl Editor {
    /// Starts from the files as they would be without these edits.
    pub fn undoing(edits: &[Edit]) -> anyhow::Result<Self> {
        let mut editor = Self::default();
        edits.iter().rev().try_for_each(|edit| editor.undo(edit))?;
        Ok(editor)
    }

    pub fn value(&mut self, file: &Path) -> anyhow::Result<Value> {
        self.document(file)?.value()
    }

    pub fn set(&mut self, file: &Path, keys: &[&str], value: impl Into<Value>) -> anyhow::Result<()> {
        self.apply(file, keys, value.into(), false)
    }

    pub fn add_item(&mut self, file: &Path, keys: &[&str], item: impl Into<Value>) -> anyhow::Result<()> {
        self.apply(file, keys, item.into(), true)
    }

    pub fn redo(&mut self, edit: &Edit) -> anyhow::Result<()> {
        let keys: Vec<_> = edit.keys.iter().map(String::as_str).collect();
        self.apply(&edit.file, &keys, edit.value.clone(), edit.is_item)
    }

    fn apply(&mut self, file: &Path, keys: &[&str], value: Value, is_item: bool) -> anyhow::Result<()> {
        let was_made = self.made.iter().any(|made| made == file);
        let document = self.document(file)?;
        let settings = document.value()?;
        let current = config::at(&settings, keys);
        if *current == value || (is_item && config::items(current).any(|item| *item == value)) {
            return Ok(());
        }
        let edit = Edit {
            file: file.into(),
            keys: keys.iter().map(|key| key.to_string()).collect(),
            value,
            is_item,
            previous: if is_item { Value::Null } else { current.clone() },
            existing_keys: (1..=keys.len())
                .take_while(|count| !config::at(&settings, &keys[..*count]).is_null())
                .count(),
            file_existed: document.original.is_some() && !was_made,
        };
        match is_item {
            true => document.set_item(&edit.keys, &edit.value, true)?,
            false => document.set(&edit.keys, Some(&edit.value))?,
        }
        self.edits.push(edit);
        Ok(())
    }

    /// A value that the user has changed since stays. A server's entry goes anyway, since clients add to those.
    fn undo(&mut self, edit: &Edit) -> anyhow::Result<()> {
        self.made.extend((!edit.file_existed).then(|| edit.file.clone()));
        let document = self.document(&edit.file)?;
        let settings = document.value()?;
        let current = config::at(&settings, &edit.keys);
        if edit.is_item && current.is_array() {
            document.set_item(&edit.keys, &edit.value, false)?;
        } else if *current == edit.value || edit.keys.last().is_some_and(|name| name == SERVER) {
            document.set(&edit.keys, Some(&edit.previous).filter(|previous| !previous.is_null()))?;
        }
        for keys in (edit.existing_keys + 1..=edit.keys.len()).rev().map(|count| &edit.keys[..count]) {
            if is_empty(config::at(&document.value()?, keys)) {
                document.set(keys, None)?;
            }
        }
        Ok(())
    }

    pub fn changed(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|document| document.has_changed())
    }

    /// A file that we made, and that has nothing left in it, is removed.
    pub fn save(&self) -> anyhow::Result<()> {
        self.changed().try_for_each(|document| {
            let stays = !document.is_blank() || !self.made.contains(&document.path);
            disk::write(&document.path, stays.then(|| document.contents()).as_deref())
        })
    }

    fn document(&mut self, file: &Path) -> anyhow::Result<&mut Document> {
        let at = self.documents.iter().position(|document| document.path == file).unwrap_or(self.documents.len());
        if at == self.documents.len() {
            self.documents.push(Document::read(file)?);
        }
        Ok(&mut self.documents[at])
    }
}

fn is_empty(value: &Value) -> bool {
    value.as_object().is_some_and(|members| members.is_empty()) || value.as_array().is_some_and(Vec::is_empty)
}
