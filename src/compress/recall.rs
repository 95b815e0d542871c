//! Looks up in the store what was not in memory.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::history::{History, Unknown};
use super::memo::Settled;
use crate::ccr::store::{Batch, Fault};
use crate::ccr::{Ccr, Key, Record, Row, StoreError};
use crate::tokens;

/// Settles each text that has a record: by the chain before it, or in an edited history by its call and content.
pub(super) async fn recall(history: &mut History<'_>, ccr: &Ccr, batch: &mut Batch) -> Result<(), StoreError> {
    let mut keys = Vec::new();
    for (index, slot) in history.slots.iter().enumerate() {
        if let Some(unknown) = &slot.unknown {
            keys.push(unknown.key);
            // A text that the model has not answered was not sent after another history. An equal one in the store is
            // another conversation's, whose model may have had other tools.
            keys.extend(history.is_answered(index).then_some(unknown.content));
        }
    }
    if keys.is_empty() {
        return Ok(());
    }
    let rows = ccr.rows(keys).await?;
    if rows.is_empty() {
        return Ok(());
    }

    let mut visible = HashSet::default();
    for index in 0..history.slots.len() {
        if index == history.request.first_stable {
            visible.clear();
        }
        let is_answered = history.is_answered(index);
        let slot = &mut history.slots[index];
        if let Some(unknown) = &slot.unknown {
            if let Some((key, record)) = follow(&rows, unknown.key) {
                slot.settled = Some(Arc::new(repeat(unknown, key, record)?));
            } else if let Some((key, record)) = follow(&rows, unknown.content).filter(|_| is_answered) {
                let settled = repeat(unknown, key, record)?;
                // With a target gone it is decided afresh, and so refers only to what is there now.
                if settled.record.targets.iter().all(|target| visible.contains(target)) {
                    batch.decisions.push((unknown.key, Row::Alias(key).encode()));
                    slot.settled = Some(Arc::new(settled));
                } else {
                    slot.was_shortened = true;
                }
            }
        }
        visible.extend(slot.settled.as_ref().map(|settled| settled.identity));
    }
    Ok(())
}

/// The record under a key or its alias, and the key that it is under.
fn follow(rows: &HashMap<Key, Row>, key: Key) -> Option<(Key, &Record)> {
    let key = match rows.get(&key)? {
        Row::Alias(other) => *other,
        Row::Sent(_) => key,
    };
    match rows.get(&key)? {
        Row::Sent(record) => Some((key, record)),
        Row::Alias(_) => None,
    }
}

fn repeat(unknown: &Unknown, key: Key, record: &Record) -> Result<Settled, StoreError> {
    let sent = record.literal.as_deref().map(serde_json::from_str::<String>).transpose();
    let sent = sent.map_err(|error| Fault::Damaged.because(format!("a record is damaged: {error}")))?;
    Ok(match sent {
        // The caller keeps its history as we shortened it.
        Some(sent) if sent == *unknown.text => unknown.settle(unknown.unchanged(tokens::count(&sent)), None, vec![key]),
        sent => unknown.settle(record.clone(), sent.as_deref(), vec![key]),
    })
}
