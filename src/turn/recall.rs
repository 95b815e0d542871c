//! Looks up in the store what was not in memory.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::history::History;
use super::memo::Settled;
use super::unknown::Unknown;
use crate::ccr::store::{Batch, Fault};
use crate::ccr::{Ccr, Key, Record, Row, StoreError, Target};
use crate::tokens;

/// Settles each text that has a record: by the chain before it, or in an edited history by its call and content.
pub(super) async fn recall(
    history: &mut History<'_>,
    ccr: &Ccr,
    may_cut: bool,
    batch: &mut Batch,
) -> Result<(), StoreError> {
    let unknown = history.slots.iter().filter_map(|slot| slot.unknown.as_deref());
    let keys: Vec<_> = unknown.flat_map(|it| [it.key, it.content].into_iter().chain(it.local)).collect();
    if keys.is_empty() {
        return Ok(());
    }
    let rows = ccr.rows(keys).await?;
    if rows.is_empty() {
        return Ok(());
    }

    let mut visible = HashSet::default();
    for (index, rank) in history.ranks().into_iter().enumerate() {
        if index == history.request.first_stable {
            visible.clear();
        }
        let is_answered = history.is_answered(index);
        let slot = &mut history.slots[index];
        if let Some(unknown) = &slot.unknown {
            if let Some((key, record)) = follow(&rows, unknown.key) {
                slot.settled = Some(Arc::new(repeat(unknown, key, record)?));
            } else if let Some((key, settled)) = by_content(&rows, unknown, is_answered, may_cut)? {
                // With a target gone, or no longer where its reference says, it is decided afresh.
                if settled.record.targets.iter().all(|target| visible.contains(target)) {
                    batch.decisions.push((unknown.key, Row::Alias(key).encode()));
                    slot.settled = Some(Arc::new(settled));
                } else {
                    slot.was_shortened = true;
                }
            }
        }
        visible.extend(slot.settled.as_ref().map(|settled| Target { identity: settled.identity, rank }));
    }
    Ok(())
}

/// How a text was sent after another history, and the key of that record.
fn by_content(
    rows: &HashMap<Key, Row>,
    unknown: &Unknown,
    is_answered: bool,
    may_cut: bool,
) -> Result<Option<(Key, Settled)>, StoreError> {
    let local = unknown.local.and_then(|local| follow(rows, local));
    let Some((key, record)) = local.or_else(|| follow(rows, unknown.content)) else { return Ok(None) };
    let settled = repeat(unknown, key, record)?;
    let is_as_shortened = record.literal.is_some() && settled.record.literal.is_none();
    // The record may be another conversation's, whose model had other tools. It is, if this model has not answered.
    let may_be_foreign = unknown.local.is_some() && local.is_none();
    let is_own = is_answered && (may_cut || record.originals.is_empty() || !may_be_foreign);
    Ok((is_as_shortened || is_own).then_some((key, settled)))
}

/// The record under a key or its alias, and the key that it is under.
fn follow(rows: &HashMap<Key, Row>, key: Key) -> Option<(Key, &Record)> {
    let key = match rows.get(&key)? {
        Row::Alias(other) => *other,
        _ => key,
    };
    match rows.get(&key)? {
        Row::Sent(record) => Some((key, record)),
        _ => None,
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
