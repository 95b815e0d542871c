//! Changes to a client's settings, each recorded with what it takes to undo it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agents::command::SERVER;
use crate::agents::config;
use crate::agents::document::{Document, Patch};
use crate::agents::keyed_url::KeyedUrl;
use crate::disk;
use crate::server::KEY_PATH;

/// Receipts hold these, and later releases must still read them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub file: PathBuf,
    pub keys: Vec<String>,
    pub value: Value,
    /// The value was added to a list, and did not replace one.
    pub is_item: bool,
    /// It sets a lever, such as when to compact, and is no part of the route.
    #[serde(default)]
    pub is_lever: bool,
    /// What it replaced, or `null`.
    pub previous: Value,
    /// How many of the keys were there already. The others go again if they are left empty.
    pub(super) existing_keys: usize,
    pub(super) file_existed: bool,
}

impl Edit {
    pub(super) fn new(file: &Path, keys: &[&str], value: Value) -> Self {
        Self { file: file.into(), keys: keys.iter().map(|key| key.to_string()).collect(), value, ..Self::default() }
    }

    /// Whether the file still has it. A URL is ours by its key, however the user has since written the host.
    pub fn is_in(&self, settings: &Value) -> bool {
        let current = config::at(settings, &self.keys);
        let key = |value| KeyedUrl::in_value(value).map(|url| url.key().to_owned());
        match self.is_item {
            true => config::items(current).any(|item| *item == self.value),
            false => *current == self.value || key(current).is_some_and(|it| Some(it) == key(&self.value)),
        }
    }
}

/// All that a set-up has changed in the client's files.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    pub edits: Vec<Edit>,
    /// For a file that is still as we wrote it, the way back to the user's own bytes.
    patches: Vec<(PathBuf, Patch)>,
    /// The permissions that files had before they held a key.
    modes: BTreeMap<PathBuf, u32>,
}

impl Changes {
    /// Both sets, which undoes files of which some have the one and some the other.
    pub fn and(mut self, later: &Self) -> Self {
        self.edits.extend(later.edits.iter().cloned());
        self.patches.extend(later.patches.iter().cloned());
        self.modes.extend(later.modes.clone());
        self
    }
}

/// The files that have been read, with the edits made to them so far.
#[derive(Default)]
pub struct Editor {
    documents: Vec<Document>,
    edits: Vec<Edit>,
    /// What the files had been given when they were read.
    earlier: Changes,
    /// Files that a patch has taken back to the user's own bytes.
    restored: Vec<PathBuf>,
}

impl Editor {
    /// Starts from the files as they would be without these changes.
    pub fn undoing(earlier: &Changes) -> anyhow::Result<Self> {
        let mut editor = Self { earlier: earlier.clone(), ..Self::default() };
        for (file, patch) in &earlier.patches {
            if !editor.is_restored(file) && editor.document(file)?.apply(patch) {
                editor.restored.push(file.clone());
            }
        }
        for edit in earlier.edits.iter().rev() {
            if !editor.is_restored(&edit.file) {
                editor.undo(edit)?;
            }
        }
        Ok(editor)
    }

    /// Starts from the files as they would be without the levers among these changes. The other edits stay as they are,
    /// with whatever the user has made of them.
    pub fn undoing_levers(earlier: &Changes) -> anyhow::Result<Self> {
        let (levers, edits): (Vec<_>, _) = earlier.edits.iter().cloned().partition(|edit| edit.is_lever);
        let mut editor = Self { earlier: earlier.clone(), edits, ..Self::default() };
        levers.iter().rev().try_for_each(|edit| editor.undo(edit))?;
        Ok(editor)
    }

    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    pub fn is_restored(&self, file: &Path) -> bool {
        self.restored.iter().any(|restored| restored == file)
    }

    pub fn value(&mut self, file: &Path) -> anyhow::Result<Value> {
        self.document(file)?.value()
    }

    pub fn set(&mut self, file: &Path, keys: &[&str], value: impl Into<Value>) -> anyhow::Result<()> {
        self.apply(Edit::new(file, keys, value.into()))
    }

