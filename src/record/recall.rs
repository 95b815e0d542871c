//! Finding how a request's texts were sent before.

use std::sync::Arc;

use foldhash::HashMap;

use super::history::Corrections;
use super::{History, Positions, Record, Recorded, Recorder, Row, Scope, Slot, Text, keys, read_rows, targets};
use crate::ccr::{Key, StoreError};
use crate::request::Request;
use crate::text::shared;
use crate::tokens;

type Rows = HashMap<Key, Row>;

impl Recorder {
    /// The request's items, each with its record if it has one that still holds.
    ///
    /// It fails only if a result needs the store. For other texts, see [`History::outage`].
    pub async fn recall<'a>(&self, request: &'a Request<'a>, scope: Scope) -> Result<History<'a>, StoreError> {
        self.recall_with(request, scope, Corrections::default()).await
    }

    pub(super) async fn recall_with<'a>(
        &self,
        request: &'a Request<'a>,
        scope: Scope,
        mut corrections: Corrections,
    ) -> Result<History<'a>, StoreError> {
        // Each correction is rare and is made once, so this nearly always runs once.
        loop {
            let epoch = self.ccr.catch_up().await;
            let mut history = History { epoch, ..History::read(request, scope.clone(), &self.cache, corrections) };
            if scope.is_unrecorded {
                return Ok(history);
            }
            let rows = match read_rows(&self.ccr, history.slots.iter().flat_map(keys_to_look_up).collect()).await {
                Ok(rows) => rows,
                Err(error) if history.items().any(|(item, slot)| item.part.is_result() && slot.recorded.is_none()) => {
                    return Err(error);
                }
                Err(error) => {
                    history.outage = Some(error);
                    Rows::default()
                }
            };
            if !history.correct_calls(&rows) {
                let stale = history.find_records(&rows)?;
                if history.corrections.forks_at_compaction || !targets::cross_a_compaction(&history) {
                    self.restore(&mut history, stale).await?;
                    if scope.has_stubs {
                        self.recall_stubs(&mut history).await?;
                    }
                    return Ok(history);
                }
                history.corrections.forks_at_compaction = true;
            }
            corrections = history.corrections;
        }
    }

    /// `stale` are results that the caller has kept as we shortened them, and whose references no longer hold. Each goes
    /// back to its original, to be decided afresh. One whose original is not stored can only stay as it is.
    async fn restore(&self, history: &mut History<'_>, stale: Vec<(usize, Recorded)>) -> Result<(), StoreError> {
        let rows =
            read_rows(&self.ccr, stale.iter().map(|(_, kept)| keys::unshortened(kept.identity)).collect()).await?;
        for (index, kept) in stale {
            match (rows.get(&keys::unshortened(kept.identity)), &mut history.slots[index].text) {
                (Some(Row::Unshortened { text: original, .. }), Some(text)) => text.restore(original),
                _ => history.adopt(index, kept),
            }
        }
        Ok(())
    }
}

fn keys_to_look_up(slot: &Slot) -> impl Iterator<Item = Key> {
    let call = slot.address.and(slot.recorded.as_ref()).and_then(|call| call.any_order);
    let text =
        slot.text.iter().flat_map(|text| [text.keys.chain, text.keys.content].into_iter().chain(text.keys.local));
    call.into_iter().chain(text)
}

impl History<'_> {
    /// Notes the calls that were first seen with their arguments in another order. Says whether there are new ones.
    fn correct_calls(&mut self, rows: &Rows) -> bool {
        let known = self.corrections.identities.len();
        for call in self.slots.iter().filter_map(|slot| slot.recorded.as_deref()) {
            if let Some((key, Row::Call(first))) = call.any_order.and_then(|key| rows.get_key_value(&key))
                && *first != call.identity
            {
                self.corrections.identities.insert(*key, *first);
            }
        }
        self.corrections.identities.len() > known
    }

    /// Gives each text its record: by the chain before it, or in an edited history by its call and content. Returns what
    /// [`Recorder::restore`] takes.
    fn find_records(&mut self, rows: &Rows) -> Result<Vec<(usize, Recorded)>, StoreError> {
        let (mut positions, mut stale) = (Positions::default(), Vec::new());
        for index in (0..self.slots.len()).filter(|_| !rows.is_empty()) {
            let Some(text) = self.slots[index].undecided() else { continue };
            if let Some((key, record)) = follow(rows, text.keys.chain) {
                self.slots[index].recorded = Some(Arc::new(repeat(text, key, record)?));
            } else if let Some(recorded) = self.by_content(rows, index, text)? {
                if positions.hold(self, index, &recorded.record.targets) {
                    self.adopt(index, recorded);
                } else {
                    self.slots[index].lost_a_target = true;
                    stale.extend(recorded.record.literal.is_none().then_some((index, recorded)));
                }
            }
        }
        Ok(stale)
    }

    /// How a text was sent after another history.
    fn by_content(&self, rows: &Rows, index: usize, text: &Text) -> Result<Option<Recorded>, StoreError> {
        let local = text.keys.local.and_then(|local| follow(rows, local));
        let Some((key, record)) = local.or_else(|| follow(rows, text.keys.content)) else { return Ok(None) };
        let recorded = repeat(text, key, record)?;
        let is_kept_shortened = record.literal.is_some() && recorded.record.literal.is_none();
        // Ids such as call_0 repeat across conversations, so a record is used only for a result that this model has
        // answered. It may still be another conversation's, whose model could redeem markers where this one cannot.
        let may_be_foreign = text.keys.local.is_some() && local.is_none();
        let is_usable = self.scope.may_cut || record.originals.is_empty() || !may_be_foreign;
        Ok((is_kept_shortened || self.is_answered(index) && is_usable).then_some(recorded))
    }

    /// Sends a text as its record from another history says, in this history from now on.
    fn adopt(&mut self, index: usize, recorded: Recorded) {
        self.batch.decisions.push((recorded.chain, Row::Alias(recorded.record_key).encode()));
        self.slots[index].recorded = Some(Arc::new(recorded));
    }
}

/// The record under a key or its alias, and the key that it is under.
fn follow(rows: &Rows, key: Key) -> Option<(Key, &Record)> {
    let key = if let Row::Alias(other) = rows.get(&key)? { *other } else { key };
    if let Row::Sent(record) = rows.get(&key)? { Some((key, record)) } else { None }
}

/// `text`, sent as the record under `key` says.
fn repeat(text: &Text, key: Key, record: &Record) -> Result<Recorded, StoreError> {
    let mut recorded = match record.sent()?.map(|sent| shared(sent.into())) {
        // The caller keeps its history as we shortened it.
        Some(sent) if sent == text.original => {
            text.recorded(Record { targets: record.targets.clone(), ..text.unchanged(tokens::count(&sent)) }, None)
        }
        sent => text.recorded(record.clone(), sent.as_ref()),
    };
    recorded.record_key = key;
    recorded.rows.push(key);
    Ok(recorded)
}
