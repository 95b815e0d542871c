//! The settings file: reading it, and changing one key while the rest stays as the user wrote it.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use toml_edit::{Document, DocumentMut, Item, TableLike, Value};

use super::key::{Key, home};
use super::parse;
use super::values::CLIENTS;
use crate::disk;
use crate::graph::suggest;
use crate::text::without_bom;
use crate::view::clipped;

const MAX_BYTES: u64 = 1 << 20;

/// `$XDG_CONFIG_HOME/tokenwring`. A relative variable is ignored, since it would lead into the current project.
pub fn config_folder() -> anyhow::Result<PathBuf> {
    let named = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let base = named.or_else(|| Some(home()?.join(".config")));
    Ok(base.context("there is no home directory: set XDG_CONFIG_HOME")?.join("tokenwring"))
}

/// The client that has a section of this name.
pub fn client_named(name: &str) -> anyhow::Result<&'static str> {
    let unknown = || anyhow!("`{}` is not a client {}", clipped(name, 40), suggest(name, CLIENTS.into_iter()));
    CLIENTS.into_iter().find(|client| *client == name).ok_or_else(unknown)
}

/// One assignment in the file, with its paths made absolute.
#[derive(Debug, Clone)]
pub struct Entry {
    pub client: Option<&'static str>,
    pub key: &'static Key,
    pub value: Vec<OsString>,
    pub line: usize,
}

/// The file's text, with any changes that have not been saved yet.
#[derive(Clone)]
pub struct SettingsFile {
    path: PathBuf,
    /// The text as it was read. A file that does not exist is empty.
    original: String,
    text: String,
    has_new_credential: bool,
}

impl SettingsFile {
    /// The file that `--config` names, or else the usual one.
    pub fn path_for(named: Option<&Path>) -> anyhow::Result<PathBuf> {
        named.map_or_else(|| Ok(config_folder()?.join("config.toml")), |path| Ok(std::path::absolute(path)?))
    }

    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let original = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = without_bom(&original).replace("\r\n", "\n");
        Ok(Self { path: path.into(), original, text, has_new_credential: false })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Every assignment, or the first fault with its line.
    pub fn entries(&self) -> anyhow::Result<Vec<Entry>> {
        let document = self.parse()?;
        let mut entries = Vec::new();
        for (name, item) in document.iter() {
            let Some(section) = item.as_table_like() else {
                entries.push(self.entry(None, document.as_table(), name, item)?);
                continue;
            };
            let client = client_named(name).with_context(|| self.place(self.line_of(document.as_table(), name)))?;
            for (name, item) in section.iter() {
                entries.push(self.entry(Some(client), section, name, item)?);
            }
        }
        Ok(entries)
    }

    fn entry(
        &self,
        client: Option<&'static str>,
        table: &dyn TableLike,
        name: &str,
        item: &Item,
    ) -> anyhow::Result<Entry> {
        let line = self.line_of(table, name);
        let key = Key::named(name).with_context(|| self.place(line))?;
        let read = || {
            let value = match item.as_value() {
                Some(Value::Array(items)) if key.is_list() => items.iter().map(|it| self.scalar(it)).collect(),
                one => one.and_then(|one| self.scalar(one)).map(|text| key.split(&text)),
            };
            let value = value.context("expected a string, a number, true or false")?;
            key.check(&value)?;
            key.anchored(&value, &self.path.with_file_name(""))
        };
        let value = read().with_context(|| format!("{}: `{name}`", self.place(line)))?;
        Ok(Entry { client, key, value, line })
    }

    /// A number keeps its spelling, since a mode is in octal.
    fn scalar(&self, value: &Value) -> Option<OsString> {
        match value {
            Value::String(text) => Some(text.value().into()),
            Value::Integer(_) | Value::Float(_) | Value::Boolean(_) => {
                Some(self.text.get(value.span()?)?.replace('_', "").into())
            }
            _ => None,
        }
    }

