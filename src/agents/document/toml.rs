//! Edits to TOML.

use std::ops::Range;

use anyhow::Context;
use serde_json::Value;
use toml_edit::{Document, DocumentMut, Item, Table};

use crate::agents::config;

/// `None` if one of the parents is no table.
pub fn set(text: &str, parents: &[String], name: &str, value: &Value) -> anyhow::Result<Option<String>> {
    let mut document: DocumentMut = text.parse()?;
    let Some(parent) = parents.iter().try_fold(document.as_item_mut(), |parent, key| {
        let mut table = Table::new();
        table.set_implicit(true);
        Some(parent.as_table_like_mut()?.entry(key).or_insert(table.into()))
    }) else {
        return Ok(None);
    };
    let takes_sections = parent.is_table();
    let Some(table) = parent.as_table_like_mut() else { return Ok(None) };
    match (config::toml_value(value)?, table.get_mut(name).and_then(Item::as_value_mut)) {
        (toml_edit::Value::InlineTable(new), None) if takes_sections => {
            drop(table.insert(name, new.into_table().into()))
        }
        (mut new, Some(old)) => {
            // The comment after the value.
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (new, None) => drop(table.insert(name, new.into())),
    }
    Ok(Some(document.to_string()))
}

/// toml_edit would remove the comments above an entry with it, so the entry's own lines are cut out instead.
pub fn remove(text: &str, parents: &[String], name: &str) -> anyhow::Result<String> {
    let document = Document::parse(text)?;
    let parent = parents.iter().try_fold(document.as_item(), |parent, key| parent.get(key));
    let Some(item) = parent.and_then(|parent| parent.get(name)) else { return Ok(text.into()) };
    if parent.is_some_and(Item::is_inline_table) {
        let mut document = document.into_mut();
        let parent = parents.iter().fold(document.as_item_mut(), |parent, key| &mut parent[key]);
        parent.as_table_like_mut().context("a table has gone")?.remove(name);
        return Ok(document.to_string());
    }
    let mut cuts = Vec::new();
    find_lines(text, item, &mut cuts);
    cuts.sort_by_key(|cut| cut.start);
    let (mut kept, mut at) = (String::new(), 0);
    for cut in cuts {
        kept += &text[at..cut.start];
        at = cut.end;
    }
    Ok(kept + &text[at..])
}

fn find_lines(text: &str, item: &Item, cuts: &mut Vec<Range<usize>>) {
    match item {
        Item::Value(value) => cuts.extend(value.span().map(|span| lines_of(text, span))),
        Item::Table(table) => find_table_lines(text, table, cuts),
        Item::ArrayOfTables(tables) => tables.iter().for_each(|table| find_table_lines(text, table, cuts)),
        Item::None => {}
    }
}

fn find_table_lines(text: &str, table: &Table, cuts: &mut Vec<Range<usize>>) {
    if let Some(span) = table.span().filter(|_| !table.is_implicit() && !table.is_dotted()) {
        let line = text[span.start..].lines().next().unwrap_or_default();
        let header = line.match_indices(']').map(|(at, _)| &line[..=at]).find(|it| Document::parse(*it).is_ok());
        let mut cut = lines_of(text, span.start..span.start + header.unwrap_or(line).len());
        // The blank line above a header came with it.
        cut.start -= usize::from(text[..cut.start].ends_with("\n\n"));
        cuts.push(cut);
    }
    table.iter().for_each(|(_, item)| find_lines(text, item, cuts));
}

/// The whole lines that a span is on, but for a comment after it.
fn lines_of(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = text[span.end..].trim_start_matches([' ', '\t', '\r']);
    let start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
    start..text.len() - rest.strip_prefix('\n').unwrap_or(rest).len()
}
