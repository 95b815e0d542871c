//! Taking in what 0.1.0 wrote: a file for each day, named like `2026-12-31.jsonl`, with lines of counts that add up.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use jiff::civil::{Date, date};
use rusqlite::{Connection, TransactionBehavior};
use serde::Deserialize;
use twox_hash::XxHash3_128;

use super::totals::Sums;
use crate::bill::Usage;
use crate::ledger::counts::{Cause, Group, Results};
use crate::ledger::names::NOT_RECORDED;
use crate::ledger::{Account, Spend};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    requests: usize,
    request_tokens: usize,
    request_tokens_saved: usize,
    tools: BTreeMap<String, Results>,
    engines: BTreeMap<String, Results>,
    filters: BTreeMap<String, Results>,
    /// These two are by the start of a hash. A cause is an array of its fields.
    cuts: BTreeMap<String, Cause>,
    retrievals: BTreeMap<String, Retrievals>,
    providers: BTreeMap<String, Provider>,
}

#[derive(Deserialize)]
struct Retrievals {
    count: usize,
    tokens: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Provider {
    input_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
}

/// Adds each file to the database, and then removes it. The caller has the directory's lock, which 0.1.0 also takes.
pub(super) fn import_day_files(connection: &mut Connection, directory: &Path) -> anyhow::Result<()> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        let date = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".jsonl")?.parse::<Date>().ok());
        files.extend(date.map(|date| (date, path)));
    }
    if files.is_empty() {
        return Ok(());
    }
    // The files are about to go, so this commit must reach the disk.
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for (&day, path) in &files {
        let bytes = fs::read(path)?;
        // A crash may come between the commit and the file's removal.
        let digest = format!("{day} {:x}", XxHash3_128::oneshot(&bytes));
        if transaction.execute("INSERT OR IGNORE INTO imported VALUES (?)", [digest])? == 1 {
            let day = day.duration_since(date(1970, 1, 1)).as_hours() / 24;
            import(Sums::new(&transaction, day.try_into().unwrap_or(0)), &bytes)?;
        }
    }
    transaction.commit()?;
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA fullfsync = OFF")?;
    Ok(files.values().try_for_each(fs::remove_file)?)
}

fn import(mut sums: Sums<'_>, file: &[u8]) -> anyhow::Result<()> {
    // A full disk may have torn a line.
    let lines: Vec<Line> =
        file.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
    for (tag, cause) in lines.iter().flat_map(|line| &line.cuts) {
        sums.add_cut(NOT_RECORDED, tag, None, cause)?;
    }
    for line in lines {
        let (requests, tokens, tokens_saved) = (line.requests, line.request_tokens, line.request_tokens_saved);
        sums.add_spend(NOT_RECORDED, Account::default(), Spend { requests, tokens, tokens_saved, ..Spend::default() });
        for (provider, used) in line.providers {
            let mut spend = Spend::default();
            spend.billed.paid =
                Usage::within(used.input_tokens, used.cache_read_tokens, used.cache_write_tokens, 0).into();
            sums.add_spend(NOT_RECORDED, Account { provider: Some(provider), ..Account::default() }, spend);
        }
        for (group, names) in Group::ALL.into_iter().zip([line.tools, line.engines, line.filters]) {
            names.into_iter().for_each(|(name, counts)| sums.add_counts(NOT_RECORDED, group, &name, counts));
        }
        for (tag, Retrievals { count, tokens }) in line.retrievals {
            sums.add_retrievals(NOT_RECORDED, &tag, count, tokens)?;
        }
    }
    sums.save()
}