    pub fn set(&mut self, client: Option<&str>, key: &Key, value: &[OsString]) -> anyhow::Result<()> {
        let mut document = self.parse()?.into_mut();
        // toml_edit keeps the file's last comments at its end, which would put them under what is added.
        let comments = document.trailing().as_str().unwrap_or_default();
        let comments = comments.trim_end().lines().flat_map(|line| [line, "\n"]).collect::<String>();
        if document.is_empty() {
            document.set_trailing("");
            document.decor_mut().set_prefix(comments);
        } else if let Some(client) = client.filter(|client| !document.contains_key(client)) {
            document.set_trailing("");
            let mut section = toml_edit::Table::new();
            section.decor_mut().set_prefix(comments + "\n");
            document.insert(client, section.into());
        }
        let table = match client {
            Some(client) => document.entry(client).or_insert(toml_edit::table()),
            None => document.as_item_mut(),
        };
        let table =
            table.as_table_like_mut().with_context(|| format!("{}: a client is a [section]", self.path.display()))?;
        let mut new = to_toml(key, value)?;
        match table.get_mut(key.name()).and_then(Item::as_value_mut) {
            Some(old) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            None => drop(table.insert(key.name(), new.into())),
        }
        self.text = document.to_string();
        self.has_new_credential |= key.may_hold_credential();
        Ok(())
    }

    /// Removes a key, even one that is no setting, and says whether it was there. Comments around it stay.
    pub fn unset(&mut self, section: Option<&str>, name: &str) -> anyhow::Result<bool> {
        let document = self.parse()?;
        let table = section.map_or(Some(document.as_item()), |section| document.get(section));
        let Some((key, Item::Value(value))) = table.and_then(Item::as_table_like).and_then(|it| it.get_key_value(name))
        else {
            return Ok(false);
        };
        if let Some(section) = section.filter(|_| table.is_some_and(Item::is_inline_table)) {
            let mut document: DocumentMut = document.into_mut();
            document[section].as_inline_table_mut().map(|table| table.remove(name));
            self.text = document.to_string();
            return Ok(true);
        }
        // toml_edit would remove the comments above the key with it, so its text is cut out instead.
        let (key, value) = key.span().zip(value.span()).context("the key has no place in the file")?;
        let start = self.text[..key.start].rfind('\n').map_or(0, |newline| newline + 1);
        let rest = self.text[value.end..].trim_start_matches([' ', '\t']);
        self.text = [&self.text[..start], rest.strip_prefix('\n').unwrap_or(rest)].concat();
        Ok(true)
    }

    /// Replaces the file in one step, through any link to it. It keeps its permissions, unless it is new or was given
    /// a URL: then only its owner may read it.
    pub fn save(&self) -> anyhow::Result<()> {
        let bom = &self.original[..self.original.len() - without_bom(&self.original).len()];
        let newline = if self.original.contains("\r\n") { "\r\n" } else { "\n" };
        let text = format!("{bom}{}", self.text.replace('\n', newline));
        if text == self.original {
            return Ok(());
        }
        disk::check_writable(&self.path)?;
        let mode = disk::mode(&self.path).filter(|_| !self.has_new_credential).unwrap_or(disk::PRIVATE);
        disk::replace_if(&self.path, text.as_bytes(), mode, || {
            ensure!(read_text(&self.path)? == self.original, "something else has just changed it: run this again");
            Ok(())
        })
    }

    /// The parser's own message would quote the line, which may hold a credential.
    fn parse(&self) -> anyhow::Result<Document<String>> {
        Document::parse(self.text.clone()).map_err(|error| {
            let line = self.line_at(error.span().unwrap_or_default().start);
            anyhow!("{}: {}", self.place(line), error.message())
        })
    }

    fn line_of(&self, table: &dyn TableLike, name: &str) -> usize {
        self.line_at(table.key(name).and_then(toml_edit::Key::span).unwrap_or_default().start)
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
    }

    fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.display())
    }
}

fn read_text(path: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    match File::open(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
        file => drop(file?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?),
    }
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over the limit of 1 MiB");
    String::from_utf8(bytes).map_err(|_| anyhow!("it is not UTF-8, which TOML must be"))
}

fn to_toml(key: &Key, value: &[OsString]) -> anyhow::Result<Value> {
    let texts: Option<Vec<&str>> = value.iter().map(|item| item.to_str()).collect();
    Ok(match texts.as_deref() {
        Some(items) if key.is_list() => items.iter().copied().collect(),
        Some(&[text]) if key.is_switch() => (parse::switch(text) == Ok(true)).into(),
        Some(&[text]) => match text.parse::<i64>() {
            Ok(number) if number.to_string() == text => number.into(),
            _ => text.into(),
        },
        _ => bail!("`{}` is not UTF-8, which TOML must be", key.name()),
    })
}