    pub fn add_item(&mut self, file: &Path, keys: &[&str], item: impl Into<Value>) -> anyhow::Result<()> {
        self.apply(Edit { is_item: true, ..Edit::new(file, keys, item.into()) })
    }

    /// Makes an edit, and notes in it what was there.
    pub fn apply(&mut self, mut edit: Edit) -> anyhow::Result<()> {
        let was_made = self.was_made(&edit.file);
        let document = self.document(&edit.file)?;
        let settings = document.value()?;
        if edit.is_in(&settings) {
            return Ok(());
        }
        let exists = |count: &usize| !config::at(&settings, &edit.keys[..*count]).is_null();
        edit.existing_keys = (1..=edit.keys.len()).take_while(exists).count();
        edit.file_existed = document.original.is_some() && !was_made;
        if edit.is_item {
            document.add_item(&edit.keys, &edit.value)?;
        } else {
            edit.previous = config::at(&settings, &edit.keys).clone();
            document.set(&edit.keys, &edit.value)?;
        }
        self.edits.push(edit);
        Ok(())
    }

    /// Removes an entry for good, with the lists and tables that this leaves empty.
    pub fn remove(&mut self, file: &Path, keys: &[String]) -> anyhow::Result<()> {
        let document = self.document(file)?;
        document.remove(keys)?;
        document.prune(&keys[..keys.len() - 1], 0)
    }

    /// A value that the user has changed since stays. A server's entry goes anyway, since clients add to those.
    fn undo(&mut self, edit: &Edit) -> anyhow::Result<()> {
        let document = self.document(&edit.file)?;
        let settings = document.value()?;
        if edit.is_item {
            if let Some(place) = config::items(config::at(&settings, &edit.keys)).position(|item| *item == edit.value) {
                document.remove(&[&edit.keys[..], &[place.to_string()]].concat())?;
            }
        } else if edit.is_in(&settings) || edit.keys.last().is_some_and(|name| name == SERVER) {
            match &edit.previous {
                Value::Null => document.remove(&edit.keys)?,
                previous => document.set(&edit.keys, previous)?,
            }
        }
        document.prune(&edit.keys, edit.existing_keys)
    }

    pub fn changed(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|document| document.has_changed())
    }

    /// What it will take to undo the files, once they are saved.
    pub fn changes(&self) -> anyhow::Result<Changes> {
        let mut changes = Changes { edits: self.edits.clone(), ..self.earlier.clone() };
        let mut own = Self::undoing(&self.earlier)?;
        for document in self.changed() {
            let file = &document.path;
            changes.patches.retain(|(patched, _)| patched != file);
            changes.patches.push((file.clone(), document.patch_to(own.document(file)?)));
            if let Some(mode) = disk::mode(file) {
                changes.modes.entry(file.clone()).or_insert(mode);
            }
        }
        let is_edited = |file: &PathBuf| self.edits.iter().any(|edit| edit.file == *file);
        changes.patches.retain(|(file, _)| is_edited(file));
        changes.modes.retain(|file, _| is_edited(file));
        Ok(changes)
    }

    /// A file that we made, and that has nothing left in it, is removed. One that loses the key gets its permissions back.
    pub fn save(&self) -> anyhow::Result<()> {
        self.changed().try_for_each(|document| {
            let (file, text) = (&document.path, document.contents());
            let had_key = document.original.as_ref().is_some_and(|text| text.contains(KEY_PATH));
            let loses_key = had_key && !text.contains(KEY_PATH) && disk::mode(file) == Some(disk::PRIVATE);
            match self.earlier.modes.get(file) {
                _ if document.is_blank() && self.was_made(file) => disk::write(file, None),
                Some(mode) if loses_key => disk::replace(file, text.as_bytes(), *mode),
                _ => disk::write(file, Some(&text)),
            }
        })
    }

    fn was_made(&self, file: &Path) -> bool {
        self.earlier.edits.iter().any(|edit| edit.file == file && !edit.file_existed)
    }

    fn document(&mut self, file: &Path) -> anyhow::Result<&mut Document> {
        let at = self.documents.iter().position(|document| document.path == file).unwrap_or(self.documents.len());
        if at == self.documents.len() {
            self.documents.push(Document::read(file)?);
        }
        Ok(&mut self.documents[at])
    }
}
