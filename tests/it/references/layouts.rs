//! Undoes the layouts that the agent's results can get, from the visible text alone.

use std::collections::BTreeMap;

use serde_json::{Value, json};

/// What a result means, in one form whether or not it was laid out.
pub fn undo(command: &str, text: &str) -> String {
    match command.rsplit("&& ").next().unwrap().split(' ').next().unwrap() {
        "grep" => hits(text),
        "gh" => records(text).to_string(),
        "git" => text.lines().flat_map(|line| [file_header(line).unwrap_or(line), "\n"]).collect(),
        _ => text.to_owned(),
    }
}

/// Hits with the same text may share a row, as in `3,9<tab>text`.
fn hits(text: &str) -> String {
    let rows = text.lines().map(|line| line.split_once([':', '\t']).unwrap());
    let hits = rows.flat_map(|(numbers, text)| numbers.split(',').map(move |it| (it.parse::<u32>().unwrap(), text)));
    BTreeMap::from_iter(hits).iter().map(|(number, text)| format!("{number}:{text}\n")).collect()
}

fn file_header(line: &str) -> Option<&str> {
    let paths = line.strip_prefix("diff --git ")?;
    Some(paths.split_once(" b/").map_or(paths, |(_, path)| path))
}

fn records(text: &str) -> Value {
    let Some((_, table)) = text.split_once("; columns: ") else { return serde_json::from_str(text).unwrap() };
    let mut rows = table.trim_end().strip_suffix(']').unwrap().lines().map(|line| line.split(' '));
    let names = rows.next().unwrap();
    let value = |cell: &str| cell.parse::<u64>().map_or_else(|_| json!(cell), Value::from);
    rows.map(|cells| Value::from_iter(names.clone().zip(cells.map(value)))).collect()
}

/// Whether a table's row is shown with no header above it.
pub fn has_a_bare_row(shown: &str) -> bool {
    let is_row = |line: &&str| line.starts_with(|first: char| first.is_ascii_digit()) && line.contains(" part-");
    shown.lines().take_while(|line| !line.contains("; columns: ")).any(|line| is_row(&line))
}
